package store_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/sidecar"
	"github.com/entities/entities/store"
)

func TestBecomeKeepsTheIDAndTheTree(t *testing.T) {
	kit.Worlds(t, func(t *testing.T, w *store.World) {
		all, ref := family(t, w, -1, 0, 0, 1), store.Spawn(w, node{})
		sidecar.Attach(w, all[1], leash{ref})
		old := store.Get[flatNode](w, all[1])
		old.Aim.At = all[0]
		now := store.Become(w, all[1], node{N: 9, Leash: old.Leash, Aim: old.Aim})
		assert.Equal(t, all[1], now.ID())
		assert.Nil(t, store.Get[flatNode](w, all[1]))
		assert.Equal(t, []any{1, ref, false}, []any{old.N, old.Leash.To, old.Alive()})

		store.Become(w, all[0], node{})
		assert.Equal(t, []store.ID{all[2], all[1]}, slices.Collect(w.Children(all[0])))
		assert.Equal(t, all[1], w.Parent(all[3]))
		store.Of[flatNode](w).Clear()
		w.Flush()
		require.NotNil(t, now.Get(w), "Clear spares what was of its type")
		assert.Equal(t, []any{9, ref, all[0]}, []any{now.Get(w).N, now.Get(w).Leash.To, now.Get(w).Aim.At})
		assert.NoError(t, w.Check())
		assert.Zero(t, store.Become(w, all[2], node{}))
	})
}

func logNodes(w *store.World, log *[]string) {
	note := func(id store.ID, what string, n int) { *log = append(*log, fmt.Sprint(what, n, w.Alive(id))) }
	reflectq.OnAdd(w, func(id store.ID, n *int) { note(id, "add ", *n) })
	reflectq.OnRemove(w, func(id store.ID, n *int) { note(id, "remove ", *n) })
}

func TestBecomeRunsTheHooksOfTheOldAndThenOfTheNew(t *testing.T) {
	w, log := store.NewWorld(), []string{}
	ref := store.Spawn(w, node{})
	id := store.Spawn(w, flatNode{N: 1, Leash: &leash{ref}}).ID()
	logNodes(w, &log)
	reflectq.OnRemove(w, func(_ store.ID, l *leash) { log = append(log, fmt.Sprint("leash ", l.To == ref)) })
	store.Become(w, id, node{N: 2, Leash: &leash{}})
	assert.Equal(t, []string{"remove 1 true", "leash true", "add 2 true"}, log)

	log = nil
	remove := reflectq.OnRemove(w, func(id store.ID, _ *node) { store.Become(w, id, flatNode{N: 4}) })
	store.Become(w, id, flatNode{N: 3})
	remove()
	assert.Equal(t, []string{"remove 2 true", "leash false", "add 4 true"}, log, "no hook hears of the one in between")
}

func TestAnEntityMayBecomeAnotherWhileSpawnNFillsIt(t *testing.T) {
	w, log := store.NewWorld(), []string{}
	logNodes(w, &log)
	store.Of[flatNode](w).SpawnN(2, func(i int, outer *flatNode) {
		if outer.N = 1; i == 0 {
			store.Become(w, outer.ID, node{N: 2})
			return
		}
		store.Of[flatNode](w).SpawnN(1, func(int, *flatNode) { store.Become(w, outer.ID, node{N: 3}) })
	})
	assert.Equal(t, []string{"add 2 true", "add 3 true", "add 0 true"}, log)
	assert.NoError(t, w.Check())
}

func TestALoopTakesBecomeForADespawnAndASpawn(t *testing.T) {
	w := store.NewWorld()
	all := family(t, w, -1, 0, 0, 0)
	for name, loop := range map[string]func(func(store.ID) bool){
		"types":    reflectq.Each[store.ID](w),
		"a list":   reflectq.Each[store.ID](w, reflectq.ChildOf(all[0])),
		"children": w.Children(all[0]),
	} {
		visits := 0
		for range loop {
			visits++
			for _, id := range all {
				store.Become(w, id, node{})
			}
		}
		assert.Equal(t, 1, visits, name)
	}
}

func TestClearAfterBecomeFreesSlotsAlikeWithOrWithoutTheTree(t *testing.T) {
	type Pebble struct{ store.Entity }
	nextID := func(treeWasUsed bool) store.ID {
		w := store.NewWorld()
		all := kit.SpawnMany(w, 3, Pebble{})
		if treeWasUsed {
			require.NoError(t, errors.Join(w.SetParent(all[0], all[1]), w.SetParent(all[0], store.ID{})))
		}
		store.Become(w, all[1], Pebble{})
		store.Of[Pebble](w).Clear()
		return store.Spawn(w, Pebble{}).ID()
	}
	assert.Equal(t, "1v2", nextID(false).String())
	assert.Equal(t, "1v2", nextID(true).String())
}
