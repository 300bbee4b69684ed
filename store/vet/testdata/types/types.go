// Package types has what the other packages store.
package types

import (
	"github.com/entities/entities/fragment"
	"github.com/entities/entities/store"
)

type (
	Position struct{ X, Y float64 }
	Velocity struct{ X, Y float64 }
	Health   struct{ fragment.Gauge[int] }
	Mount    struct{ Speed int }
	Image    struct{ Uses int }
	Sprite   struct{ Image *Image }
	Trail    struct{ Points []Position }

	Player struct {
		store.Entity
		Position Position
		Velocity Velocity
		Health   Health
		Trail    Trail
		Sprite   Sprite `entity:"nosave"`
		Mount    *Mount `entity:"sidecar"`
	}
	Missile struct {
		store.Entity
		Position *Position `entity:"column"`
	}
)

func (p *Position) Move(v Velocity) { p.X += v.X } // want Move:"writesReceiver"

func (s *Sprite) Draw() {
	s.Image = nil
	println()
}

func Step(w *store.World) { w.Flush() } // want Step:"flushes"

func MaybeStep(w *store.World, paused bool) {
	if paused {
		return
	}
	w.Flush()
}
