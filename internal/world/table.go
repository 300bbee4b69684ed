package world

import (
	"math"
	"reflect"
	"slices"

	"github.com/entities/entities/fragment"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/rows"
)

// inactive is the number of a table that is known but has never held an entity. No slot has it.
const inactive = math.MaxUint32

// A Table holds the entities of one type.
type Table struct {
	list   rows.List
	number uint32
	key    uint64 // the number, as it is in the Key of a slot that is not Far

	near     int      // rows from this one on are ids.Far
	indirect bool     // it has sidecars or columns
	deep     bool     // a spawn has more to copy than assignment does
	spare    mem.Addr // see Lend
	base     uintptr  // the offset of store.Entity
	sidecars []Place
	bases    []base // the entity type itself comes first
	layout   *fragment.Layout

	references     []uintptr // the offsets of its IDs, but for its own
	onlyReferences bool      // it has no others, which would have to be searched for

	hooks        [2]hookList // by Event
	hookConflict error

	indexed  mem.Addr // the first block when the indexes were last brought up to date
	dirty    bool
	incoming *rows.View // during Replace
	stamp    uint64     // the time of the last mark, or 0 if there is none
	marks    []mark
}

// A base is an entity's own type, or an embedded one on the way to store.Entity.
type base struct {
	key    mem.Key
	offset uintptr
}

// A Place says where an entity type has a fragment, or any other term.
type Place struct {
	Lane   int     // of the table's rows
	Offset uintptr // in the lane's cell; of a sidecar, that of its field
	Stride uintptr // from one row's cell to the next
	Pool   *Pool   // if the field is a sidecar
	Origin Origin
	Itab   mem.Addr // of an interface term: the first word of its value
}

// Header has the layout of store.Entity.
type Header struct {
	ID    ids.ID
	Flags uint32
	Alive bool
}

// Rows returns the entities.
func (t *Table) Rows() *rows.View { return &t.list.View }

// Plan returns the plan of the entity type.
func (t *Table) Plan() *plan.Type { return t.list.Plan() }

// Type returns the entity type.
func (t *Table) Type() reflect.Type { return t.Plan().Go }

// Layout returns the layout of the entity type.
func (t *Table) Layout() *fragment.Layout { return t.layout }

// Number returns the number that the table was given at its first spawn, from 1 on.
func (t *Table) Number() int { return int(t.number) }

// Key returns the key of the entity type.
func (t *Table) Key() mem.Key { return t.bases[0].key }

// Header returns the base of the entity at the given address.
func (t *Table) Header(entity mem.Addr) *Header { return mem.Field[Header](entity, t.base) }

// FlagsPlace returns where the entities have their Flags.
func (t *Table) FlagsPlace() Place {
	const afterID = 8
	return Place{Origin: InRow, Offset: t.base + afterID, Stride: t.list.Size()}
}

// Box returns the entity in a row as a pointer to its own type.
func (t *Table) Box(row int) any { return t.Key().Box(t.list.At(row)) }

// slotOf returns what the slot of a row's owner must hold.
func (t *Table) slotOf(owner ids.ID, row int) ids.Slot {
	slot := ids.Slot{Generation: owner.Generation(), Place: t.number, Row: uint32(row), Offset: uint32(row) * uint32(t.list.Size())}
	if row >= t.near {
		slot.Place |= ids.Far // and its Offset means nothing
	}
	return slot
}

// pointer returns the sidecar field of the entity at the given address.
func (p Place) pointer(entity mem.Addr) *mem.Addr { return mem.Field[mem.Addr](entity, p.Offset) }

// Value returns what one of the type's Members holds in a row. It is Absent for a sidecar that is not attached.
func (t *Table) Value(row int, f *plan.Field) plan.Value {
	place := t.PlaceOf(f)
	return f.Type.At(t.At(&place, row))
}

// PlaceOf returns the place of one of the type's fields.
func (t *Table) PlaceOf(f *plan.Field) Place {
	s := t.Plan()
	switch {
	case f.Storage == plan.Sidecar:
		return t.Sidecar(f.Offset)
	case f.Storage == plan.Column:
		lane := 1 + slices.IndexFunc(s.Columns, func(column plan.Field) bool { return column.Offset == f.Offset })
		return Place{Origin: InRow, Lane: lane, Stride: f.Type.Size}
	case f.Lane > 0:
		return Place{Origin: InRow, Lane: f.Lane, Offset: f.Offset, Stride: s.Columns[f.Lane-1].Type.Size}
	}
	return Place{Origin: InRow, Offset: f.Offset, Stride: s.Size}
}

// Standalone returns a copy of the entity in a row, with copies of its columns and sidecars, as the store has them.
func (t *Table) Standalone(row int) mem.Addr {
	value := mem.Copy(t.Type(), t.list.At(row))
	for _, f := range slices.Concat(t.Plan().Columns, t.Plan().Sidecars) {
		place, field := t.PlaceOf(&f), mem.Field[mem.Addr](value, f.Offset)
		*field = t.At(&place, row)
		if *field != nil {
			*field = mem.Copy(f.Type.Go, *field)
		}
	}
	return value
}

// touch notes that the next Flush has work to do in t.
func (w *World) touch(t *Table) {
	if !t.dirty {
		t.dirty = true
		w.dirtyTables = append(w.dirtyTables, t)
	}
}

// Sidecar returns the place of the sidecar field at the given offset, which must be one.
func (t *Table) Sidecar(offset uintptr) Place {
	return t.sidecars[slices.IndexFunc(t.sidecars, func(p Place) bool { return p.Offset == offset })]
}

// HeaderOf returns the base of an entity, in a world or outside any.
func HeaderOf(entity plan.Value) *Header {
	return mem.Field[Header](entity.Addr(), entity.Type.BaseOffset)
}
