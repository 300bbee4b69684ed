package world

import (
	"slices"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/rows"
)

// Hooked reports whether any hook is registered for the sidecar type of p. If so, its values must be attached and
// detached one by one.
func (w *World) Hooked(p *Pool) bool {
	return slices.ContainsFunc(w.hooks.all, func(h boundHook) bool { return h.call != nil && h.fragment == p.Type() })
}

// ReadyToAttach prepares for AttachAll: it makes space in p for the live entities in list. If the type of any of them
// has no field for this sidecar, it panics and changes nothing. It reports whether all the entities are alive.
func (w *World) ReadyToAttach(p *Pool, list []ids.ID) (allAlive bool) {
	w.guard("sidecar.AttachAll", p.set.Plan())
	var fitting, highest uint32 // the last Slot.Place that was found to fit p, and the highest slot
	slots, dead := w.slots.All, 0
	for _, id := range list {
		i := uint(id.Index())
		if i >= uint(len(slots)) || slots[i].Generation != id.Generation() || slots[i].Place == 0 {
			dead++
			continue
		}
		if slots[i].Place != fitting {
			fitting = slots[i].Place
			if t := w.tables[slots[i].Table()]; !p.Fits(t) {
				refuseAttach("sidecar.AttachAll", p, id, t)
			}
		}
		highest = max(highest, id.Index())
	}
	missing := len(list) - dead
	for i := 0; i < len(list) && p.set.Live() > 0; i++ {
		if p.set.Find(list[i]) != nil && w.Alive(list[i]) {
			missing--
		}
	}
	w.GrowPool(p, missing)
	p.set.Reach(highest)
	return dead == 0
}

// point sets the sidecar field of the owner of each row in [row, row+n) of p. The i'th owner's field gets the address
// first+i*stride. The rows must all be live.
func (w *World) point(p *Pool, row, n int, first mem.Addr, stride uintptr) {
	var t *Table
	var field mem.Addr // the sidecar field in the first row of t
	tables, ownerRows := p.OwnerPlaces(row, row+n)
	for i, ownerRow := range ownerRows {
		if t == nil || t.number != tables[i] {
			t = w.tables[tables[i]]
			field = mem.Add(t.list.First().Addr, p.fields[t.number]-1)
		}
		value := mem.Add(first, uintptr(i)*stride)
		if int(ownerRow) < t.near {
			*mem.Field[mem.Addr](field, uintptr(ownerRow)*t.list.Size()) = value
		} else {
			*mem.Field[mem.Addr](t.list.At(int(ownerRow)), p.fields[t.number]-1) = value
		}
	}
}

// noteOwners calls noteOwner, in effect, for each row of p starting at from. Those rows must all be live.
func (w *World) noteOwners(p *Pool, from int) {
	slots, owners := w.slots.All, p.set.Owners()[from:]
	tables, ownerRows := p.OwnerPlaces(from, p.set.Len())
	for i, id := range owners {
		slot := &slots[id.Index()]
		tables[i], ownerRows[i] = slot.Table(), slot.Row
	}
}

// AttachAll gives a sidecar to every entity in list, and runs no hooks. ReadyToAttach must be called first, and list
// must have only live entities. An entity that already has a value gets v assigned to it. The other entities get zero
// values, and the result is a walk over those new values, for the caller to fill.
func (w *World) AttachAll(p *Pool, list []ids.ID, v mem.Addr) Walk {
	if p.set.Live() > 0 {
		for _, id := range list {
			if old := p.set.Find(id); old != nil {
				p.set.Assign(old, v)
			}
		}
	}
	first := p.set.Len()
	p.set.PushMissing(list)
	w.noteOwners(p, first)
	w.revision++
	for i := 0; i < len(list) && len(w.disabled) > 0; i++ {
		w.noteAttached(p, list[i])
	}
	added := w.Walk(p.Rows())
	added.Row = first
	for walk := added; walk.Next(rows.Max); walk.Row += walk.Len {
		w.point(p, walk.Row, walk.Len, walk.Addr, p.set.Size())
	}
	return added
}

// DetachAll removes the values that p has now.
func (w *World) DetachAll(p *Pool) {
	w.guard("sidecar.Clear", p.set.Plan())
	if w.Hooked(p) {
		for walk := w.Walk(p.Rows()); walk.Next(1); walk.Row++ {
			w.Detach(p, walk.Owners()[0])
		}
		return
	}
	for walk := w.Walk(p.Rows()); walk.Next(rows.Max); walk.Row += walk.Len {
		w.point(p, walk.Row, walk.Len, nil, 0)
		p.set.RemoveRun(walk.Row, walk.Len)
		w.touchPool(p)
		w.endRuns()
	}
}
