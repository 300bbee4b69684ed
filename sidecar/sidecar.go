// Package sidecar keeps optional or cold data outside the entity,
// behind an ordinary pointer:
//
//	type Player struct {
//		store.Entity
//		Mount *Mount `entity:"sidecar"`
//	}
//
// The values of one sidecar type live in one [Pool], shared by all entity types.
// The field is nil until [Attach] sets it; p.Mount.Speed then works as with any
// pointer, and queries see a Mount fragment. Spawning copies the value behind a
// non-nil field into the pool, and despawning releases it.
//
// Change the field only with Attach and [Detach]: the pool decides what is
// present. Like a pointer to an entity, a pointer to a sidecar is good until the
// next Flush, which keeps the field itself up to date.
package sidecar

import (
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/store"
)

// Attach gives the entity a copy of v, as deep as [store.Spawn] makes, as its F sidecar. It overwrites in place any
// that the entity has, and returns the pointer that its field now holds. It returns nil
// if id is dead, or if a hook removes the sidecar. It panics if the entity's type has no *F field tagged sidecar.
func Attach[F any](w *store.World, id store.ID, v F) *F {
	return poolOf[F]("sidecar.Attach", w).Attach(id, v)
}

// Detach removes the entity's F sidecar, and reports whether it had one. The
// value stays readable through pointers held, until the next Flush.
func Detach[F any](w *store.World, id store.ID) bool {
	return poolOf[F]("sidecar.Detach", w).Detach(id)
}

// CanAttach reports whether id is alive and its type has a *F field tagged sidecar.
func CanAttach[F any](w *store.World, id store.ID) bool {
	p := poolOf[F]("sidecar.CanAttach", w)
	table, _ := p.w.Find(ids.ID(id))
	return p.pool.Fits(table)
}
