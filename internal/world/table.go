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

// inactive is the number of a table that is known but has never held an entity. Once a table has held an entity it is
// active, and has a real number. No slot refers to an inactive table.
const inactive = math.MaxUint32

// A Table holds the entities of one type.
type Table struct {
	list   rows.List
	number uint32
	key    uint64 // number<<32, as it appears in the Key of a slot that is not Far

	near     int      // the rows from near on are ids.Far
	indirect bool     // the type has sidecars or columns
	deep     bool     // a spawn needs a deep copy of its template
	spare    mem.Addr // see Lend
	base     uintptr  // the offset of store.Entity
	sidecars []Place
	bases    []base // the entity type itself comes first
	layout   *fragment.Layout

	references     []uintptr // the offsets of the IDs in an entity, except its own ID
	onlyReferences bool      // references lists every ID, so no walk is needed to find others

	hooks        [2]hookList // by Event
	hookConflict error

	indexed  mem.Addr // the first block when the indexes were last brought up to date
	dirty    bool
	incoming *rows.View // during Replace, the rows to copy in
	stamp    uint64     // the time of the last mark, or 0 if there is none
	marks    []mark
}

// A base is a type that an entity can be viewed as: its own type, or an embedded type that is or holds store.Entity.
type base struct {
	key    mem.Key
	offset uintptr
}

// A Place says where an entity type has a fragment, or any other term.
type Place struct {
	Lane   int     // which lane of the table's rows; see rows.View
	Offset uintptr // within the lane's cell; for a sidecar, the offset of its pointer field
	Stride uintptr // from one row's cell to the next
	Pool   *Pool   // if the field is a sidecar
	Origin Origin
	Itab   mem.Addr // for an interface term: the first word of the interface value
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

// Number returns the number that the table was given at its first spawn. Numbers begin at 1.
func (t *Table) Number() int { return int(t.number) }

// Key returns the key of the entity type.
func (t *Table) Key() mem.Key { return t.bases[0].key }

// Header returns the store.Entity within the entity at the given address.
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

// Standalone returns a shallow copy of the entity in a row, whose column and sidecar fields point at copies of their
// values. It takes those values from the table and the pools, whatever the entity's own fields point at.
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

// Sidecar returns the place of the sidecar field at the given offset. There must be such a field.
func (t *Table) Sidecar(offset uintptr) Place {
	return t.sidecars[slices.IndexFunc(t.sidecars, func(p Place) bool { return p.Offset == offset })]
}

// HeaderOf returns the store.Entity within an entity, which need not be in a world.
func HeaderOf(entity plan.Value) *Header {
	return mem.Field[Header](entity.Addr(), entity.Type.BaseOffset)
}
