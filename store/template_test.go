package store_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/sidecar"
	"github.com/entities/entities/store"
)

type (
	purse struct{ Coins map[string]int }
	thief struct {
		store.Entity
		Loot   map[string]int
		Route  []int
		Trail  *[]int `entity:"column"`
		Purse  *purse `entity:"sidecar"`
		Sprite []byte `entity:"nosave"`
	}
)

func TestEntitiesFromOneTemplateShareOnlyWhatIsNotSaved(t *testing.T) {
	kit.Worlds(t, func(t *testing.T, w *store.World) {
		template := thief{
			Loot: map[string]int{"gem": 1}, Route: append(make([]int, 0, 64), 1), Trail: &[]int{1},
			Purse: &purse{map[string]int{"gold": 1}}, Sprite: []byte{0},
		}
		store.Spawn(w, template)
		w.SpawnAny(template)
		store.Of[thief](w).SpawnN(2, func(_ int, th *thief) { *th = template })
		store.Become(w, store.Spawn(w, node{}).ID(), template)
		bare := template
		bare.Purse = nil
		sidecar.Attach(w, store.Spawn(w, bare).ID(), *template.Purse)
		sidecar.Of[purse](w).AttachAll(kit.SpawnMany(w, 2, bare), *template.Purse)

		for th := range store.EachEntity[thief](w) {
			assert.Equal(t, []int{1, 1, 1, 1}, []int{th.Loot["gem"], th.Route[0], (*th.Trail)[0], th.Purse.Coins["gold"]}, "%v", th.ID)
			assert.Equal(t, 64, cap(th.Route))
			th.Loot["gem"], th.Route[0], (*th.Trail)[0], th.Purse.Coins["gold"] = 2, 2, 2, 2
			th.Sprite[0]++
		}
		assert.EqualValues(t, 8, template.Sprite[0])
		huge := store.Spawn(w, thief{Route: make([]int, 1, 1<<20)}).Get(w)
		assert.LessOrEqual(t, cap(huge.Route), 2048)
	})
}

func TestACopyFromBeforeAFlushTakesNothingOfAnotherEntity(t *testing.T) {
	kit.Worlds(t, func(t *testing.T, w *store.World) {
		first := store.Spawn(w, thief{Trail: &[]int{1}, Purse: &purse{}})
		other := store.Spawn(w, thief{Trail: &[]int{2}, Purse: &purse{}})
		w.Flush()
		parked := *first.Get(w)
		w.Despawn(first.ID())
		w.Flush()
		kit.Panics(t, func() { store.Spawn(w, parked) }, "kept across a Flush", "Clone")
		kit.Panics(t, func() { store.Become(w, other.ID(), parked) }, "kept across a Flush")
		assert.Equal(t, 1, w.Len())
		assert.Equal(t, []int{2}, *store.Spawn(w, *other.Get(w)).Get(w).Trail, "a fresh copy is good")
	})
}
