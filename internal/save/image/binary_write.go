package image

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/save/codec"
	"github.com/entities/entities/internal/save/schema"
	"github.com/entities/entities/internal/shape"
	"github.com/entities/entities/internal/world"
)

// Binary returns the binary save of w, in the memory of spare if that is enough.
func Binary(w *world.World, spare []byte) []byte {
	o, values := outlineOf(w, schema.Save), new(codec.Encoder)
	defer o.release()
	frame := appendBody(append(spare[:0], make([]byte, codec.HeaderSize)...), values, &outline{}, o)
	return codec.Seal(frame, values.Version(), codec.Save)
}

// Diff returns the frame that turns from into to. If from is nil, it is a full diff.
func Diff(from, to *world.Contents) []byte {
	base, values, frame := &outline{}, new(codec.Encoder), append(make([]byte, codec.HeaderSize), 0)
	if from != nil {
		base = newOutline(from, schema.Sync)
		defer base.release()
		frame = binary.LittleEndian.AppendUint64(append(frame[:codec.HeaderSize], 1), base.digest(values))
	}
	o := newOutline(to, schema.Sync)
	defer o.release()
	frame = appendBody(frame, values, base, o)
	return codec.Seal(frame, values.Version(), codec.Diff)
}

// Hash returns a hash of the binary save of w.
func Hash(w *world.World) uint64 {
	o := outlineOf(w, schema.Save)
	defer o.release()
	return o.digest(new(codec.Encoder))
}

// HashOf is Hash for the contents of a world.
func HashOf(contents *world.Contents) uint64 {
	o := newOutline(contents, schema.Save)
	defer o.release()
	o.refuseNamesakes()
	return o.digest(new(codec.Encoder))
}

// appendBody appends what turns from into to. A save is that for an empty from.
func appendBody(b []byte, values *codec.Encoder, from, to *outline) []byte {
	size := 3 * min(to.slots, 1<<16+to.slots-len(to.free))
	for _, t := range to.tables {
		size += len(t.Owners()) * t.MinSize
	}
	if from.slots == 0 {
		b = slices.Grow(b, size+size/8+1024)
	}
	e, start := encoder{out: b, values: values, base: &to.positions}, len(b)
	values.Concretes = nil // those of a base's hash
	e.free(from, to)
	e.list(from.retired, to.retired)

	// The place of each type among the base's tables and among its pools, counted from 1.
	tables, orders := map[*schema.Entity]int{}, map[*shape.Shape]int{}
	for i, t := range from.tables {
		tables[t.Entity] = i + 1
	}
	for i, o := range from.orders {
		orders[o.typ] = i + 1
	}

	e.count(len(to.tables))
	for i := range to.tables {
		t := &to.tables[i]
		values.NeedsVersion2 = values.NeedsVersion2 || t.Owns
		e.count(tables[t.Entity])
		if base := tables[t.Entity] - 1; base < 0 {
			e.newTable(t)
		} else {
			e.changedTable(&from.tables[base], t)
		}
	}

	e.count(len(to.orders))
	for _, o := range to.orders {
		e.count(orders[o.typ])
		e.out = codec.AppendBytes(e.out, o.field)
		if base := orders[o.typ] - 1; base < 0 {
			e.list(nil, o.owners)
		} else {
			e.list(from.orders[base].owners, o.owners)
		}
	}
	e.changedFamilies(from, to)
	return slices.Insert(e.out, start, preface(values, to)...)
}

type encoder struct {
	out    []byte
	values *codec.Encoder
	base   *ids.Positions
}

func (e *encoder) count(n int) { e.out = codec.AppendCount(e.out, n) }

func (e *encoder) list(from, to []ids.ID) {
	e.base.Index(from)
	e.out = codec.AppendIDs(e.out, to, e.base)
}

func (e *encoder) newTable(t *outlinedTable) {
	e.out = codec.AppendBytes(codec.AppendBytes(e.out, t.Name), codec.AppendSchema(nil, t.Type))
	e.list(nil, t.Owners())
	out := e.out
	t.eachRow(func(row int) {
		for i := range t.Fields {
			out = t.appendField(out, e.values, row, i)
		}
	})
	e.out = out
}

// changedTable writes, for each row that differs, the gap to it, a mask of its fields that differ, and those.
func (e *encoder) changedTable(from, to *outlinedTable) {
	e.list(from.Owners(), to.Owners())
	var fields, old []byte
	mask, last := make([]byte, maskSize(to.Entity)), -1
	to.eachRow(func(row int) {
		before := e.base.Of(to.Owners()[row])
		fields = fields[:0]
		clear(mask)
		for i := range to.Fields {
			start := len(fields)
			if fields, old = to.appendField(fields, e.values, row, i), old[:0]; before >= 0 {
				old = from.appendField(old, e.values, before, i)
			}
			if bytes.Equal(old, fields[start:]) {
				fields = fields[:start]
			} else {
				mask[i/8] |= 1 << (i % 8)
			}
		}
		if len(fields) > 0 {
			e.count(row - last)
			e.out, last = append(append(e.out, mask...), fields...), row
		}
	})
	e.count(0)
}

func maskSize(e *schema.Entity) int { return (len(e.Fields) + 7) / 8 }

func (e *encoder) changedFamilies(from, to *outline) {
	var changed []family
	for _, f := range from.families {
		if to.childrenOf(f.parent) == nil {
			changed = append(changed, family{parent: f.parent})
		}
	}
	for _, f := range to.families {
		if !slices.Equal(from.childrenOf(f.parent), f.children) {
			changed = append(changed, f)
		}
	}
	e.count(len(changed))
	for _, f := range changed {
		e.out = codec.AppendID(e.out, f.parent)
		e.list(from.childrenOf(f.parent), f.children)
	}
}
