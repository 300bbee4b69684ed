package snapshot_test

import (
	"cmp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/store"
)

type (
	Route struct{ Stops []int }
	Squad struct {
		store.Entity
		Stock  map[string]int
		Path   []int
		Routes []Route
		Ledger ledger
		Route  *Route `entity:"sidecar"`
	}
	Scout struct {
		store.Entity
		Route *Route `entity:"sidecar,nosave"`
	}
	// A ledger can be copied only by its methods.
	ledger struct{ total *byte }
)

func (l ledger) MarshalBinary() ([]byte, error) { return []byte{*cmp.Or(l.total, new(byte))}, nil }
func (l *ledger) UnmarshalBinary(data []byte) error {
	l.total = &data[0]
	return nil
}

func TestWorldThatRolledBackGoesOnAsOneThatDidNot(t *testing.T) {
	play := func(rollBack bool) string {
		w, stock, path, total := store.NewWorld(), map[string]int{}, append(make([]int, 0, 8), 1, 2, 3), new(byte)
		routes := []Route{{path[2:]}, {[]int{7}}}
		store.Spawn(w, Squad{Stock: stock, Path: path, Routes: routes, Ledger: ledger{total}})
		store.Spawn(w, Squad{Stock: stock, Path: path[1:], Routes: routes[1:], Ledger: ledger{total}, Route: &Route{path[:1]}})
		store.Spawn(w, Squad{Stock: map[string]int{}, Path: []int{1, 2, 3}, Routes: routes, Ledger: ledger{new(byte)}})
		step := func() {
			for s := range store.EachEntity[Squad](w) {
				s.Stock["ore"]++
				s.Path = append(s.Path, len(s.Path))
				s.Path[0] += 10
				s.Routes[0].Stops[0] *= 2
				*s.Ledger.total++
			}
		}
		if rollBack {
			state := captured(t, w)
			for range 2 {
				step()
				require.NoError(t, state.Restore(w))
			}
		}
		step()
		return dump(t, w)
	}
	assert.Equal(t, play(false), play(true))
}

func TestRestoreKeepsANoSaveSidecarAsItIs(t *testing.T) {
	w, stops := store.NewWorld(), []int{1}
	scout, squad := store.Spawn(w, Scout{Route: &Route{stops}}), store.Spawn(w, Squad{Route: &Route{stops}})
	require.NoError(t, captured(t, w).Restore(w))
	assert.Same(t, &stops[0], &scout.Get(w).Route.Stops[0])
	assert.NotSame(t, &stops[0], &squad.Get(w).Route.Stops[0])
}
