package store_test

import (
	"maps"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/store"
)

type (
	liege store.ID
	leash struct{ To store.Ref[node] }
	aim   struct{ At store.ID }
	ties  []ties

	node struct {
		store.Entity
		N       int
		liege   liege
		Deep    [][1]map[string][]store.ID
		Grudges map[[2]store.ID]store.ID
		Leash   *leash `entity:"sidecar"`
		Aim     *aim   `entity:"column"`
		Ties    ties
	}
	flatNode struct {
		store.Entity
		N     int
		Leash *leash `entity:"sidecar"`
		Aim   *aim   `entity:"column"`
	}
)

// family spawns flatNodes with the given parents, by position. A negative one is none.
func family(t *testing.T, w *store.World, parents ...int) (all []store.ID) {
	for i := range parents {
		all = append(all, store.Spawn(w, flatNode{N: i}).ID())
	}
	for i, parent := range slices.Backward(parents) {
		if parent >= 0 {
			require.NoError(t, w.SetParent(all[i], all[parent]))
		}
	}
	return all
}

func TestNoCopyPointsAtAStranger(t *testing.T) {
	kit.Worlds(t, func(t *testing.T, src *store.World) {
		outside, root := store.Spawn(src, node{}), store.Spawn(src, node{})
		child := store.Spawn(src, flatNode{Leash: &leash{root}, Aim: &aim{outside.ID()}}).ID()
		require.NoError(t, src.SetParent(child, root.ID()))
		n := root.Get(src)
		n.liege, n.Aim.At = liege(child), n.ID
		n.Deep = [][1]map[string][]store.ID{{{"a": {child, outside.ID()}}}}
		n.Grudges = map[[2]store.ID]store.ID{{child, {}}: outside.ID(), {child, outside.ID()}: child}

		other := store.NewWorld()
		kit.SpawnMany(other, 5, node{})
		for dst, stranger := range map[*store.World]store.ID{src: outside.ID(), other: {}} {
			copies := store.Copy(dst, src, root.ID())
			newRoot, newChild := store.Get[node](dst, copies.Of(root.ID())), store.Get[flatNode](dst, copies.Of(child))
			assert.Equal(t, liege(newChild.ID), newRoot.liege)
			assert.Equal(t, []store.ID{newRoot.ID, newRoot.ID, stranger}, []store.ID{newRoot.Aim.At, newChild.Leash.To.ID(), newChild.Aim.At})
			assert.Equal(t, []store.ID{newChild.ID, stranger}, newRoot.Deep[0][0]["a"])
			want := map[[2]store.ID]store.ID{{newChild.ID, {}}: stranger}
			if dst == src {
				want[[2]store.ID{newChild.ID, stranger}] = newChild.ID
			}
			assert.Equal(t, want, newRoot.Grudges)
			assert.Zero(t, copies.Of(outside.ID()))
			assert.NoError(t, dst.Check())
		}
		assert.Equal(t, []store.ID{child, outside.ID()}, n.Deep[0][0]["a"], "the original is untouched")
		assert.Equal(t, root, store.Get[flatNode](src, child).Leash.To)
	})
}

func TestCopiesKeepTheTreeAndItsOrder(t *testing.T) {
	w := store.NewWorld()
	all := family(t, w, -1, 0, 1, 1, 2, -1)
	w.Despawn(all[5])
	copies := store.Copy(w, w, all[2], all[5], all[1], all[4], all[1], store.ID{})
	require.Equal(t, 4, copies.Len())
	assert.Equal(t, []store.ID{all[1], copies.Of(all[1])}, slices.Collect(w.Children(all[0])))
	assert.Equal(t, []store.ID{copies.Of(all[3]), copies.Of(all[2])}, slices.Collect(w.Children(copies.Of(all[1]))))
	assert.Equal(t, copies.Of(all[2]), w.Parent(copies.Of(all[4])))

	other := store.NewWorld()
	assert.Zero(t, other.Parent(store.Copy(other, w, all[1]).Of(all[1])))
	assert.Equal(t, copies.Of(all[3]), maps.Collect(copies.All())[all[3]], "still good")
	assert.Zero(t, store.Copy(other, w).Len())
	assert.Zero(t, store.Copies{}.Of(all[0]))
}

func TestManyWorldsMayMergeOneAtOnce(t *testing.T) {
	src := store.NewWorld()
	all := family(t, src, append([]int{-1}, make([]int, 99)...)...)
	var games sync.WaitGroup
	for range 4 {
		games.Go(func() {
			dst := store.NewWorld(store.Like(src))
			store.Merge(dst, src)
			copies := store.Merge(dst, dst)
			assert.Equal(t, all, kit.Keys(copies.All()))
			assert.Len(t, slices.Collect(dst.Children(copies.Of(all[0]))), 99)
			assert.NoError(t, dst.Check())
		})
	}
	games.Wait()
}

func TestHooksRunOnceAllCopiesAreLinked(t *testing.T) {
	src, dst := store.NewWorld(), store.NewWorld()
	family(t, src, -1, 0, 0)
	var added, removed []int
	reflectq.OnRemove(dst, func(_ store.ID, n *flatNode) { removed = append(removed, n.N) })
	reflectq.OnAdd(dst, func(id store.ID, n *flatNode) {
		if added = append(added, n.N); n.N == 0 {
			children := slices.Collect(dst.Children(id))
			require.Len(t, children, 2)
			dst.Despawn(children[0])
		}
	})
	store.Merge(dst, src)
	assert.Equal(t, []int{0, 1}, added)
	assert.Empty(t, removed, "no hook heard of the one that was despawned")
}

func TestARefusedCopyChangesNothing(t *testing.T) {
	src, dst := store.NewWorld(), store.NewWorld()
	family(t, src, -1, 0)
	knot := ties{nil}
	knot[0] = knot
	bad := store.Spawn(src, node{}).ID()
	store.Get[node](src, bad).Ties = knot
	kit.Panics(t, func() { store.Merge(dst, src) }, "store.Merge", "store_test.node 2v1", "contains itself")
	assert.Equal(t, store.NewWorld().Stats(), dst.Stats())
	src.Despawn(bad)
	assert.Equal(t, 2, store.Merge(dst, src).Len())
	reflectq.Parallel(dst, 1, func(part *reflectq.Part) {
		for id := range reflectq.Each[store.ID](dst, reflectq.In(part)) {
			kit.Panics(t, func() { store.Merge(dst, src) }, "store.Merge", "Parallel")
			kit.Panics(t, func() { store.Become(dst, id, node{}) }, "store.Become", "Parallel")
		}
	})
}
