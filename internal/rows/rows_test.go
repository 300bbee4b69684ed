package rows

import (
	"maps"
	"reflect"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/plan"
)

func newSet[T any]() *Set {
	s := new(Set)
	s.Init(plan.Of(reflect.TypeFor[T]()))
	return s
}

func values(v *View) []string { return slices.Clone(mem.Slice[string](v.First().Addr, v.First().Len)) }

// Random changes against a map: values stay put between packs, and packing and copying agree on the order.
func TestSetKeepsItsInvariants(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s, held, next := newSet[string](), map[ids.ID]*string{}, uint32(0)
		t.Repeat(map[string]func(*rapid.T){
			"put": func(t *rapid.T) {
				for range rapid.IntRange(1, 90).Draw(t, "n") {
					id := ids.New(next, 1)
					s.Put(id, mem.Of(new(id.String())))
					held[id], next = (*string)(s.Find(id)), next+1
				}
			},
			"kill": func(t *rapid.T) {
				from, n := rapid.IntRange(0, s.Len()).Draw(t, "from"), rapid.IntRange(1, 150).Draw(t, "n")
				start, end := s.Run(from, s.Len(), n)
				s.KillRun(start, end-start)
				for _, id := range s.Owners()[start:end] {
					require.Same(t, held[id], (*string)(s.Find(id)), "found until it is forgotten")
					s.Forget(id)
					delete(held, id)
				}
			},
			"pack": func(t *rapid.T) {
				copied, before := newSet[string](), maps.Clone(held)
				copied.CopyFrom(&s.View)
				relocated := s.Pack(Mode(rapid.IntRange(0, 3).Draw(t, "mode")), func(id ids.ID, _ int) { delete(before, id) })
				require.Zero(t, s.Pending())
				require.True(t, slices.Equal(values(&copied.View), values(&s.View)) && slices.Equal(copied.Owners(), s.Owners()))
				for id := range held {
					held[id] = (*string)(s.Find(id))
					require.True(t, relocated || before[id] == nil || before[id] == held[id], "moved without a word")
				}
				for _, spare := range mem.Slice[string](s.First().Addr, s.First().Cap)[s.Len():] {
					require.Empty(t, spare)
				}
			},
			"": func(t *rapid.T) {
				require.Equal(t, len(held), s.Live())
				for row, id := range s.Owners() {
					if s.IsDead(row) != (held[id] == nil) || held[id] != (*string)(s.Find(id)) || held[id] != nil && *held[id] != id.String() {
						t.Fatalf("row %d of %v is wrong", row, id)
					}
				}
			},
		})
	})
}

func TestStaleWriteIsFoundOnce(t *testing.T) {
	s, id := newSet[int](), ids.New(3, 1)
	s.Put(id, mem.Of(new(7)))
	stale := (*int)(s.Find(id))
	s.Pack(Move, nil)
	assert.Zero(t, *stale)
	*stale = 1
	owner, found := s.StaleWrite()
	assert.True(t, found && owner == id)
	_, found = s.StaleWrite()
	assert.False(t, found)
}

func TestCopyPointsIntoNoPoolOfItsSource(t *testing.T) {
	type entity struct {
		Side  *int `entity:"sidecar"`
		Plain *int
	}
	s, copied, id, n := newSet[entity](), newSet[entity](), ids.New(0, 1), new(1)
	s.Put(id, mem.Of(&entity{n, n}))
	copied.CopyFrom(&s.View)
	assert.Equal(t, entity{Plain: n}, *(*entity)(copied.Find(id)))
}
