// Command loops uses each hot path as a game would, importing only public packages.
package main

import (
	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/sidecar"
	"github.com/entities/entities/store"
)

type (
	Position struct{ X, Y float32 }
	Velocity struct{ X, Y float32 }
	Mount    struct{ Speed float32 }
	Mover    struct {
		store.Entity
		Position Position
		Velocity Velocity
		Mount    *Mount `entity:"sidecar"`
	}
)

func main() {}

func EachEntity(w *store.World) {
	for m := range store.EachEntity[Mover](w) {
		m.Position.X += m.Velocity.X
	}
}

func Each(w *store.World) {
	for pos := range reflectq.Each[*Position](w, reflectq.NoFlags(1), reflectq.Without[Mount]()) {
		pos.X++
	}
}

func EachWith(w *store.World) {
	for pos, vel := range reflectq.EachWith[*Position, Velocity](w) {
		pos.X += vel.X
	}
}

func EachView(w *store.World) {
	for v := range reflectq.EachView[struct {
		*Position
		*Velocity
	}](w) {
		v.Position.X += v.Velocity.X
	}
}

func LentView(w *store.World) {
	for v := range reflectq.EachView[*struct {
		*Position
		Velocity
	}](w) {
		v.Position.X += v.Velocity.X
	}
}

func EachChunk(w *store.World) {
	for c := range reflectq.EachChunk[struct{ P []Position }](w) {
		for i := range c.P {
			c.P[i].X++
		}
	}
}

func PoolAll(mounts *sidecar.Pool[Mount]) {
	for _, m := range mounts.All() {
		m.Speed++
	}
}

func Lookups(movers *store.Store[Mover], positions *reflectq.Index[Position], id store.ID) float32 {
	return movers.Get(id).Velocity.X + positions.Get(id).X
}

func Gets(w *store.World, mover store.Ref[Mover]) float32 {
	return mover.Get(w).Velocity.X + reflectq.Get[Position](w, mover.ID()).X
}
