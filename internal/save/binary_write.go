package save

import (
	"bytes"
	"slices"

	"github.com/entities/entities/internal/codec"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/world"
)

// A Source is what a save is made of: a world, or else the contents of one.
type Source struct {
	World    *world.World
	Contents *world.Contents
}

func (s Source) outline() *outline {
	if s.World != nil {
		return outlineWorld(s.World)
	}
	return outlineContents(s.Contents, plan.Saved)
}

// Binary returns a binary save, in the memory of spare if that is enough.
func Binary(of Source, spare []byte) []byte {
	o := of.outline()
	defer o.release()
	writer := newBinaryWriter(&outline{}, o)
	writer.values.Enums = codec.Enums{}
	return Seal(writer.appendWorld(newFrame(spare)), SaveContent)
}

// A binaryWriter writes what turns one outline into another. A save is that for an empty base.
type binaryWriter struct {
	out      []byte
	values   *codec.Encoder
	base, to *outline
}

func newBinaryWriter(base, to *outline) *binaryWriter {
	return &binaryWriter{values: newEncoder(to.version, to.scope), base: base, to: to}
}

func (w *binaryWriter) appendWorld(b []byte) []byte {
	w.out = b
	if w.base.slots == 0 {
		w.out = slices.Grow(b, w.to.likelySize())
	}
	w.free()
	w.list(w.base.retired, w.to.retired)
	w.tables()
	w.orders()
	w.families()
	if len(w.to.disabled) > 0 {
		w.list(w.base.disabled, w.to.disabled)
	}
	return slices.Insert(w.out, len(b), w.preface()...) // which tells of what the values were found to hold
}

// likelySize returns about the bytes of a save. To grow by degrees would take as long as to fill them.
func (o *outline) likelySize() int {
	const perID, manyFree = 3, 1 << 16
	size := perID * (o.slots - max(0, len(o.free)-manyFree))
	for _, t := range o.tables {
		size += t.Len() * codec.MinSize(t.Plan(), o.scope)
	}
	return size + size/8 + 1024
}

func (w *binaryWriter) count(n int) { w.out = codec.AppendCount(w.out, n) }

// list leaves the base's list in to.positions.
func (w *binaryWriter) list(base, list []ids.ID) {
	w.to.positions.Index(base)
	w.out = appendIDs(w.out, list, &w.to.positions)
}

// free writes the free slots. Those of a compacted world are a list or ranges, whichever is shorter.
func (w *binaryWriter) free() {
	if !w.to.compacted {
		w.list(w.base.free, w.to.free)
		return
	}
	ranges := codec.AppendBool(nil, true)
	for first, n := range ids.Ranges(w.to.free) {
		ranges = codec.AppendCount(ranges, n)
		ranges = codec.AppendID(ranges, first)
	}
	ranges = codec.AppendCount(ranges, 0)

	start := len(w.out)
	w.out = codec.AppendBool(w.out, false)
	w.list(w.base.free, w.to.free)
	if len(ranges) < len(w.out)-start {
		w.out = append(w.out[:start], ranges...)
	}
}

func (w *binaryWriter) tables() {
	numbers := map[*plan.Type]int{} // the place among the base's tables, counted from 1
	for i, t := range w.base.tables {
		numbers[t.Plan()] = i + 1
	}
	w.count(len(w.to.tables))
	for i := range w.to.tables {
		t := &w.to.tables[i]
		number := numbers[t.Plan()]
		w.count(number)
		if number == 0 {
			w.newTable(t)
		} else {
			w.changedTable(&w.base.tables[number-1], t)
		}
	}
}

func (w *binaryWriter) newTable(t *table) {
	w.out = codec.AppendBytes(w.out, t.name)
	w.out = codec.AppendBytes(w.out, w.values.EntitySchema(t.Plan()).Append(nil))
	w.list(nil, t.Owners())
	t.eachRow(func(row int) { w.out = t.appendRow(w.out, w.values, row) })
}

func (t *table) appendRow(b []byte, values *codec.Encoder, row int) []byte {
	entity := t.Value(row)
	for i, f := range t.fields {
		if f.Plain {
			b = values.Value(b, entity.Field(f))
		} else {
			b = values.Field(b, f, t.field(row, i))
		}
	}
	return b
}

// changedTable writes, for each row that differs, the gap to it, a mask of its fields that differ, and those.
func (w *binaryWriter) changedTable(base, t *table) {
	w.list(base.Owners(), t.Owners())
	var changed, old []byte
	mask := newMask(len(t.fields))
	lastRow := -1
	t.eachRow(func(row int) {
		baseRow := w.to.positions.Of(t.Owners()[row])
		changed = changed[:0]
		clear(mask)
		for i, f := range t.fields {
			old = old[:0]
			if baseRow >= 0 && !w.isRenewed(t.Owners()[row]) {
				old = w.values.Field(old, f, base.field(baseRow, i))
			}
			start := len(changed)
			changed = w.values.Field(changed, f, t.field(row, i))
			if bytes.Equal(old, changed[start:]) {
				changed = changed[:start]
			} else {
				mask.set(i)
			}
		}
		if len(changed) > 0 {
			w.count(row - lastRow)
			w.out = append(w.out, mask...)
			w.out = append(w.out, changed...)
			lastRow = row
		}
	})
	w.count(0)
}

// A fieldMask has a bit for each field of an entity.
type fieldMask []byte

func maskSize(fields int) int      { return (fields + 7) / 8 }
func newMask(fields int) fieldMask { return make(fieldMask, maskSize(fields)) }

func (m fieldMask) set(i int)      { m[i/8] |= 1 << (i % 8) }
func (m fieldMask) has(i int) bool { return m[i/8]&(1<<(i%8)) != 0 }

func (w *binaryWriter) orders() {
	numbers := map[*plan.Type]int{} // the place among the base's pools, counted from 1
	for i, order := range w.base.orders {
		numbers[order.typ] = i + 1
	}
	w.count(len(w.to.orders))
	for _, order := range w.to.orders {
		var base []ids.ID
		if number := numbers[order.typ]; number > 0 {
			base = w.base.orders[number-1].owners
		}
		w.count(numbers[order.typ])
		w.out = codec.AppendBytes(w.out, order.field)
		w.list(base, order.owners)
	}
}

// families writes the families that differ from the base's.
func (w *binaryWriter) families() {
	var changed []family
	for _, f := range w.base.families {
		if w.to.childrenOf(f.parent) == nil {
			changed = append(changed, family{parent: f.parent})
		}
	}
	for _, f := range w.to.families {
		if !slices.Equal(w.base.childrenOf(f.parent), f.children) {
			changed = append(changed, f)
		}
	}
	w.count(len(changed))
	for _, f := range changed {
		w.out = codec.AppendID(w.out, f.parent)
		w.list(w.base.childrenOf(f.parent), f.children)
	}
}
