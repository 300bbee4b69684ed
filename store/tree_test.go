package store_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/store"
)

func TestChildrenKeepTheirOrder(t *testing.T) {
	kit.Worlds(t, func(t *testing.T, w *store.World) {
		e := kit.SpawnMany(w, 6, Crate{})
		for _, i := range []int{3, 1, 4, 2, 5, 3} {
			require.NoError(t, w.SetParent(e[i], e[0]))
		}
		require.NoError(t, w.SetParent(e[1], store.ID{}))
		require.NoError(t, w.SetParent(e[1], e[0]))
		w.Despawn(e[2])
		w.Flush()
		assert.Equal(t, []store.ID{e[3], e[4], e[5], e[1]}, slices.Collect(w.Children(e[0])))
		assert.Equal(t, e[0], w.Parent(e[1]))
		assert.Zero(t, w.Parent(e[2]))

		var visited []store.ID
		for child := range w.Children(e[0]) {
			visited = append(visited, child)
			w.Despawn(e[4])
			require.NoError(t, w.SetParent(store.Spawn(w, Crate{}).ID(), e[0]))
		}
		assert.Equal(t, []store.ID{e[3], e[5], e[1]}, visited)
		kit.Panics(t, func() { w.Children(e[0])(func(store.ID) bool { w.Flush(); return true }) }, "children of 0v1", "Flush")
	})
}

func TestSetParentRefusesCyclesAndTheDead(t *testing.T) {
	w := store.NewWorld()
	e := kit.SpawnMany(w, 4, Crate{})
	require.NoError(t, errors.Join(w.SetParent(e[1], e[0]), w.SetParent(e[2], e[1])))
	w.Despawn(e[3])
	kit.Fails(t, w.SetParent(e[0], e[2]), "store.SetParent(0v1, 2v1)", "cycle")
	kit.Fails(t, w.SetParent(e[1], e[1]), "cycle")
	kit.Fails(t, w.SetParent(e[1], e[3]), "parent is dead")
	kit.Fails(t, w.SetParent(e[3], e[0]), "child is dead")
	kit.Fails(t, w.SetParent(store.ID{}, store.ID{}), "child is dead")
	assert.Equal(t, []store.ID{{}, e[0], e[1]}, []store.ID{w.Parent(e[0]), w.Parent(e[1]), w.Parent(e[2])})
	kit.Panics(t, func() { reflectq.Parallel(w, 1, func(*reflectq.Part) { _ = w.SetParent(e[2], e[0]) }) }, "part.Defer")
}

// Anything quadratic or recursive would not finish.
func TestTreesOfAMillion(t *testing.T) {
	n := 1_000_000
	if testing.Short() {
		n /= 50
	}
	for name, link := range map[string]func(i int) (child, parent int){
		"chain from the top":    func(i int) (int, int) { return i, i - 1 },
		"chain from the bottom": func(i int) (int, int) { return n - i, n - i - 1 },
		"chain of pairs":        func(i int) (int, int) { i = min(n-1, ((i-1)^1)+1); return i, i - 1 },
		"one parent":            func(i int) (int, int) { return i, 0 },
	} {
		w := store.NewWorld()
		e := kit.SpawnMany(w, n, store.Entity{})
		for i := 1; i < n; i++ {
			if child, parent := link(i); w.SetParent(e[child], e[parent]) != nil {
				t.Fatal(name, i)
			}
		}
		assert.Equal(t, n-1, reflectq.Count(w, reflectq.DescendantOf(e[0])), name)
		assert.Error(t, w.SetParent(e[0], e[n-1]), name)
		w.Despawn(e[0])
		assert.Zero(t, w.Len(), name)
	}
}

func TestWarmTreeDoesNotAllocate(t *testing.T) {
	w := store.NewWorld()
	kit.NoAllocs(t, func() {
		root := store.Spawn(w, Crate{}).ID()
		for range 20 {
			_ = w.SetParent(store.Spawn(w, Crate{}).ID(), root)
		}
		for child := range w.Children(root) {
			reflectq.Count(w, reflectq.DescendantOf(child))
		}
		w.Despawn(root)
		w.Flush()
	})
}

type (
	Bag  struct{ Items []string }
	Tree []Tree
	Hero struct {
		store.Entity
		skills   map[string][]int
		Rows     [1][]int
		Bag      *Bag `entity:"sidecar"`
		Portrait *[4]byte
		Tree     Tree
	}
)

func TestCloneIsDeep(t *testing.T) {
	kit.Worlds(t, func(t *testing.T, w *store.World) {
		hero := store.Spawn(w, Hero{
			skills: map[string][]int{"bow": {1}}, Rows: [1][]int{{2}}, Bag: &Bag{[]string{"rope"}}, Portrait: new([4]byte),
		}).Get(w)
		e := kit.SpawnMany(w, 2, Crate{})
		require.NoError(t, errors.Join(w.SetParent(hero.ID, e[0]), w.SetParent(e[1], hero.ID)))

		twin := store.Get[Hero](w, w.Clone(hero.ID))
		hero.skills["bow"][0], hero.Rows[0][0], hero.Bag.Items[0] = 9, 9, "lost"
		assert.Equal(t, []any{1, 2, "rope"}, []any{twin.skills["bow"][0], twin.Rows[0][0], twin.Bag.Items[0]})
		assert.Nil(t, twin.Tree)
		assert.Same(t, hero.Portrait, twin.Portrait)
		assert.Equal(t, e[0], w.Parent(twin.ID))
		assert.Empty(t, slices.Collect(w.Children(twin.ID)))
		assert.Zero(t, w.Clone(store.ID{}))

		hero.Tree = make(Tree, 2)
		hero.Tree[0], hero.Tree[1] = hero.Tree, hero.Tree
		kit.Panics(t, func() { w.Clone(hero.ID) }, "store.Clone(0v1)", "contains itself")
		assert.Equal(t, 4, w.Len())
	})
}
