package store

import (
	"github.com/entities/entities/internal/column"
	"github.com/entities/entities/internal/core"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
)

// Despawn removes the entity that id names, with its sidecars and descendants,
// and reports whether it was alive. The ID is dead at once and for ever. Pointers
// to the entity and its sidecars stay readable until the next Flush.
func (w *World) Despawn(id ID) bool {
	if w.core.Frozen() {
		core.RefuseFrozen("store.Despawn(%v)", id)
	}
	slot := w.core.Slots.Find(ids.ID(id))
	if slot == nil {
		return false
	}
	w.remove(w.core.Tables[slot.Table], int(slot.Row))
	return true
}

// Clear despawns every T. All of them are dead before the first hook runs, and
// what hooks spawn meanwhile survives.
func (s *Store[T]) Clear() {
	if s.w.core.Frozen() {
		core.RefuseFrozen("store.Clear[%v]", s.t.Type)
	}
	s.w.removeAll(s.t)
}

// Reset despawns every entity, and runs no hooks. All IDs stay dead. Hooks,
// stores and pools stay usable, and the memory is kept for reuse.
func (w *World) Reset() {
	if w.core.Frozen() {
		core.RefuseFrozen("store.Reset")
	}
	for _, t := range w.core.Sorted {
		w.removeAll(t)
	}
}

// removeAll is remove for every entity of t, a run at a time.
func (w *World) removeAll(t *core.Table) {
	c := &w.core
	for walk := c.Walk(&t.Column, t.Type); walk.Next(column.MaxRows); walk.Row += walk.Len {
		owners := t.Owners[walk.Row:][:walk.Len]
		for i := range owners {
			t.Header(mem.Add(walk.Addr, uintptr(i)*t.Size)).Alive = false
		}
		for _, sidecar := range t.Sidecars {
			for _, id := range owners {
				c.KillSidecar(sidecar.Pool, id)
				sidecar.Pool.Forget(id)
			}
		}
		c.Slots.KillAndRelease(owners)
		t.KillRun(walk.Row, walk.Len)
		c.Touch(t)
		c.Epoch++
	}
}

// remove despawns one entity, with no regard for hooks or the tree.
func (w *World) remove(t *core.Table, row int) {
	w.kill(t, row)
	w.release(t, t.Owners[row])
}

// kill is the first half of a despawn: lookups and loops no longer see the entity.
func (w *World) kill(t *core.Table, row int) {
	c, id := &w.core, t.Owners[row]
	c.Slots.Kill(id)
	t.Kill(row)
	t.Header(t.At(row)).Alive = false
	c.Touch(t)
	c.Epoch++
	for _, sidecar := range t.Sidecars {
		c.KillSidecar(sidecar.Pool, id)
	}
}

// release is the second half: nothing remembers the ID, and its slot can be reused.
func (w *World) release(t *core.Table, id ids.ID) {
	for _, sidecar := range t.Sidecars {
		sidecar.Pool.Forget(id)
	}
	w.core.Slots.Release(id)
}
