package reflectq_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/sidecar"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/snapshot"
)

type (
	aura   struct{ Power int }
	priest struct {
		store.Entity
		Life Life
		Aura *aura `entity:"sidecar"`
	}
)

// tableOf returns one that an OnAdd fills and an OnRemove empties.
func tableOf[F any](w *store.World) map[store.ID]F {
	table := map[store.ID]F{}
	reflectq.OnAdd(w, func(id store.ID, f *F) { table[id] = *f })
	reflectq.OnRemove(w, func(id store.ID, _ *F) { delete(table, id) })
	return table
}

func TestEveryHookHearsOfARemovalBeforeAnyHearsOfTheSuccessor(t *testing.T) {
	kit.Worlds(t, func(t *testing.T, w *store.World) {
		earlier := tableOf[aura](w)
		reflectq.OnRemove(w, func(id store.ID, old *aura) {
			if old.Power > 1 {
				sidecar.Attach(w, id, aura{old.Power - 1})
			}
		})
		reflectq.OnRemove(w, func(id store.ID, old *Life) {
			if *old == 1 {
				store.Become(w, id, priest{Life: 3})
			}
		})
		later, lives := tableOf[aura](w), tableOf[Life](w)

		id := store.Spawn(w, priest{Aura: &aura{2}}).ID()
		sidecar.Detach[aura](w, id)
		assert.Equal(t, map[store.ID]aura{id: {1}}, earlier)
		assert.Equal(t, map[store.ID]aura{id: {1}}, later)

		changeling := store.Spawn(w, LifeInline{Life: 1}).ID()
		store.Become(w, changeling, priest{Life: 2})
		assert.Equal(t, map[store.ID]Life{id: 0, changeling: *reflectq.Get[Life](w, changeling)}, lives)
	})
}

func TestToAWatcherANewcomerIsARemovalAndAnAddition(t *testing.T) {
	kit.Worlds(t, func(t *testing.T, w *store.World) {
		var before snapshot.State
		require.NoError(t, before.Capture(w))
		x := reflectq.Watch[Life](w)
		undone := store.Spawn(w, LifeInline{Life: 1}).ID()
		changes(x)
		require.NoError(t, before.Restore(w))
		require.Equal(t, undone, store.Spawn(w, priest{Life: 1}).ID())
		assert.Equal(t, []string{"1>none", "none>1"}, changes(x))
		store.Become(w, undone, LifeInline{Life: 1})
		assert.Empty(t, changes(x), "it is the same entity")
	})
}
