package plan_test

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"reflect"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/store"
)

type (
	Pack struct {
		Bag  *[]store.ID `entity:"sidecar"`
		Name string
	}
	Spot struct{ X, Y float64 }
	Hero struct {
		Spot
		store.Actor `entity:"nosync,was=Knight"`
		Pack        `entity:"nosave,was=Kit"`
		_           int
		Secret      []int `entity:"nosync"`
		Friends     map[store.Ref[Hero]][]store.ID
		Any         any
		Tiny        int8
		Count       int64
	}
)

var hero = plan.Of(reflect.TypeFor[Hero]())

func TestKinds(t *testing.T) {
	type stamp time.Time
	for kind, examples := range map[plan.Kind][]any{
		plan.Struct: {Spot{}, store.Entity{}, struct{ time.Time }{}, struct{ rand.PCG }{}}, plan.ID: {store.ID{}, store.Ref[Hero]{}},
		plan.Time: {time.Time{}, stamp{}}, plan.Marshalled: {rand.PCG{}, big.Int{}},
	} {
		for _, v := range examples {
			assert.Equal(t, kind, plan.Of(reflect.TypeOf(v)).Kind, "%T", v)
		}
	}
}

func TestFieldsKnowTheirNamePathStorageAndScope(t *testing.T) {
	var got []string
	for _, f := range hero.Members[:8] {
		got = append(got, fmt.Sprint(f.Name, " ", f.Path, " ", f.Storage == plan.Sidecar, f.OwnID, f.In(plan.Saved), f.In(plan.Synced)))
	}
	assert.Equal(t, []string{
		"Spot Spot false false true true",
		"ID Actor.Entity.ID false true true true", // the words on a base are about the type
		"Flags Actor.Entity.Flags false false true true",
		"Name Actor.Name false false true true",
		"Position Actor.Position false false true true",
		"Bag Pack.Bag true false false false",
		"Pack.Name Pack.Name false false false false",
		"Secret Secret false false true false",
	}, got)
	assert.Equal(t, []string{"Actor", "Entity", "Pack", "Kit"}, hero.Flattened)
	assert.True(t, hero.In(plan.Saved) && !hero.In(plan.Synced))
	assert.EqualValues(t, 16, hero.BaseOffset)
}

func valueOf[T any](p *T) plan.Value { return plan.For[T]().At(mem.Of(p)) }

func id(index uint32) store.ID { return store.ID(ids.New(index, 1)) }

func sample() *Hero {
	return &Hero{
		Spot: Spot{X: math.NaN()}, Pack: Pack{Bag: &[]store.ID{id(1)}}, Secret: []int{1}, Any: Spot{Y: 1},
		Friends: map[store.Ref[Hero]][]store.ID{store.RefTo[Hero](id(2)): {id(3)}},
	}
}

func TestEachIDLooksEverywhere(t *testing.T) {
	var found []string
	require.NoError(t, valueOf(sample()).EachID(func(id ids.ID) { found = append(found, id.String()) }))
	assert.Equal(t, []string{"0v0", "1v1", "2v1", "3v1"}, found)
}

func TestEqualSeesEachChangeInItsScope(t *testing.T) {
	padded := sample()
	*mem.Field[byte](mem.Of(&padded.Tiny), 1) = 9
	assert.True(t, plan.Equal(plan.Whole, valueOf(sample()), valueOf(padded)))
	for narrowest, changes := range map[plan.Scope][]func(*Hero){
		plan.Whole: {func(h *Hero) { h.Bag = nil }, func(h *Hero) { (*h.Bag)[0] = id(9) }},
		plan.Saved: {func(h *Hero) { h.Secret = nil }, func(h *Hero) { h.Secret[0]++ }, func(h *Hero) { h.Secret = []int{1, 1} }},
		plan.Synced: {
			func(h *Hero) { h.Y = math.Copysign(0, -1) }, func(h *Hero) { h.ID = id(4) }, func(h *Hero) { h.Any = []int{} },
			func(h *Hero) { h.Friends[store.RefTo[Hero](id(2))][0] = id(9) }, func(h *Hero) { h.Actor.Name = "x" },
			func(h *Hero) { h.Friends = map[store.Ref[Hero]][]store.ID{{}: {id(3)}} },
		},
	} {
		for i, change := range changes {
			changed := sample()
			change(changed)
			for scope := range plan.Synced + 1 {
				assert.Equal(t, scope > narrowest, plan.Equal(scope, valueOf(sample()), valueOf(changed)), "change %d of scope %d in %d", i, narrowest, scope)
			}
		}
	}
}

func TestUnshareCopiesWhatIsInItsScope(t *testing.T) {
	original := sample()
	copied := *original
	require.NoError(t, valueOf(&copied).Unshare(plan.Synced))
	assert.True(t, plan.Equal(plan.Whole, valueOf(original), valueOf(&copied)))
	copied.Friends[store.RefTo[Hero](id(2))][0] = id(9)
	assert.Equal(t, sample().Friends, original.Friends)
	assert.Same(t, &original.Secret[0], &copied.Secret[0])
}

func TestVisitsEndInAValueThatContainsItself(t *testing.T) {
	type loop struct {
		ID   store.ID
		Next []loop
	}
	a, b := make([]loop, 1), make([]loop, 1)
	a[0].Next, b[0].Next = a, b
	assert.False(t, plan.Equal(plan.Whole, valueOf(&a[0]), valueOf(&b[0])))
	assert.ErrorIs(t, valueOf(&a[0]).EachID(func(ids.ID) {}), plan.ErrTooDeep)
	assert.ErrorIs(t, valueOf(new(a[0])).Unshare(plan.Whole), plan.ErrTooDeep)
}
