// Command debugging is a small world to try the steps of docs/debugging.md on.
package main

import (
	"fmt"

	"github.com/entities/entities/fragment"
	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/store"
)

type (
	Position = fragment.Position
	Velocity = fragment.Velocity
	Mount    struct{ Speed float64 }
)

type Player struct {
	store.Entity
	Name     fragment.Name
	Position Position
	Velocity *Velocity `entity:"column"`
	Rival    store.Ref[Player]
	health   int
	Mount    *Mount `entity:"sidecar"`
}

func main() {
	w := store.NewWorld()
	ann := store.Spawn(w, Player{Name: "ann", Velocity: &Velocity{X: 1}, health: 70, Mount: &Mount{Speed: 2}})
	store.Spawn(w, Player{Name: "bob", Rival: ann})
	w.Flush()
	move(w)
	bury(w)
}

func move(w *store.World) {
	for pos, vel := range reflectq.EachWith[*Position, Velocity](w) {
		pos.X += vel.X // stop: query
	}
	for v := range reflectq.EachView[struct{ *Position }](w) {
		v.Y++ // stop: view
	}
	for pos := range reflectq.Each[*Position](w, reflectq.Without[Mount]()) {
		pos.Y++ // stop: each
	}
}

func bury(w *store.World) {
	for p := range store.EachEntity[Player](w) {
		if p.health <= 0 { // stop: entity
			w.Despawn(p.ID)
			fmt.Println(p.Name, "is gone") // stop: despawned
		}
	}
}
