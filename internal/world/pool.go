package world

import (
	"cmp"
	"fmt"
	"reflect"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/rows"
)

// A Pool holds the sidecars of one type, for all entity types.
type Pool struct {
	set    rows.Set
	fields []uintptr // by table number: the sidecar field's offset plus one, or 0 for none
	users  int       // how many active tables have such a field
	// ownerTables and ownerRows are parallel to the rows of set, and are as long as its capacity. They have the table
	// number and the row of each live value's owner, so that a query need not look up the owner's slot.
	ownerTables, ownerRows []uint32
	dirty                  bool
	incoming               *rows.View // during Replace, the rows to copy in
}

// Rows returns the values.
func (p *Pool) Rows() *rows.View { return &p.set.View }

// Type returns the type of the values.
func (p *Pool) Type() reflect.Type { return p.set.Plan().Go }

// OwnerPlaces returns the table number and the row of the owner of each live value in [from, to), to be read only.
func (p *Pool) OwnerPlaces(from, to int) (tables, rows []uint32) {
	return p.ownerTables[from:to], p.ownerRows[from:to]
}

// IsShared reports whether the owners may be of more than one type.
func (p *Pool) IsShared() bool { return p.users > 1 }

// Bytes returns the memory held, spare capacity included.
func (p *Pool) Bytes() int { return p.set.Bytes() + 8*len(p.ownerRows) }

// noteOwner records where the owner of the value in a row is.
func (p *Pool) noteOwner(row int, slot *ids.Slot) {
	p.ownerTables[row] = slot.Table()
	p.ownerRows[row] = slot.Row
}

// fitOwnerPlaces resizes ownerTables and ownerRows. It must be called after anything that may change the capacity of
// the set.
func (p *Pool) fitOwnerPlaces() {
	if capacity := cap(p.set.Owners()); capacity != len(p.ownerRows) {
		tables, rows := make([]uint32, capacity), make([]uint32, capacity)
		copy(tables, p.ownerTables)
		copy(rows, p.ownerRows)
		p.ownerTables, p.ownerRows = tables, rows
	}
}

// Fits reports whether a table, which may be nil, has a field for this sidecar.
func (p *Pool) Fits(t *Table) bool {
	return t != nil && uint(t.number) < uint(len(p.fields)) && p.fields[t.number] != 0
}

// field returns the sidecar field for p in the live entity that has the given slot. The entity's table must have such a
// field; see Fits.
func (w *World) field(p *Pool, slot *ids.Slot) *mem.Addr {
	return mem.Inline(func() *mem.Addr { // every attach and detach comes here (benchmark AddRemove)
		if slot.Place&ids.Far == 0 {
			return mem.Field[mem.Addr](w.tables[slot.Place].list.First().Addr, uintptr(slot.Offset)+p.fields[slot.Place]-1)
		}
		return mem.Field[mem.Addr](w.tables[slot.Table()].list.At(int(slot.Row)), p.fields[slot.Table()]-1)
	})
}

// touchPool notes that the next Flush has work to do in p.
func (w *World) touchPool(p *Pool) {
	if !p.dirty {
		p.dirty = true
		w.dirtyPools = append(w.dirtyPools, p)
	}
}

// GrowPool makes space in p for n more values.
func (w *World) GrowPool(p *Pool, n int) {
	w.guard("sidecar.Grow", p.set.Plan())
	if n < 0 {
		Panicf("sidecar.Grow[%v](%d): the count is negative; pass zero or more", p.Type(), n)
	}
	if n > p.set.Room() {
		Panicf("sidecar pool of %v: %d more values would pass its limit of %d, which counts those detached since the last Flush; "+
			"attach fewer, or Flush more often", p.Type(), n, p.set.Len()+p.set.Room())
	}
	p.set.Grow(n)
	p.fitOwnerPlaces()
	w.touchPool(p)
}

// addSidecar gives id, which has none, a zero value in p.
func (w *World) addSidecar(p *Pool, id ids.ID) mem.Addr {
	if p.set.Full() {
		w.GrowPool(p, 1)
	}
	p.noteOwner(p.set.Len(), &w.slots.All[id.Index()])
	return p.set.Push(id)
}

