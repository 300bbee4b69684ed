package world

import (
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
)

// A farewell is a hook that is due for a fragment which an entity no longer has.
type farewell struct {
	hook  *hook
	value mem.Addr
}

// Become gives a live entity a new row, in t, that holds the value at v. It reports whether the entity was alive.
func (w *World) Become(t *Table, id ids.ID, v mem.Addr) bool {
	w.guard("store.Become", t.Plan(), id)
	old, oldRow := w.Find(id)
	if old == nil {
		return false
	}
	w.vet("store.Become", t, v)
	w.Reserve("store.Become", t, 1)
	w.activate(t)
	w.mark(t)

	var due []farewell // found now, while the pools still know the old sidecars
	if !w.claimHooks(id) {
		for _, h := range old.hooks[Removed].all {
			if value := old.At(&h.Place, oldRow); value != nil {
				due = append(due, farewell{h.hook, value})
			}
		}
	}
	w.kill(old, id, oldRow)
	for _, sidecar := range old.sidecars {
		sidecar.Pool.set.Forget(id)
	}

	row := t.list.Len()
	w.slots.All[id.Index()] = t.slotOf(id, row)
	entity := t.list.Push(id)
	t.list.Assign(entity, v)
	t.Header(entity).Set(id)
	t.list.Adopt(row)
	w.adoptSidecars(t, id, entity)
	t.copyOwned(entity)
	if w.callbacks > 0 { // so that an attach in progress runs no hook for the new entity's sidecar
		for _, sidecar := range t.sidecars {
			w.attached.add(attachment{id, sidecar.Pool})
		}
	}
	if due == nil || w.sayFarewell(id, due) {
		w.runAdded(id, nil, len(w.attached.list))
	}
	return true
}

// sayFarewell runs the hooks of the old entity, and reports whether those of the new one are still due.
func (w *World) sayFarewell(id ids.ID, due []farewell) (stillDue bool) {
	w.callbacks++
	w.holdBack(id)
	defer func() {
		stillDue = w.claimHooks(id)
		w.leave()
	}()
	for _, f := range due {
		if f.hook.call != nil {
			f.hook.call(id, f.value)
		}
	}
	return
}
