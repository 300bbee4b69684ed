package queries

import (
	. "game/types"

	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/store"
)

func lost(w *store.World) {
	for pos, vel := range reflectq.EachWith[Position, Velocity](w) {
		pos.X += vel.X // want `pos is a copy, so this write is lost; ask for \*types.Position`
	}
	for health := range reflectq.Each[Health](w) {
		if !health.Empty() {
			health.Sub(1) // want `health is a copy`
		}
	}
	for pos, vel := range reflectq.EachWith[Position, Velocity](w) {
		println(&vel, Velocity(pos).X)
		pos.Move(vel) // want `pos is a copy`
	}
	for v := range reflectq.EachView[*struct {
		*Position
		Velocity Velocity
		Mount    *Mount `entity:"optional"`
	}](w) {
		v.Velocity.X = 0 // want `v.Velocity is a copy, so this write is lost; declare the view's field as \*types.Velocity`
		v.Mount = nil    // want `this changes only the view`
		v.X++
	}
}

func scratchWork(w *store.World) (sum float64) {
	for pos, vel := range reflectq.EachWith[*Position, Velocity](w) {
		vel.X *= 2
		pos.X += vel.X
	}
	for pos := range reflectq.Each[Position](w) {
		for range 3 {
			sum += pos.X
			pos.X++
		}
	}
	for trail, sprite := range reflectq.EachWith[Trail, Sprite](w) {
		trail.Points[0].X++
		sprite.Image.Uses++
		sprite.Draw()
	}
	for v := range reflectq.EachView[struct {
		Position Position
		Mount    *Mount `entity:"optional"`
	}](w) {
		if v.Mount == nil {
			v.Mount = &Mount{}
		}
		v.Position.X += float64(v.Mount.Speed)
		sum += v.Position.X
	}
	return sum
}

type mover struct {
	ID store.ID
	*Position
	Velocity Velocity
}

// Sound is a fragment of some entity that this package does not know.
type Sound struct{ Clip *Image }

func views(w *store.World) {
	type local struct{ *Image }
	reflectq.Each[mover](w)                // want `mover is a view, which reflectq.Each would take for a fragment that no entity has; use reflectq.EachView`
	reflectq.EachWith[store.ID, *local](w) // want `local is a view`
	reflectq.EachWith[*Sprite, Sound](w)
	reflectq.Each[*Missile](w)
}

func chunks(w *store.World) {
	for chunk := range store.Of[Player](w).Chunks() {
		for i, p := range chunk {
			chunk[i].Velocity.X++
			p.Position.X++ // want `p is a copy, so this write is lost; range over the indexes, and write to chunk\[i\]`
		}
	}
	reflectq.Each[Missile](w) // want `would share its columns`
}
