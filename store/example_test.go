package store_test

import (
	"fmt"

	"github.com/entities/entities/store"
)

func ExampleRef() {
	type Enemy struct{ store.Actor }
	type Missile struct {
		store.Entity
		Target store.Ref[Enemy]
	}
	w := store.NewWorld()
	orc := store.Spawn(w, Enemy{store.Actor{Name: "orc"}})
	missile := store.Spawn(w, Missile{Target: orc})
	w.Flush()

	fmt.Println(missile.Get(w).Target.Get(w).Name)
	w.Despawn(orc.ID())
	fmt.Println(missile.Get(w).Target.Get(w))
	// Output:
	// orc
	// <nil>
}

func ExampleEachEntity() {
	type Asteroid struct {
		store.Entity
		Size int
	}
	w := store.NewWorld()
	store.Spawn(w, Asteroid{Size: 4})
	for range 2 {
		for a := range store.EachEntity[Asteroid](w) {
			w.Despawn(a.ID) // a stays readable, and the loop does not see the pieces
			store.Spawn(w, Asteroid{Size: a.Size / 2})
			store.Spawn(w, Asteroid{Size: a.Size / 2})
		}
		w.Flush()
		fmt.Println(w.Len(), "of size", store.Of[Asteroid](w).First().Size)
	}
	// Output:
	// 2 of size 2
	// 4 of size 1
}

func ExampleStore_SpawnN() {
	w := store.NewWorld()
	crates := store.Of[Crate](w)
	crates.SpawnN(3, func(i int, c *Crate) { c.Position.X = float64(10 * i) })
	for c := range crates.All() {
		fmt.Println(c.ID, c.Position)
	}
	// Output:
	// 0v1 {0 0}
	// 1v1 {10 0}
	// 2v1 {20 0}
}

func ExampleStrict() {
	w := store.NewWorld(store.Strict())
	hero := store.Spawn(w, Player{Score: 10})
	kept := hero.Get(w)
	w.Flush()
	fmt.Println(kept.Score, hero.Get(w).Score) // the mistake shows on the first frame
	// Output: 0 10
}

func ExampleWorld_SetParent() {
	w := store.NewWorld()
	ship, cargo := store.Spawn(w, Player{}).ID(), store.Spawn(w, Crate{}).ID()
	fmt.Println(w.SetParent(cargo, ship), w.Parent(cargo) == ship)
	w.Despawn(ship)
	fmt.Println(w.Alive(cargo))
	// Output:
	// <nil> true
	// false
}
