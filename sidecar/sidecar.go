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
// Change the field only with Attach and [Detach]. The pool, not the field, is the record of which entities have a
// sidecar. Like a pointer to an entity, a pointer to a sidecar is valid until the next Flush. When Flush moves a
// sidecar, it updates the entity's field, so the field itself is always valid.
package sidecar

import (
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/store"
)

// Attach gives the entity a copy of v as its F sidecar, and returns the pointer that the entity's field then holds. The
// copy is as deep as the copy that [store.Spawn] makes. If the entity already has an F sidecar, Attach overwrites that
// value in place.
//
// Attach returns nil if id is dead, or if a hook removes the sidecar. It panics if the entity's type has no *F field
// tagged sidecar.
func Attach[F any](w *store.World, id store.ID, v F) *F {
	return poolOf[F]("sidecar.Attach", w).Attach(id, v)
}

// Detach removes the entity's F sidecar, and reports whether the entity had one. Existing pointers to the value stay
// readable until the next Flush.
func Detach[F any](w *store.World, id store.ID) bool {
	return poolOf[F]("sidecar.Detach", w).Detach(id)
}

// CanAttach reports whether id is alive and its type has a *F field tagged sidecar.
func CanAttach[F any](w *store.World, id store.ID) bool {
	p := poolOf[F]("sidecar.CanAttach", w)
	table, _ := p.w.Find(ids.ID(id))
	return p.pool.Fits(table)
}
