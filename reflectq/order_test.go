package reflectq_test

import (
	"cmp"
	"errors"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"weak"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/store"
)

var (
	byX     = reflectq.OrderBy(func(a, b *Position) int { return cmp.Compare(a.X, b.X) })
	byY     = reflectq.OrderBy(func(a, b *Position) int { return cmp.Compare(a.Y, b.Y) })
	bySpeed = reflectq.OrderBy(func(a, b *Mount) int { return cmp.Compare(a.Speed, b.Speed) })
)

func TestOrderByBreaksTiesByTheNextKeyAndThenByID(t *testing.T) {
	w, random := store.NewWorld(), rand.New(rand.NewPCG(1, 2))
	for range 3 {
		for range 30_000 {
			at := Position{X: float64(random.IntN(5)), Y: float64(random.IntN(300))}
			store.Spawn(w, Crate{Position: at})
			store.Spawn(w, Player{Actor: store.Actor{Position: at}})
		}
		for id := range w.All() {
			if random.IntN(2) == 0 {
				w.Despawn(id)
			}
		}
		w.Flush()
	}
	at, want := reflectq.Of[Position](w), idsOf(w)
	slices.SortFunc(want, func(a, b store.ID) int { return cmp.Or(cmp.Compare(at.Get(a).X, at.Get(b).X), a.Compare(b)) })
	assert.True(t, slices.Equal(want, idsOf(w, byX)))
	slices.SortStableFunc(want, func(a, b store.ID) int { return cmp.Compare(at.Get(a).Y, at.Get(b).Y) })
	assert.True(t, slices.Equal(want, idsOf(w, byY, reflectq.NoFlags(1), byX)))
}

func TestOrderByImpliesWithAndSortsOnce(t *testing.T) {
	w := store.NewWorld()
	kit.SpawnMany(w, 50, Player{})
	fast, slow := store.Spawn(w, Player{Mount: &Mount{9}}).ID(), store.Spawn(w, Player{Mount: &Mount{1}}).ID()
	assert.Equal(t, []store.ID{slow, fast}, idsOf(w, byX, bySpeed))
	cart := store.Spawn(w, Cart{Mount: Mount{5}}).ID()
	var got []store.ID
	for id, mount := range reflectq.EachWith[store.ID, *Mount](w, bySpeed) {
		got = append(got, id)
		mount.Speed = -mount.Speed
		assert.Len(t, idsOf(w, bySpeed), 3, "loops nest")
	}
	assert.Equal(t, []store.ID{slow, cart, fast}, got)
	assert.Equal(t, []store.ID{fast, cart, slow}, idsOf(w, bySpeed))
}

func TestMisusedOrderBy(t *testing.T) {
	w := store.NewWorld()
	store.Spawn(w, Beam{})
	kit.Panics(t, func() { idsOf(w, byX) }, "From and To")
	kit.Panics(t, func() { idsOf(w, reflectq.OrderBy[Mount](nil)) }, "nil function")
	kit.Panics(t, func() { idsOf(w, reflectq.OrderBy(func(_, _ *Greeter) int { return 0 })) }, "reflectq.OrderBy")
	kit.Panics(t, func() { sharesOf(w, 2, bySpeed) }, "In cannot be combined with OrderBy")
}

func TestTreeClauses(t *testing.T) {
	w := store.NewWorld()
	e := kit.SpawnMany(w, 5, Crate{})
	require.NoError(t, errors.Join(w.SetParent(e[1], e[0]), w.SetParent(e[2], e[1]), w.SetParent(e[3], e[0])))
	w.Despawn(e[4])
	assert.Equal(t, []store.ID{e[1], e[3]}, idsOf(w, reflectq.ChildOf(e[0])))
	assert.Equal(t, e[1:4], idsOf(w, reflectq.DescendantOf(e[0])))
	assert.Equal(t, e[2:3], idsOf(w, reflectq.DescendantOf(e[0]), reflectq.DescendantOf(e[1])))
	assert.Empty(t, idsOf(w, reflectq.DescendantOf(e[0]), reflectq.With[Velocity]()))
	for _, nobody := range []store.ID{{}, e[4]} {
		assert.Empty(t, slices.Concat(idsOf(w, reflectq.ChildOf(nobody)), idsOf(w, reflectq.DescendantOf(nobody))))
		assert.Empty(t, idsOf(w, reflectq.ChildOf(e[0]), reflectq.ChildOf(nobody)))
	}
	shares, _ := sharesOf(w, 3, reflectq.DescendantOf(e[0]))
	assert.Equal(t, [][]store.ID{e[1:2], e[2:3], e[3:4]}, shares)
}

func TestChildOfFollowsTheOrderOfTheChildren(t *testing.T) {
	w := store.NewWorld()
	bag := store.Spawn(w, Crate{}).ID()
	items := append(kit.SpawnMany(w, 2, Crate{}), store.Spawn(w, Beam{}).ID())
	for _, item := range items {
		require.NoError(t, errors.Join(w.SetParent(item, bag), w.MoveChild(item, 0)))
		w.Disable(item)
	}
	w.Flush()
	slices.Reverse(items)
	assert.Equal(t, items, idsOf(w, reflectq.ChildOf(bag), reflectq.IncludeDisabled()))
}

func TestWarmOrderByDoesNotAllocate(t *testing.T) {
	w := store.NewWorld()
	kit.SpawnMany(w, 100, Crate{})
	sign := -1
	kit.NoAllocs(t, func() {
		for range reflectq.Each[*Crate](w, reflectq.OrderBy(func(a, b *Position) int { return sign * cmp.Compare(a.X, b.X) })) {
			for range reflectq.EachView[struct{ *Position }](w, byY) {
				break
			}
		}
	})
}

func TestOrderByKeepsNoRowsAlive(t *testing.T) {
	w := store.NewWorld()
	first := weak.Make(store.Spawn(w, Crate{}).Get(w))
	kit.SpawnMany(w, 100, Crate{})
	idsOf(w, byX)
	w.Flush() // leaves the first block
	runtime.GC()
	assert.Nil(t, first.Value())
	assert.Equal(t, 101, w.Len())
}
