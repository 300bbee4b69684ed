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

// Places is Find for a list. It writes the table number and the row of each entity, with the number 0 for a dead one.
// The loads for different entities overlap, which makes that faster than finding each when it is needed.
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
	return mem.Inline(func() mem.Addr { // a lookup that is called takes half as long again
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

// A Head says where the first block of a table is. Lookups keep these side by side, which spares them a load.
type Head struct {
	Key   mem.Key // of the entity type
	First mem.Addr
	Size  uintptr // of an entity
	_     uintptr // makes the size a power of two, which is quicker to index by
}

// Heads returns them by table number, to be read only.
func (w *World) Heads() []Head { return w.heads }

// GetAs returns the entity that id names as the type with the given key, which may be one that it embeds, or nil.
func (w *World) GetAs(key mem.Key, id ids.ID) mem.Addr {
	return mem.Inline(func() mem.Addr { // as in Get
		if slots, i := w.slots.All, uint(id.Index()); i < uint(len(slots)) && slots[i].Generation == id.Generation() {
			// The Place of a Far row is past the end of heads, and that of a dead slot has no key there.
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

// An Index finds one fragment in entities of any type. Its lists are by table number, and cover every active table.
type Index struct {
	w     *World
	first []firstRow
	// inline is first for the tables that have the fragment in the entity itself. It needs
	// no multiplication, and as an array no length, which shows in a lookup (benchmark RandomAccess).
	inline  [64]mem.Addr
	entries []indexEntry
}

// A firstRow has the fragment in a table's first row, if the table has it in every row.
type firstRow struct {
	at     mem.Addr
	stride uintptr
}

type indexEntry struct {
	Place
	ambiguity error
}

// Index returns the index of the fragment with a key, or panics in the name of op. A reader may call it.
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

// noteFirstBlock must follow whatever may replace the first block of t, and come before its rows are recorded anew.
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
			// The Place of a Far row is past the end of both lists, and that of a dead slot has nil there.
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

// inlineOuter is mem.Inline for code that uses that in turn, which the compiler would take for recursion.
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

// Slots returns how many there are.
func (w *World) Slots() int { return len(w.slots.All) }

// AllSlots returns them, to be read only until the next spawn.
func (w *World) AllSlots() []ids.Slot { return w.slots.All }

// Value returns an entity, which is Absent if that is dead.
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
