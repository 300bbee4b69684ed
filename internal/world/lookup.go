package world

import (
	"math"
	"reflect"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/plan"
)

// Alive reports whether id names an entity that has not been despawned.
func (w *World) Alive(id ids.ID) bool { return w.slots.Find(id) != nil }

// Find returns the table and row of a live entity, or nil.
func (w *World) Find(id ids.ID) (*Table, int) {
	if slot := w.slots.Find(id); slot != nil {
		return w.tables[slot.Table()], int(slot.Row)
	}
	return nil, 0
}

// Places is Find for a list of IDs. It writes the table number and the row of each entity to tables and rows. A dead
// entity gets the table number 0. The processor overlaps the loads for different entities, which makes this faster than
// finding each entity when it is needed.
func (w *World) Places(list []ids.ID, tables, rows []uint32) {
	slots := w.slots.All
	tables, rows = tables[:len(list)], rows[:len(list)]
	for k, id := range list {
		tables[k] = 0
		if i := uint(id.Index()); i < uint(len(slots)) && slots[i].Generation == id.Generation() {
			tables[k], rows[k] = slots[i].Table(), slots[i].Row
		}
	}
}

// Get returns the entity of t that id names, or nil.
func (w *World) Get(t *Table, id ids.ID) mem.Addr {
	return mem.Inline(func() mem.Addr { // inlined, as a call would add half to the time of a lookup
		if i := uint(id.Index()); i < uint(len(w.slots.All)) {
			slot, key := &w.slots.All[i], uint64(id.Generation())|t.key
			if slot.Key() == key {
				return mem.Add(t.list.First().Addr, uintptr(slot.Offset))
			}
			if slot.Key() == key|ids.Far<<32 {
				return t.list.At(int(slot.Row))
			}
		}
		return nil
	})
}

// A Head says where the first block of a table is. The world keeps the heads of all tables in one slice, which saves a
// lookup the load of the Table.
type Head struct {
	Key   mem.Key // of the entity type
	First mem.Addr
	Size  uintptr // of an entity
	_     uintptr // makes the size a power of two, which is quicker to index by
}

// Heads returns the heads, indexed by table number. The caller must not change them.
func (w *World) Heads() []Head { return w.heads }

// GetAs returns the entity that id names, as the type with the given key. That may be the entity's own type or one of
// its bases. It returns nil if the entity is dead, or is not of that type.
func (w *World) GetAs(key mem.Key, id ids.ID) mem.Addr {
	return mem.Inline(func() mem.Addr { // as in Get
		if slots, i := w.slots.All, uint(id.Index()); i < uint(len(slots)) && slots[i].Generation == id.Generation() {
			// Both unusual cases fail this test: the Place of a Far row is past the end of heads, and the Place of a
			// dead slot is 0, whose head has no key.
			if place := uint(slots[i].Place); place < uint(len(w.heads)) && w.heads[place].Key == key {
				return mem.Add(w.heads[place].First, uintptr(slots[i].Offset))
			}
		}
		return w.findBase(key, id)
	})
}

func (w *World) findBase(key mem.Key, id ids.ID) mem.Addr {
	if t, row := w.Find(id); t != nil {
		for _, base := range t.bases {
			if base.key == key {
				return mem.Add(t.list.At(row), base.offset)
			}
		}
	}
	return nil
}

// An Index finds one fragment in entities of any type. Its lists are indexed by table number, and cover every active
// table.
type Index struct {
	w     *World
	first []firstRow
	// inline is a faster form of first, for the tables that have the fragment in the entity struct itself. A lookup
	// adds Slot.Offset instead of multiplying by a stride, and an array has no length to load. The gain is measurable
	// (benchmark RandomAccess).
	inline  [64]mem.Addr
	entries []indexEntry
}

// A firstRow has the address of the fragment in a table's first row, and the distance from row to row. It is zero
// unless every row of the table has the fragment, inline or in a column.
type firstRow struct {
	at     mem.Addr
	stride uintptr
}

type indexEntry struct {
	Place
	ambiguity error
}

// Index returns the index of the fragment type with the given key. It panics if that type cannot be a fragment. A
// reader may call it.
func (w *World) Index(op string, key mem.Key) *Index {
	if x := w.indexOf.Get(key); x != nil {
		return x
	}
	return w.indexOf.Ensure(key, func() *Index {
		MustBeFragment(op, key.Type())
		return w.newIndex(key.Type())
	})
}

