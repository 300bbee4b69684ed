package reflectq_test

import (
	"cmp"
	"fmt"

	"github.com/entities/entities/fragment"
	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/sidecar"
	"github.com/entities/entities/store"
)

func ExampleEachWith() {
	w := store.NewWorld()
	store.Spawn(w, Player{Velocity: Velocity{X: 1}})
	store.Spawn(w, Boss{Player{Velocity: Velocity{Y: 2}}})
	store.Spawn(w, Crate{}) // has no Velocity
	for pos, vel := range reflectq.EachWith[*Position, Velocity](w) {
		pos.X += vel.X
		pos.Y += vel.Y
		fmt.Println(*pos)
	}
	// Output:
	// {0 2}
	// {1 0}
}

func ExampleEachView() {
	type rider struct {
		Name  *fragment.Name
		Mount *Mount `entity:"optional"`
	}
	w := store.NewWorld()
	store.Spawn(w, named("walker"))
	sidecar.Attach(w, store.Spawn(w, named("knight")).ID(), Mount{Speed: 3})
	for r := range reflectq.EachView[rider](w) {
		fmt.Println(*r.Name, r.Mount)
	}
	// Output:
	// walker <nil>
	// knight &{3}
}

func ExampleEach_interface() {
	w := store.NewWorld()
	store.Spawn(w, named("a player"))
	store.Spawn(w, Crate{})
	for g := range reflectq.Each[Greeter](w) {
		fmt.Println(g.Greet())
	}
	// Output: I am a player
}

func ExampleParallel() {
	w := store.NewWorld()
	store.Of[Crate](w).SpawnN(1000, func(i int, c *Crate) { c.X = float64(i) })
	reflectq.Parallel(w, 8, func(part *reflectq.Part) {
		for c := range reflectq.Each[*Crate](w, reflectq.In(part)) {
			if c.X >= 600 {
				part.Defer(func() { w.Despawn(c.ID) })
			}
		}
	})
	fmt.Println(w.Len())
	// Output: 600
}

func ExampleAddScaled() {
	w := store.NewWorld()
	hero := store.Spawn(w, Player{Velocity: Velocity{X: 4, Y: -2}})
	reflectq.AddScaled[Position, Velocity](w, 0.5)
	fmt.Println(hero.Get(w).Position)
	// Output: {2 -1}
}

func ExampleOrderBy() {
	w := store.NewWorld()
	for _, y := range []float64{3, 1, 2, 1} {
		store.Spawn(w, Crate{Position: Position{Y: y}})
	}
	farFirst := reflectq.OrderBy(func(a, b *Position) int { return cmp.Compare(a.Y, b.Y) })
	for c := range reflectq.Each[*Crate](w, farFirst) {
		fmt.Println(c.Y, c.ID)
	}
	// Output:
	// 1 1v1
	// 1 3v1
	// 2 2v1
	// 3 0v1
}

func ExampleOnRemove() {
	w := store.NewWorld()
	reflectq.OnRemove(w, func(id store.ID, m *Mount) { fmt.Println(id, "lets go of", *m) })
	store.Spawn(w, Cart{Mount: Mount{Speed: 1}})
	store.Spawn(w, Player{Mount: &Mount{Speed: 2}})
	for id := range w.All() {
		w.Despawn(id)
	}
	// Output:
	// 0v1 lets go of {1}
	// 1v1 lets go of {2}
}
