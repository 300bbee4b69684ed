package sidecar_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/sidecar"
	"github.com/entities/entities/store"
)

type (
	Mount  struct{ Speed int }
	Player struct {
		store.Entity
		Mount *Mount `entity:"sidecar"`
	}
	Goblin struct {
		wolf *Mount `entity:"sidecar,noquery"`
		store.Entity
	}
	Crate struct{ store.Entity }
)

func TestAttachOverwritesInPlaceAndDetachLeavesTheValueReadable(t *testing.T) {
	kit.Worlds(t, func(t *testing.T, w *store.World) {
		p := store.Spawn(w, Player{}).Get(w)
		assert.False(t, sidecar.Detach[Mount](w, p.ID))
		mount := sidecar.Attach(w, p.ID, Mount{1})
		assert.Same(t, mount, p.Mount)
		assert.Same(t, mount, sidecar.Attach(w, p.ID, Mount{2}))

		assert.True(t, sidecar.Detach[Mount](w, p.ID))
		assert.Nil(t, p.Mount)
		assert.NotSame(t, mount, sidecar.Attach(w, p.ID, Mount{3}))
		assert.Equal(t, Mount{2}, *mount)
	})
}

func TestOnePoolServesAllTypes(t *testing.T) {
	kit.Worlds(t, func(t *testing.T, w *store.World) {
		player, goblin := store.Spawn(w, Player{Mount: &Mount{1}}), store.Spawn(w, Goblin{wolf: &Mount{2}})
		crate := store.Spawn(w, Crate{})
		assert.True(t, sidecar.CanAttach[Mount](w, goblin.ID()))
		assert.False(t, sidecar.CanAttach[Mount](w, crate.ID()))
		assert.False(t, sidecar.Detach[Mount](w, crate.ID()))
		assert.Equal(t, []store.ID{player.ID(), goblin.ID()}, kit.Keys(sidecar.Of[Mount](w).All()))
		assert.Equal(t, 1, reflectq.Count(w, reflectq.With[Mount]()), "noquery hides the goblin's")

		w.Despawn(player.ID())
		w.Flush()
		assert.Equal(t, Mount{2}, *goblin.Get(w).wolf)
		assert.Nil(t, store.Spawn(w, Player{}).Get(w).Mount, "a reused slot inherits nothing")
	})
}

func TestGrowPastTheLimit(t *testing.T) {
	w := store.NewWorld()
	store.Spawn(w, Player{Mount: &Mount{}})
	kit.Panics(t, func() { sidecar.Of[Mount](w).Grow(math.MaxInt) }, "sidecar_test.Mount", "would pass its limit")
}

func Example() {
	w := store.NewWorld()
	hero := store.Spawn(w, Player{})
	sidecar.Attach(w, hero.ID(), Mount{Speed: 2})
	w.Flush()
	fmt.Println(hero.Get(w).Mount.Speed)

	sidecar.Detach[Mount](w, hero.ID())
	fmt.Println(hero.Get(w).Mount)
	// Output:
	// 2
	// <nil>
}

func ExamplePool_Chunks() {
	w := store.NewWorld()
	store.Spawn(w, Player{Mount: &Mount{Speed: 2}})
	store.Spawn(w, Player{})
	store.Spawn(w, Player{Mount: &Mount{Speed: 5}})
	for owners, mounts := range sidecar.Of[Mount](w).Chunks() {
		fmt.Println(owners, mounts)
	}
	// Output: [0v1 2v1] [{2} {5}]
}

func TestAttachToAFieldThatLacksTheTag(t *testing.T) {
	type untagged struct {
		store.Entity
		Horse *Mount
		Score int
	}
	w := store.NewWorld()
	kit.Panics(t, func() { sidecar.Attach(w, store.Spawn(w, untagged{}).ID(), Mount{}) }, "Horse is a plain pointer; tag the field")
	kit.Panics(t, func() { sidecar.Attach(w, store.Spawn(w, untagged{}).ID(), 1) }, "by value, in its field Score")
}
