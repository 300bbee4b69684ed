// Package write writes saves in both formats and diffs, and hashes and compares worlds, all from their outlines.
package write

import (
	"bytes"
	"slices"

	"github.com/entities/entities/internal/codec"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/save"
	"github.com/entities/entities/internal/save/outline"
	"github.com/entities/entities/internal/world"
)

// A Source is what a save is made of: a world, or else the contents of one.
type Source struct {
	World    *world.World
	Contents *world.Contents
}

func (s Source) outline() *outline.Outline {
	if s.World != nil {
		return outlineWorld(s.World)
	}
	return outline.OfContents(s.Contents, plan.Saved)
}

func outlineWorld(w *world.World) *outline.Outline {
	return outline.OfWorld(w, plan.Saved, save.Version)
}

// Binary returns a binary save. It reuses the memory of spare if that is large enough.
func Binary(of Source, spare []byte) []byte {
	o := of.outline()
	defer o.Release()
	writer := newBinaryWriter(&outline.Outline{}, o)
	return save.Seal(writer.appendWorld(save.NewFrame(spare)), save.SaveContent)
}

// A binaryWriter writes the changes that turn the outline base into the outline to. A save is the changes from an empty
// base.
type binaryWriter struct {
	out      []byte
	values   *codec.Encoder
	base, to *outline.Outline
	written  []*plan.Type // the entity types for which out has at least one value
	compared []byte       // the buffer of differ
}

func newBinaryWriter(base, to *outline.Outline) *binaryWriter {
	values := save.NewEncoder(to.Version, to.Scope)
	values.Enums = codec.Enums{}
	return &binaryWriter{values: values, base: base, to: to}
}

func (w *binaryWriter) appendWorld(b []byte) []byte {
	w.out = b
	if w.base.Slots == 0 {
		w.out = slices.Grow(b, likelySize(w.to))
	}
	w.free()
	w.list(w.base.Retired, w.to.Retired)
	w.tables()
	w.orders()
	w.families()
	if len(w.to.Disabled) > 0 {
		w.list(w.base.Disabled, w.to.Disabled)
	}
	// The preface comes first but is made last, because it describes the concrete types and enum values that were found
	// while encoding.
	return slices.Insert(w.out, len(b), w.preface()...)
}

// likelySize estimates the size of a save in bytes. Growing the buffer step by step would take as long as filling it.
func likelySize(o *outline.Outline) int {
	const perID, manyFree = 3, 1 << 16
	size := perID * (o.Slots - max(0, len(o.Free)-manyFree))
	for _, t := range o.Tables {
		size += t.Len() * codec.MinSize(t.Plan(), o.Scope)
	}
	return size + size/8 + 1024
}

func (w *binaryWriter) count(n int) { w.out = codec.AppendCount(w.out, n) }

// list writes a list of IDs against base. It leaves base indexed in w.to.Scratch.Positions, which changedTable relies
// on.
func (w *binaryWriter) list(base, list []ids.ID) {
	w.to.Scratch.Positions.Index(base)
	w.out = save.AppendIDs(w.out, list, &w.to.Scratch.Positions)
}

// free writes the free slots. For a compacted world it writes either a list or ranges, whichever is shorter.
func (w *binaryWriter) free() {
	if !w.to.Compacted {
		w.list(w.base.Free, w.to.Free)
		return
	}
	ranges := codec.AppendBool(nil, true)
	for first, n := range ids.Ranges(w.to.Free) {
		ranges = codec.AppendCount(ranges, n)
		ranges = codec.AppendID(ranges, first)
	}
	ranges = codec.AppendCount(ranges, 0)

	start := len(w.out)
	w.out = codec.AppendBool(w.out, false)
	w.list(w.base.Free, w.to.Free)
	if len(ranges) < len(w.out)-start {
		w.out = append(w.out[:start], ranges...)
	}
}

func (w *binaryWriter) tables() {
	numbers := map[*plan.Type]int{} // 1 + the index of each type's table in the base
	for i, t := range w.base.Tables {
		numbers[t.Plan()] = i + 1
	}
	w.count(len(w.to.Tables))
	for i := range w.to.Tables {
		t := &w.to.Tables[i]
		number := numbers[t.Plan()]
		w.count(number)
		if number == 0 {
			w.newTable(t)
		} else {
			w.changedTable(&w.base.Tables[number-1], t)
		}
	}
}

func (w *binaryWriter) newTable(t *outline.Table) {
	w.out = codec.AppendBytes(w.out, t.Name)
	w.out = codec.AppendBytes(w.out, w.values.EntitySchema(t.Plan()).Append(nil))
	w.list(nil, t.Owners())
	w.written = append(w.written, t.Plan())
	t.EachRow(func(row int) { w.out = t.AppendRow(w.out, w.values, row) })
}

// changedTable writes a table that the base also has. For each row that differs it writes the distance from the
// previous such row, a mask of the fields that differ, and the values of those fields.
func (w *binaryWriter) changedTable(base, t *outline.Table) {
	w.list(base.Owners(), t.Owners())
	var changed []byte
	mask := make(save.FieldMask, save.MaskSize(len(t.Fields)))
	lastRow := -1
	t.EachRow(func(row int) {
		id := t.Owners()[row]
		baseRow := w.to.Scratch.Positions.Of(id)
		isNew := baseRow < 0 || w.isRenewed(id)
		changed = changed[:0]
		clear(mask)
		for i, f := range t.Fields {
			if isNew || w.differ(f, base.Field(baseRow, i), t.Field(row, i)) {
				changed = w.values.Field(changed, f, t.Field(row, i))
				mask.Set(i)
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
	if lastRow >= 0 {
		w.written = append(w.written, t.Plan())
	}
}

// differ reports whether two values of a field have different encodings. It does not record their enum values, because
// a diff has notes only for the values that it carries.
func (w *binaryWriter) differ(f *plan.Field, a, b plan.Value) bool {
	enums := w.values.Enums
	w.values.Enums = nil
	both := w.values.Field(w.compared[:0], f, a)
	middle := len(both)
	both = w.values.Field(both, f, b)
	w.values.Enums, w.compared = enums, both
	return !bytes.Equal(both[:middle], both[middle:])
}

func (w *binaryWriter) orders() {
	numbers := map[*plan.Type]int{} // 1 + the index of each type's pool in the base
	for i, order := range w.base.Orders {
		numbers[order.Type] = i + 1
	}
	w.count(len(w.to.Orders))
	for _, order := range w.to.Orders {
		var base []ids.ID
		if number := numbers[order.Type]; number > 0 {
			base = w.base.Orders[number-1].Owners
		}
		w.count(numbers[order.Type])
		w.out = codec.AppendBytes(w.out, order.Field)
		w.list(base, order.Owners)
	}
}

// families writes the families that differ from the base's.
func (w *binaryWriter) families() {
	var changed []outline.Family
	for _, f := range w.base.Families {
		if w.to.ChildrenOf(f.Parent) == nil {
			changed = append(changed, outline.Family{Parent: f.Parent})
		}
	}
	for _, f := range w.to.Families {
		if !slices.Equal(w.base.ChildrenOf(f.Parent), f.Children) {
			changed = append(changed, f)
		}
	}
	w.count(len(changed))
	for _, f := range changed {
		w.out = codec.AppendID(w.out, f.Parent)
		w.list(w.base.ChildrenOf(f.Parent), f.Children)
	}
}
