package core

import (
	"math"
	"reflect"
	"sync/atomic"

	"github.com/entities/entities/fragment"
	"github.com/entities/entities/internal/column"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/shape"
)

// inactive is the Number of a table that is known but has never held an entity.
// No slot has it.
const inactive = math.MaxUint32

// A Table holds the entities of one type.
type Table struct {
	column.Column
	Number   uint32
	Key      uint64  // the Number, as it is in the Key of a slot that is not Far
	Near     int     // rows from this one on are ids.Far
	Base     uintptr // the offset of store.Entity
	Sidecars []Place
	Bases    []Base
	Type     reflect.Type
	Layout   *fragment.Layout

	hooks        [2][]boundHook // by Event
	hookConflict error

	head       mem.Addr // as the followers know it
	dirty      bool
	deadBefore atomic.Int32 // no row before this one is alive; readers move it on
	stamp      uint64       // the time of the last mark, or 0 if there is none
	marks      []mark
}

// A Base is an entity's own type, or an embedded one on the way to store.Entity.
type Base struct {
	Nil    any // a nil pointer to the type: an assertion is the cheapest way to compare with it
	Offset uintptr
}

// A Place says where an entity type keeps a fragment.
type Place struct {
	Offset uintptr // of the field
	Pool   *Pool   // if the field is a sidecar
}

// Active reports whether the table has a Number.
func (t *Table) Active() bool { return t.Number != inactive }

// SlotOf returns what the slot of a row's owner must hold.
func (t *Table) SlotOf(owner ids.ID, row int) ids.Slot {
	place, offset := t.Number, uintptr(row)*t.Size
	if row >= t.Near {
		place, offset = place|ids.Far, 0
	}
	return ids.Slot{Generation: owner.Generation(), Place: place, Row: uint32(row), Offset: uint32(offset)}
}

// Record points the slot of a row's owner at the row.
func (w *World) Record(t *Table, owner ids.ID, row int) {
	w.Slots.All[owner.Index()] = t.SlotOf(owner, row)
}

// Header returns the base of the entity at the given address.
func (t *Table) Header(entity mem.Addr) *Header { return mem.Field[Header](entity, t.Base) }

// Pointer returns the sidecar field of the entity at the given address.
func (p Place) Pointer(entity mem.Addr) *mem.Addr { return mem.Field[mem.Addr](entity, p.Offset) }

// Box returns the entity at the given address as a pointer to its own type.
func (t *Table) Box(entity mem.Addr) any { return reflect.NewAt(t.Type, entity).Interface() }

// Find returns the place of a fragment, with the results of fragment.Layout.Find.
// The base and its ID are always found, whatever the tags and other fields are.
func (t *Table) Find(f reflect.Type) (place Place, found bool, err error) {
	if role := shape.Of(f).Role; role == shape.Base || role == shape.ID {
		return Place{Offset: t.Base}, true, nil // the ID is the base's first field
	}
	field, found, err := t.Layout.Find(f)
	if field.Tags.Sidecar {
		return t.SidecarAt(field.Offset), true, nil
	}
	return Place{Offset: field.Offset}, found, err
}

// SidecarAt returns the place of the sidecar field at the given offset, which must be one.
func (t *Table) SidecarAt(offset uintptr) Place {
	for _, place := range t.Sidecars {
		if place.Offset == offset {
			return place
		}
	}
	panic("entities: no sidecar field at this offset")
}

// Touch notes that the next Flush has work to do in t.
func (w *World) Touch(t *Table) {
	if !t.dirty {
		t.dirty = true
		w.DirtyTables = append(w.DirtyTables, t)
	}
}
