package world

import (
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
)

// A farewell is a pending call of an OnRemove hook, for a fragment that an entity has lost by Become.
type farewell struct {
	hook  *hook
	value mem.Addr
}

// Become changes the type of a live entity, and keeps its ID. It gives the entity a new row in t, which holds the value
// at template. It may modify the template. It reports whether the entity was alive.
func (w *World) Become(t *Table, id ids.ID, template mem.Addr) bool {
	w.guard("store.Become", t.Plan(), id)
	if !w.Alive(id) {
		return false
	}
	w.Prepare("store.Become", t, template)
	w.Reserve("store.Become", t, 1)
	w.activate(t)
	w.mark(t)

	old, oldRow := w.Find(id)
	due := w.farewells(id, old, oldRow) // found now, while the pools still know the old sidecars
	w.kill(old, id, oldRow)
	for _, sidecar := range old.sidecars {
		sidecar.Pool.set.Forget(id)
	}

	row := t.list.Len()
	w.slots.All[id.Index()] = t.slotOf(id, row)
	entity := t.list.Push(id)
	t.list.Assign(entity, template)
	t.Header(entity).Set(id)
	t.list.Adopt(row)
	w.adoptSidecars(t, id, entity)
	w.switchRows(id, w.shouldBeOff(id))
	if w.callbacks > 0 { // so that an event in progress does not also run hooks for these sidecars
		for _, sidecar := range t.sidecars {
			w.attached.add(attachment{id, sidecar.Pool})
		}
	}
	w.runRemoval(removal{id: id}, func() {
		for _, f := range due {
			if f.hook.call != nil {
				f.hook.call(id, f.value)
			}
		}
	})
	return true
}

// farewells returns the OnRemove hook calls for all the fragments of an entity. It leaves out the fragments that hooks
// have not been told of: all of them if the entity is unborn, and those that a removal in progress covers.
func (w *World) farewells(id ids.ID, t *Table, row int) (due []farewell) {
	if w.claimHooks(id) {
		return nil
	}
	for _, h := range t.hooks[Removed].all {
		if value := t.At(&h.Place, row); value != nil && !w.isBeingRemoved(id, h.fragment) {
			due = append(due, farewell{h.hook, value})
		}
	}
	return due
}