// newIndex returns an index that the world keeps up to date from now on.
func (w *World) newIndex(fragment reflect.Type) *Index {
	x := &Index{w: w}
	w.Watch(func(t *Table) {
		x.first, x.entries = mem.Lengthen(x.first, t.Number()+1), mem.Lengthen(x.entries, t.Number()+1)
		e := &x.entries[t.number]
		e.Place, e.ambiguity = t.Find(fragment)
		x.follow(t)
	})
	w.mu.Lock()
	defer w.mu.Unlock()
	w.indexes = append(w.indexes, x)
	return x
}

func (x *Index) follow(t *Table) {
	var first firstRow
	e := &x.entries[t.number]
	if e.Origin == InRow && e.ambiguity == nil && t.list.First().Cap > 0 {
		first = firstRow{mem.Add(*t.list.FirstIn(e.Lane), e.Offset), e.Stride}
	}
	x.first[t.number] = first
	if t.Number() < len(x.inline) && e.Lane == 0 {
		x.inline[t.number] = first.at
	}
}

// noteFirstBlock updates t.near, the head of t and the indexes. It must be called after anything that may replace the
// first block of t, and before the slots of its rows are rewritten.
func (w *World) noteFirstBlock(t *Table) {
	first := t.list.First()
	t.near = int(min(uint64(first.Cap), math.MaxUint32/uint64(t.list.Size())))
	if t.indexed != first.Addr && t.number != inactive {
		w.heads[t.number].First = first.Addr
		for _, x := range w.indexes {
			x.follow(t)
		}
	}
	t.indexed = first.Addr
}

// Get returns the fragment of an entity, or nil if it is dead or has none.
func (x *Index) Get(id ids.ID) mem.Addr {
	return mem.Inline(func() mem.Addr { // as in World.Get
		if slots, i := x.w.slots.All, uint(id.Index()); i < uint(len(slots)) && slots[i].Generation == id.Generation() {
			// Both unusual cases fail these tests: the Place of a Far row is past the end of both lists, and the Place
			// of a dead slot is 0, where the lists have nil.
			slot := &slots[i]
			place := uint(slot.Place)
			if place < uint(len(x.inline)) && x.inline[place] != nil {
				return mem.Add(x.inline[place], uintptr(slot.Offset))
			}
			if place < uint(len(x.first)) && x.first[place].at != nil {
				return mem.Add(x.first[place].at, uintptr(slot.Row)*x.first[place].stride)
			}
		}
		return x.findElsewhere(id)
	})
}

// Fragment is Index.Get for the fragment with a key.
func (w *World) Fragment(key mem.Key, id ids.ID) mem.Addr {
	return inlineOuter(func() mem.Addr {
		if x := w.indexOf.Get(key); x != nil {
			return x.Get(id)
		}
		return w.findFragment(key, id)
	})
}

func (w *World) findFragment(key mem.Key, id ids.ID) mem.Addr {
	return w.Index("reflectq.Get", key).Get(id)
}

// inlineOuter is a second mem.Inline, for a body that itself uses mem.Inline. The compiler would take nested calls of
// mem.Inline for recursion, and not inline them.
func inlineOuter(f func() mem.Addr) mem.Addr { return f() }

func (x *Index) findElsewhere(id ids.ID) mem.Addr {
	t, row := x.w.Find(id)
	if t == nil {
		return nil
	}
	e := &x.entries[t.number]
	if e.ambiguity != nil {
		Panicf("reflectq.Get(%v): %w", id, e.ambiguity)
	}
	return t.At(&e.Place, row)
}

// InSlot returns the live entity in a slot, with its table and row, or a nil table. Unlike rows, slots stay as they are
// through a Flush.
func (w *World) InSlot(index int) (ids.ID, *Table, int) {
	if index >= len(w.slots.All) || w.slots.All[index].Place == 0 {
		return ids.ID{}, nil, 0
	}
	slot := &w.slots.All[index]
	return ids.New(uint32(index), slot.Generation), w.tables[slot.Table()], int(slot.Row)
}

// Slots returns the number of slots, whether or not they are in use.
func (w *World) Slots() int { return len(w.slots.All) }

// AllSlots returns the slots. The caller must not change them, and the slice is valid only until the next spawn.
func (w *World) AllSlots() []ids.Slot { return w.slots.All }

// Value returns the entity that id names. The result is Absent if the entity is dead.
func (w *World) Value(id ids.ID) plan.Value {
	t, row := w.Find(id)
	if t == nil {
		return plan.Value{}
	}
	return t.list.Value(row)
}

// Len returns the number of live entities.
func (w *World) Len() (n int) {
	for _, t := range w.Tables() {
		n += t.list.Live()
	}
	return n
}
