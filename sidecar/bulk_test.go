package sidecar_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/sidecar"
	"github.com/entities/entities/store"
)

type (
	Loot struct{ Items []string }
	Haul int
	Sack struct {
		store.Entity
		Loot *Loot `entity:"sidecar"`
		Haul *Haul `entity:"sidecar"`
	}
)

func TestAttachAllAndClear(t *testing.T) {
	kit.Worlds(t, func(t *testing.T, w *store.World) {
		sacks, hauls := kit.SpawnMany(w, 100, Sack{}), sidecar.Of[Haul](w)
		kept := hauls.Attach(sacks[50], 1)
		w.Despawn(sacks[3])
		hauls.AttachAll(append(sacks, sacks[7], store.ID{}), 2)
		assert.Equal(t, Haul(2), *kept, "overwritten in place")
		assert.Equal(t, slices.Concat(sacks[50:51], sacks[:3], sacks[4:50], sacks[51:]), kit.Keys(hauls.All()))
		assert.Equal(t, Haul(2), *store.Get[Sack](w, sacks[99]).Haul)
		require.NoError(t, w.Check())

		visits := 0
		for range reflectq.Each[*Haul](w) {
			visits++
			hauls.Clear()
		}
		assert.Equal(t, []int{1, 0}, []int{visits, hauls.Len()})
		assert.Nil(t, store.Get[Sack](w, sacks[99]).Haul)
		assert.Equal(t, Haul(2), *kept, "readable until the Flush")
	})
}

func TestAttachAllGivesEachADeepCopy(t *testing.T) {
	w, loot := store.NewWorld(), Loot{[]string{"gem"}}
	sacks := kit.SpawnMany(w, 2, Sack{})
	sidecar.Of[Loot](w).AttachAll(sacks, loot)
	store.Get[Sack](w, sacks[0]).Loot.Items[0] = "coal"
	assert.Equal(t, []string{"gem", "gem"}, []string{loot.Items[0], store.Get[Sack](w, sacks[1]).Loot.Items[0]})
}

func TestBulkCallsRunHooks(t *testing.T) {
	w := store.NewWorld()
	sacks, hauls := kit.SpawnMany(w, 3, Sack{}), sidecar.Of[Haul](w)
	var events []string
	reflectq.OnAdd(w, func(id store.ID, _ *Haul) { events = append(events, "+"+id.String()) })
	reflectq.OnRemove(w, func(id store.ID, _ *Haul) {
		events = append(events, "-"+id.String())
		w.Despawn(sacks[1])
	})
	hauls.AttachAll(sacks, 1)
	hauls.Clear()
	assert.Equal(t, []string{"+0v1", "+1v1", "+2v1", "-0v1", "-1v1", "-2v1"}, events)
}

func TestRefusedAttachAllChangesNothing(t *testing.T) {
	w := store.NewWorld()
	list, hauls := []store.ID{store.Spawn(w, Sack{}).ID(), store.Spawn(w, store.Actor{}).ID()}, sidecar.Of[Haul](w)
	kit.Panics(t, func() { hauls.AttachAll(list, 1) }, "sidecar.AttachAll[sidecar_test.Haul](1v1)", "add the field")
	assert.Zero(t, hauls.Len())
}

func TestWarmBulkCallsDoNotAllocate(t *testing.T) {
	w := store.NewWorld()
	sacks, hauls := append(kit.SpawnMany(w, 100, Sack{}), store.ID{}), sidecar.Of[Haul](w)
	kit.NoAllocs(t, func() {
		hauls.AttachAll(sacks, 1)
		hauls.Clear()
		w.Flush()
	})
}
