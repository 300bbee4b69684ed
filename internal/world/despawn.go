package world

import (
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/rows"
)

// dying is an entity whose despawn is running hooks: it is dead, but its slot is not yet free.
type dying struct {
	id    ids.ID
	table *Table
	row   int
}

// Despawn removes an entity with its sidecars and descendants, and reports whether it was alive.
func (w *World) Despawn(id ids.ID) bool {
	w.guard("store.Despawn", nil, id)
	slot := w.slots.Find(id)
	if slot == nil {
		return false
	}
	if t := w.tables[slot.Table()]; t.hooked(Removed) || w.tree.InUse() && w.tree.Has(id) {
		w.despawnWithHooks([]ids.ID{id})
	} else {
		w.kill(t, id, int(slot.Row))
		w.release(t, id)
	}
	return true
}

// Clear despawns every entity of t.
func (w *World) Clear(t *Table) {
	w.guard("store.Clear", t.Plan())
	if !t.hooked(Removed) && !w.tree.InUse() {
		w.removeAll(t)
		return
	}
	// Take the entities in row order, as removeAll does. Otherwise the IDs that are issued next would depend on whether
	// the tree was ever used.
	list := w.lists.Take()
	defer w.lists.Put(list)
	list.IDs = list.IDs[:0]
	for walk := w.Walk(t.Rows()); walk.Next(rows.Max); walk.Row += walk.Len {
		list.IDs = append(list.IDs, walk.Owners()...)
	}
	w.despawnWithHooks(list.IDs)
}

func (t *Table) ownersFromFirstLive() []ids.ID {
	return t.list.Owners()[t.list.NextLive(0, t.list.Len()):]
}

// Reset despawns every entity, and runs no hooks. Slots and rows are then handed out in the order of a new world.
func (w *World) Reset() {
	w.guard("store.Reset", nil)
	for _, t := range w.sorted {
		if w.tree.InUse() {
			for _, id := range t.ownersFromFirstLive() {
				if w.Alive(id) { // a dying entity keeps its parent until its hooks have run
					w.tree.Forget(id)
				}
			}
		}
		w.removeAll(t)
		t.list.Restart()
	}
	for _, p := range w.activePools {
		p.set.Restart()
	}
	w.slots.SortFree()
	w.resets++
}

// despawnWithHooks despawns some live entities, with their descendants.
func (w *World) despawnWithHooks(roots []ids.ID) {
	first, resets := len(w.dying), w.resets
	for _, root := range roots {
		if !w.Alive(root) { // it was a descendant of an earlier root
			continue
		}
		w.tree.Cut(root)
		w.subtree = w.tree.AppendChildrenFirst(w.subtree[:0], root)
		for _, id := range w.subtree {
			table, row := w.Find(id)
			w.dying = append(w.dying, dying{id, table, row})
			w.kill(table, id, row)
		}
	}
	w.callbacks++
	defer func() {
		for _, d := range w.dying[first:] {
			w.tree.Forget(d.id)
			w.release(d.table, d.id)
		}
		w.dying = w.dying[:first]
		if w.resets != resets { // a hook has called Reset, which could not put these slots in order
			w.slots.SortFree()
		}
		w.leave()
	}()
	for _, d := range w.dying[first:] {
		w.runDespawned(d)
	}
}

// removeAll is kill and release for every entity of t, a run at a time.
func (w *World) removeAll(t *Table) {
	for walk := w.Walk(t.Rows()); walk.Next(rows.Max); walk.Row += walk.Len {
		owners := walk.Owners()
		for i := range owners {
			t.Header(mem.Add(walk.Addr, uintptr(i)*t.list.Size())).Alive = false
		}
		for _, sidecar := range t.sidecars {
			for _, id := range owners {
				w.killSidecar(sidecar.Pool, id)
				sidecar.Pool.set.Forget(id)
			}
		}
		w.slots.KillAndRelease(owners)
		t.list.KillRun(walk.Row, walk.Len)
		w.touch(t)
		w.endRuns()
	}
}

// kill is the first half of a despawn: lookups and loops no longer see the entity.
func (w *World) kill(t *Table, id ids.ID, row int) {
	w.slots.Kill(id)
	t.list.Kill(row)
	t.Header(t.list.At(row)).Alive = false
	w.touch(t)
	w.endRuns()
	for _, sidecar := range t.sidecars {
		w.killSidecar(sidecar.Pool, id)
	}
}

// release is the second half of a despawn: the pools forget the ID, and its slot can be reused.
func (w *World) release(t *Table, id ids.ID) {
	for _, sidecar := range t.sidecars {
		sidecar.Pool.set.Forget(id)
	}
	w.slots.Release(id)
}
