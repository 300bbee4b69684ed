package main

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/entities/entities/fragment"
	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/store"
)

type (
	Position = fragment.Position
	Velocity = fragment.Velocity

	Inventory struct{ Items []string }

	// Clock is a singleton.
	Clock struct {
		store.Entity
		Tick   int
		Random rand.PCG `entity:"nosync"`
	}

	// A Player's inventory travels to the clients.
	Player struct {
		store.Actor
		Inventory Inventory
	}

	// An Enemy's never leaves the server.
	Enemy struct {
		store.Actor
		Velocity  Velocity  `entity:"nosync"`
		Inventory Inventory `entity:"nosync"`
	}

	// Nor does a Lair, which is left out as a whole.
	Lair struct {
		store.Actor `entity:"nosync"`
	}

	// A Tree never changes, so it is sent once.
	Tree struct{ store.Actor }
)

// newReplica returns a world that knows the types that the server sends.
func newReplica() *store.World {
	w := store.NewWorld()
	store.Of[Clock](w)
	store.Of[Player](w)
	store.Of[Enemy](w)
	store.Of[Tree](w)
	return w
}

func newGame() *store.World {
	w := store.NewWorld()
	store.Spawn(w, Clock{Random: *rand.NewPCG(1, 2)})
	store.Spawn(w, Player{Actor: store.Actor{Name: "ann"}})
	store.Spawn(w, Lair{store.Actor{Position: Position{X: 20, Y: 20}}})
	store.Of[Tree](w).SpawnN(1000, func(i int, t *Tree) { t.Position = Position{X: float64(i % 40), Y: float64(i / 40)} })
	w.Flush()
	return w
}

// step plays one tick: lairs send out enemies, and players take the loot of those that come near.
func step(w *store.World) {
	clock := store.Of[Clock](w).First()
	clock.Tick++
	for lair := range store.EachEntity[Lair](w) {
		if clock.Tick%5 == 0 {
			loot := [...]string{"coin", "gem", "key"}[clock.Random.Uint64()%3]
			store.Spawn(w, Enemy{store.Actor{Position: lair.Position}, Velocity{X: -0.5, Y: -0.5}, Inventory{[]string{loot}}})
		}
	}
	reflectq.AddScaled[Position, Velocity](w, 1)
	for p := range store.EachEntity[Player](w) {
		for e := range store.EachEntity[Enemy](w) {
			if math.Hypot(e.Position.X-p.Position.X, e.Position.Y-p.Position.Y) < 1 {
				items := slices.Concat(p.Inventory.Items, e.Inventory.Items)
				p.Inventory.Items = items[max(0, len(items)-8):]
				w.Despawn(e.ID)
			}
		}
	}
	w.Flush()
}
