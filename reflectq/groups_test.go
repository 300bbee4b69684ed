package reflectq_test

import (
	"maps"
	"math"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/store"
)

func parity(l *Life) Life { return *l % 2 }

func TestGroupsAreSortedAndAsOfTheLastUpdate(t *testing.T) {
	kit.Worlds(t, func(t *testing.T, w *store.World) {
		all := append(spawnLives(w, 3), w.SpawnAny(LifeInColumn{Life: new(Life(3))}), w.SpawnAny(LifeInSidecar{Life: new(Life(4))}))
		w.SpawnAny(LifeInSidecar{})
		groups := reflectq.GroupBy(w, parity)
		before := map[Life][]store.ID{0: {all[0], all[2], all[4]}, 1: {all[1], all[3]}}
		assert.Equal(t, before, maps.Collect(groups.All()))

		w.Despawn(all[0])
		*reflectq.Get[Life](w, all[2]) = 1
		w.Flush()
		assert.Equal(t, before, maps.Collect(groups.All()))
		groups.Update()
		assert.Equal(t, all[1:4], groups.Get(1))
		assert.Equal(t, []Life{1, 0}, kit.Keys(groups.All()))
		assert.Equal(t, 3, cap(groups.Get(1)), "so that an append cannot write into the groups")

		w.Despawn(all[4])
		groups.Update()
		assert.Nil(t, groups.Get(0))
		assert.Equal(t, 1, groups.Len())
	})
}

func TestAKeyThatIsNotEqualToItselfIsInNoGroup(t *testing.T) {
	w := store.NewWorld()
	crate := store.Spawn(w, Crate{})
	groups := reflectq.GroupBy(w, func(c *Crate) Position { return c.Position })
	for i, x := range []float64{math.NaN(), 1, math.NaN(), 2} {
		crate.Get(w).X = x
		groups.Update()
		groups.Update()
		assert.Equal(t, i%2, groups.Len())
	}
}

func TestAKeyFunctionThatPanicsLeavesTheGroupsAsTheyWere(t *testing.T) {
	w := store.NewWorld()
	all := spawnLives(w, 4)
	groups := reflectq.GroupBy(w, func(l *Life) any {
		if *l < 0 {
			return []int{} // cannot be compared or hashed
		}
		return 100 / (9 - *l) % 2
	})
	for _, bad := range []Life{9, -1} {
		before := maps.Collect(groups.All())
		w.Despawn(all[0])
		*reflectq.Get[Life](w, all[1]) += 3
		*reflectq.Get[Life](w, all[3]) = bad
		assert.Panics(t, groups.Update)
		assert.Equal(t, before, maps.Collect(groups.All()))
		*reflectq.Get[Life](w, all[3]) = 5
		groups.Update()
		assert.Equal(t, maps.Collect(reflectq.GroupBy(w, func(l *Life) any { return 100 / (9 - *l) % 2 }).All()), maps.Collect(groups.All()))
	}
}

func TestAllPanicsIfItsBodyUpdates(t *testing.T) {
	w := store.NewWorld()
	spawnLives(w, 2)
	groups := reflectq.GroupBy(w, parity)
	kit.Panics(t, func() {
		for range groups.All() {
			groups.Update()
		}
	}, "the body of All called Update")
	groups.Update()
	assert.Equal(t, 2, groups.Len())
}

func TestManyGoroutinesMayGet(t *testing.T) {
	w := store.NewWorld()
	spawnLives(w, 10)
	groups := reflectq.GroupBy(w, parity)
	var readers sync.WaitGroup
	for range 4 {
		readers.Go(func() { assert.Len(t, idsOf(w, reflectq.Among(groups.Get(1))), 5) })
	}
	readers.Wait()
}
