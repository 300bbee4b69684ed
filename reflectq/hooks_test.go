package reflectq_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/sidecar"
	"github.com/entities/entities/store"
)

// journal notes the calls of hooks.
type journal []string

func watch[F any](w *store.World, j *journal) {
	note := func(event string) func(store.ID, *F) {
		return func(id store.ID, f *F) { *j = append(*j, fmt.Sprintf("%s %v %v", event, id, *f)) }
	}
	reflectq.OnAdd(w, note("add"))
	reflectq.OnRemove(w, note("remove"))
}

func TestHooksSeeAFragmentWhateverHoldsIt(t *testing.T) {
	kit.Worlds(t, func(t *testing.T, w *store.World) {
		var j journal
		watch[Mount](w, &j)
		cart, rider := store.Spawn(w, Cart{Mount: Mount{1}}).ID(), store.Spawn(w, Boss{Player{Mount: &Mount{2}}}).ID()
		walker := store.Spawn(w, Player{}).ID()
		sidecar.Attach(w, walker, Mount{3})
		sidecar.Attach(w, walker, Stunned{})
		sidecar.Attach(w, walker, Mount{4})
		sidecar.Detach[Mount](w, walker)
		w.Clone(rider)
		w.Despawn(walker)
		w.Despawn(cart)
		store.Of[Boss](w).Clear()
		assert.Equal(t, journal{
			"add 0v1 {1}", "add 1v1 {2}", "add 2v1 {3}", "remove 2v1 {3}", "add 2v1 {4}", "remove 2v1 {4}",
			"add 3v1 {2}", "remove 0v1 {1}", "remove 1v1 {2}", "remove 3v1 {2}",
		}, j)

		store.Spawn(w, Cart{})
		j = nil
		w.Reset()
		assert.Empty(t, j)
		store.Spawn(w, Cart{})
		assert.Len(t, j, 1)
	})
}

func TestDespawnMarksTheSubtreeDeadAndRunsChildrenFirst(t *testing.T) {
	kit.Worlds(t, func(t *testing.T, w *store.World) {
		e := kit.SpawnMany(w, 5, Player{Mount: &Mount{7}})
		for child, parent := range []int{1: 0, 2: 1, 3: 2, 4: 1} {
			if child > 0 {
				require.NoError(t, w.SetParent(e[child], e[parent]))
			}
		}
		var order, parents []store.ID
		reflectq.OnRemove(w, func(id store.ID, p *Player) {
			order, parents = append(order, id), append(parents, w.Parent(id))
			assert.Equal(t, []store.ID{e[0]}, idsOf(w, reflectq.With[Mount]()))
			assert.Empty(t, idsOf(w, reflectq.DescendantOf(e[1])))
			assert.Empty(t, slices.Collect(w.Children(e[0])))
			assert.Same(t, p.Mount, sidecar.Of[Mount](w).Get(id))
			assert.Nil(t, reflectq.Get[Mount](w, id))
			assert.Equal(t, 7, p.Mount.Speed)
			assert.False(t, p.Alive() || w.Despawn(id))
			assert.NoError(t, w.Check())
			kit.Panics(t, w.Flush, "inside a hook")
		})
		w.Despawn(e[1])
		assert.Equal(t, []store.ID{e[3], e[2], e[4], e[1]}, order)
		assert.Equal(t, []store.ID{e[2], e[1], e[1], e[0]}, parents)
		assert.Nil(t, sidecar.Of[Mount](w).Get(e[1]))
	})
}

func TestWhatHooksSpawnDuringClearSurvives(t *testing.T) {
	w := store.NewWorld()
	kit.SpawnMany(w, 3, Crate{})
	var alive []int
	reflectq.OnRemove(w, func(store.ID, *Crate) {
		alive = append(alive, w.Len())
		store.Spawn(w, Crate{})
	})
	store.Of[Crate](w).Clear()
	assert.Equal(t, []int{0, 1, 2}, alive)
	assert.Equal(t, 3, w.Len())
}

