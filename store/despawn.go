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
	if t := w.core.Tables[slot.Table()]; t.Hooked(core.Removed) || w.core.Tree.InUse() && w.core.Tree.Has(ids.ID(id)) {
		w.despawnWithHooks([]ids.ID{ids.ID(id)})
	} else {
		w.kill(t, ids.ID(id), int(slot.Row))
		w.release(t, ids.ID(id))
	}
	return true
}

// Clear despawns every T. All of them are dead before the first hook runs, and
// what hooks spawn meanwhile survives.
func (s *Store[T]) Clear() {
	if s.w.core.Frozen() {
		core.RefuseFrozen("store.Clear[%v]", s.t.Type)
	}
	if s.t.Hooked(core.Removed) || s.w.core.Tree.InUse() {
		s.w.despawnWithHooks(s.t.Owners[s.walk().Row:])
	} else {
		s.w.removeAll(s.t)
	}
}

// Reset despawns every entity, and runs no hooks. All IDs stay dead. Hooks,
// stores and pools stay usable, and the memory is kept for reuse.
func (w *World) Reset() {
	if w.core.Frozen() {
		core.RefuseFrozen("store.Reset")
	}
	for _, t := range w.core.Sorted {
		if w.core.Tree.InUse() {
			for _, id := range t.Owners[w.core.WalkTable(t).Row:] {
				if w.Alive(ID(id)) { // one that is Dying keeps its parent for its hooks
					w.core.Tree.Forget(id)
				}
			}
		}
		w.removeAll(t)
	}
}

// despawnWithHooks despawns the live ones among roots, with their descendants.
func (w *World) despawnWithHooks(roots []ids.ID) {
	c, first := &w.core, len(w.core.Dying)
	for _, root := range roots {
		if !w.Alive(ID(root)) {
			continue
		}
		c.Tree.Cut(root)
		w.subtree = c.Tree.AppendChildrenFirst(w.subtree[:0], root)
		for _, id := range w.subtree {
			slot := *c.Slots.Find(id)
			c.Dying = append(c.Dying, core.Dying{ID: id, Table: slot.Table(), Row: slot.Row})
			w.kill(c.Tables[slot.Table()], id, int(slot.Row))
		}
	}
	c.Enter()
	defer func() {
		for _, d := range c.Dying[first:] {
			c.Tree.Forget(d.ID)
			w.release(c.Tables[d.Table], d.ID)
		}
		c.Dying = c.Dying[:first]
		c.Leave()
	}()
	for _, d := range c.Dying[first:] {
		c.RunDespawned(d)
	}
}

// removeAll is kill and release for every entity of t, a run at a time.
func (w *World) removeAll(t *core.Table) {
	c := &w.core
	for walk := c.WalkTable(t); walk.Next(column.MaxRows); walk.Row += walk.Len {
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

// kill is the first half of a despawn: lookups and loops no longer see the entity.
func (w *World) kill(t *core.Table, id ids.ID, row int) {
	c := &w.core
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
