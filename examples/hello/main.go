package main

import (
	"fmt"

	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/store"
)

type Position struct{ X, Y float64 }
type Velocity struct{ X, Y float64 }

type Player struct {
	store.Entity
	Position Position
	Velocity Velocity
	Name     string
}

type Arrow struct {
	store.Entity
	Position Position
	Velocity Velocity
}

func main() {
	w := store.NewWorld()
	hero := store.Spawn(w, Player{Name: "hero", Velocity: Velocity{X: 1}})
	store.Spawn(w, Arrow{Velocity: Velocity{X: 5}})

	for range 3 {
		for pos, vel := range reflectq.EachWith[*Position, Velocity](w) { // every type that has both
			pos.X += vel.X
		}
		for arrow := range store.EachEntity[Arrow](w) { // one type, whole entities
			if arrow.Position.X > 10 {
				w.Despawn(arrow.ID) // safe inside the loop
			}
		}
		w.Flush() // once a frame
	}
	fmt.Println(hero.Get(w).Position, w.Len()) // {3 0} 1
}