func TestHookThatPanicsCompletesTheChange(t *testing.T) {
	kit.Worlds(t, func(t *testing.T, w *store.World) {
		var j journal
		reflectq.OnAdd(w, func(store.ID, *Mount) { panic("add") })
		reflectq.OnRemove(w, func(store.ID, *Mount) { panic("remove") })
		watch[Mount](w, &j)
		assert.PanicsWithValue(t, "add", func() { store.Spawn(w, Player{Mount: &Mount{1}}) })
		p := store.Of[Player](w).First()
		assert.PanicsWithValue(t, "remove", func() { sidecar.Attach(w, p.ID, Mount{2}) })
		assert.Equal(t, 2, p.Mount.Speed)
		assert.PanicsWithValue(t, "remove", func() { w.Despawn(p.ID) })
		assert.Zero(t, w.Len()+sidecar.Of[Mount](w).Len())
		assert.Empty(t, j)
		w.Flush()
	})
}

func TestOnAddThatUndoesOrRedoesTheAdd(t *testing.T) {
	for want, react := range map[string]func(*store.World, store.ID){
		"[remove 0v1 {1}]":             func(w *store.World, id store.ID) { w.Despawn(id) },
		"[remove 0v1 {1}] ":            func(w *store.World, id store.ID) { sidecar.Detach[Mount](w, id) },
		"[remove 0v1 {1} add 0v1 {2}]": func(w *store.World, id store.ID) { sidecar.Attach(w, id, Mount{2}) },
	} {
		w := store.NewWorld()
		var j journal
		var remove func()
		remove = reflectq.OnAdd(w, func(id store.ID, _ *Mount) { remove(); react(w, id) })
		watch[Mount](w, &j)
		store.Spawn(w, Player{Mount: &Mount{1}})
		assert.Equal(t, strings.TrimSpace(want), fmt.Sprint(j))
		remove() // a second time does nothing
	}
}

func TestHookRemovedByAnEarlierOneDoesNotRun(t *testing.T) {
	w := store.NewWorld()
	var removeSecond func()
	reflectq.OnAdd(w, func(store.ID, *store.Entity) { removeSecond() })
	removeSecond = reflectq.OnAdd(w, func(store.ID, *Crate) { t.Error("ran") })
	store.Spawn(w, Crate{})
	assert.Equal(t, 1, w.Len())
}

func TestSpawnNRunsHooksAfterInit(t *testing.T) {
	w := store.NewWorld()
	var j journal
	watch[Mount](w, &j)
	assert.Panics(t, func() {
		store.Of[Player](w).SpawnN(2, func(i int, p *Player) {
			sidecar.Attach(w, p.ID, Mount{9})
			sidecar.Attach(w, p.ID, Mount{1}).Speed++
			if i == 1 {
				panic("dropped")
			}
		})
	})
	assert.Equal(t, journal{"add 0v1 {2}"}, j)
}

func TestMisusedHooks(t *testing.T) {
	w := store.NewWorld()
	remove := reflectq.OnRemove(w, func(store.ID, *Position) {})
	kit.Panics(t, func() { store.Spawn(w, Beam{}) }, "a hook cannot tell", "From and To")
	assert.Empty(t, slices.Collect(reflectq.Each[*Position](w)), "the refused type left no trace")
	kit.Panics(t, func() { reflectq.Parallel(w, 1, func(*reflectq.Part) { remove() }) }, "part.Defer")
	remove()
	store.Spawn(w, Beam{})
	kit.Panics(t, func() { reflectq.OnAdd(w, func(store.ID, *Position) {}) }, "reflectq.OnAdd", "From and To")
	kit.Panics(t, func() { reflectq.OnAdd(w, func(store.ID, *Greeter) {}) }, "not an interface")
	kit.Panics(t, func() { reflectq.OnAdd[Mount](w, nil) }, "nil")
}

func TestWarmHooksDoNotAllocate(t *testing.T) {
	w := store.NewWorld()
	reflectq.OnAdd(w, func(store.ID, *Mount) {})
	reflectq.OnRemove(w, func(store.ID, *Mount) {})
	kit.NoAllocs(t, func() {
		id := store.Spawn(w, Player{}).ID()
		sidecar.Attach(w, id, Mount{1})
		sidecar.Attach(w, id, Mount{2})
		w.Despawn(id)
		w.Flush()
	})
}

func TestResetInsideAHookLeavesTheDyingWhole(t *testing.T) {
	kit.Worlds(t, func(t *testing.T, w *store.World) {
		e := kit.SpawnMany(w, 2, Crate{})
		require.NoError(t, w.SetParent(e[1], e[0]))
		reflectq.OnRemove(w, func(id store.ID, _ *Crate) {
			w.Reset()
			assert.Equal(t, e[0], w.Parent(id))
		})
		w.Despawn(e[1])
		assert.Zero(t, w.Len())
	})
}
