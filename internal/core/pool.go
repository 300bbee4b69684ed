package core

import (
	"reflect"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/sparse"
)

// A Pool holds the sidecars of one type, for all entity types. The owner of each
// live row is alive, and its sidecar field points at that row.
type Pool struct {
	sparse.Set
	Type reflect.Type

	fields []uintptr // by table Number: the sidecar field's offset plus one, or 0 for none
	dirty  bool
}

// Fits reports whether the table with the given Number has a field for this sidecar.
func (p *Pool) Fits(table uint32) bool {
	return uint(table) < uint(len(p.fields)) && p.fields[table] != 0
}

// Field returns the field of a live entity that points into p. The pool must Fit the entity.
func (w *World) Field(p *Pool, slot *ids.Slot) *mem.Addr {
	if slot.Place&ids.Far == 0 {
		return mem.Field[mem.Addr](w.Tables[slot.Place].Head.Addr, uintptr(slot.Offset)+p.fields[slot.Place]-1)
	}
	return mem.Field[mem.Addr](w.Tables[slot.Table()].At(int(slot.Row)), p.fields[slot.Table()]-1)
}

// TouchPool notes that the next Flush has work to do in p.
func (w *World) TouchPool(p *Pool) {
	if !p.dirty {
		p.dirty = true
		w.DirtyPools = append(w.DirtyPools, p)
	}
}

// GrowPool makes space in p for n more values.
func (w *World) GrowPool(p *Pool, n int) {
	if n > p.Room() {
		Panicf("sidecar pool of %v: %d more values would pass its limit of %d, which counts those detached since the last Flush; "+
			"attach fewer, or Flush more often", p.Type, n, len(p.Owners)+p.Room())
	}
	p.Grow(n)
	w.TouchPool(p)
}

// AddSidecar gives id, which has none, a zero value in p.
func (w *World) AddSidecar(p *Pool, id ids.ID) mem.Addr {
	if p.Full() {
		w.GrowPool(p, 1)
	}
	return p.Add(id)
}

// KillSidecar hides the value of a live entity from loops, and returns its row,
// or -1 if there is none. The caller is left to Forget the entity.
func (w *World) KillSidecar(p *Pool, id ids.ID) int {
	row := p.Row(id.Index())
	if row >= 0 {
		p.Kill(row)
		w.TouchPool(p)
		w.Epoch++
	}
	return row
}