// killSidecar marks the value that id has in p dead, which hides it from loops. It returns the value's row, or -1 if
// there is none. The caller must also call Forget on the set, now or later.
func (w *World) killSidecar(p *Pool, id ids.ID) int {
	row := p.set.Row(id)
	if row >= 0 {
		p.set.Kill(row)
		w.touchPool(p)
		w.endRuns()
	}
	return row
}

// Attach returns the value of id in p, for the caller to fill, or nil if id is dead. It adds a zero value unless the
// entity had a value already. If hooksDue is true, the caller must call RunAttached once it has filled the value.
func (w *World) Attach(p *Pool, id ids.ID) (value mem.Addr, had, hooksDue bool) {
	w.guard("sidecar.Attach", p.set.Plan(), id)
	slot := w.slots.Find(id)
	if slot == nil {
		return nil, false, false
	}
	t := w.tables[slot.Table()]
	if !p.Fits(t) {
		refuseAttach("sidecar.Attach", p, id, t)
	}
	row := p.set.Row(id)
	switch {
	case row >= 0:
		value = p.set.At(row)
	case p.set.CanPushFirst(id):
		p.noteOwner(p.set.Len(), slot)
		value = p.set.PushFirst(id)
	default:
		value = w.addSidecar(p, id)
	}
	*w.field(p, slot) = value
	w.revision++
	if len(w.disabled) > 0 {
		w.noteAttached(p, id)
	}
	return value, row >= 0, t.hooked(Added) || row >= 0 && t.hooked(Removed)
}

func refuseAttach(op string, p *Pool, id ids.ID, t *Table) {
	Panicf("%s[%v](%v): %v %s", op, p.Type(), id, t.Type(), whyNoSidecar(t.Plan(), p.Type()))
}

func whyNoSidecar(entity *plan.Type, typ reflect.Type) string {
	for _, f := range entity.All {
		if f.Storage == plan.Column && f.Type.Go == typ {
			return "has that type in its column " + f.Path + ", which is always there; assign through the pointer, or tag the field `entity:\"sidecar\"` instead"
		}
		switch f.Declared.Go {
		case typ:
			return "holds that type by value, in its field " + f.Path + "; assign to the field, or make it a pointer tagged `entity:\"sidecar\"`"
		case reflect.PointerTo(typ):
			return "has no sidecar of that type, as its field " + f.Path + " is a plain pointer; tag the field `entity:\"sidecar\"`"
		}
	}
	name, written := cmp.Or(plan.BareName(typ), "Value"), typ.String()
	if typ.PkgPath() == entity.Go.PkgPath() {
		written = cmp.Or(typ.Name(), written)
	}
	return fmt.Sprintf("has no %s sidecar; add the field: %s *%s `entity:\"sidecar\"`", cmp.Or(typ.Name(), written), name, written)
}

// Detach removes the value of id from p, and reports whether there was one.
func (w *World) Detach(p *Pool, id ids.ID) bool {
	w.guard("sidecar.Detach", p.set.Plan(), id)
	slot := w.slots.Find(id)
	if slot == nil {
		return false
	}
	row := w.killSidecar(p, id)
	if row < 0 {
		return false
	}
	p.set.Forget(id)
	*w.field(p, slot) = nil
	if w.tables[slot.Table()].hooked(Removed) {
		w.runDetached(id, p, p.set.At(row))
	}
	return true
}

// SetSidecar attaches a shallow copy of v to an entity. If v is Absent, it detaches the sidecar of that type instead.
// Either way it runs the hooks. It ignores an entity that is dead, or has no field for such a sidecar.
func (w *World) SetSidecar(id ids.ID, v plan.Value) {
	p := w.Pool(v.Type.Go)
	if t, _ := w.Find(id); v.Absent() || !p.Fits(t) {
		w.Detach(p, id)
		return
	}
	at, had, hooksDue := w.Attach(p, id)
	var old plan.Value
	if had && hooksDue {
		old = v.Type.At(at).Copy()
	}
	v.Type.At(at).Assign(v)
	if hooksDue {
		w.RunAttached(id, p, old.Addr())
	}
}
