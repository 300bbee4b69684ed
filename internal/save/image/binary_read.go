package image

import (
	"bytes"
	"encoding/binary"
	"fmt"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/rows"
	"github.com/entities/entities/internal/save/codec"
	"github.com/entities/entities/internal/save/schema"
	"github.com/entities/entities/internal/world"
)

// A decoder reads what appendBody wrote.
type decoder struct {
	*Loader
	*codec.Reader
	from     *outline
	mode     schema.Mode
	versions map[string]int // of the types that are above 1
}

// ReadSave reads the body of a binary save.
func (l *Loader) ReadSave(body *codec.Reader) *world.Contents {
	return l.readBinary(body, &outline{}, schema.Save)
}

// ReadDiff reads the body of a diff. It returns nil if that is against other contents than the world's.
func (l *Loader) ReadDiff(body *codec.Reader) *world.Contents {
	if !body.Bool() {
		return l.readBinary(body, &outline{}, schema.Sync)
	}
	base := outlineOf(l.World, schema.Sync)
	defer base.release()
	if base.digest(&codec.Encoder{AsVersion1: body.Version == 1}) != binary.LittleEndian.Uint64(body.Take(8)) {
		return nil
	}
	return l.readBinary(body, base, schema.Sync)
}

func (l *Loader) readBinary(body *codec.Reader, from *outline, mode schema.Mode) *world.Contents {
	d := decoder{Loader: l, Reader: body, from: from, mode: mode}
	d.builder = l.newBuilder(d.from.slots + body.Left()/2) // an ID takes two bytes or more
	body.Binder = l.newBinder(nil)
	d.preface()
	d.free()
	for _, last := range d.IDs(d.from.retired, nil) {
		d.builder.Retire(last)
	}
	for range d.Count(2) {
		if base := d.Below(len(d.from.tables)+1) - 1; base < 0 {
			d.newTable()
		} else {
			d.changedTable(&d.from.tables[base])
		}
	}
	d.orders()
	d.families()
	if d.Left() > 0 {
		d.Damaged("more follows its end")
	}
	return d.builder.Finish()
}

func (d *decoder) newTable() {
	name, stored, owners := string(d.Bytes()), d.Bytes(), d.IDs(nil, nil)
	e := d.entity(name, max(1, d.versions[name]), d.mode)
	switch {
	case e == nil:
		source, root := &codec.Source{Reader: d.Reader}, codec.ParseSchema(stored)
		for _, id := range owners {
			source.Next = root
			schema.Skip(source)
			d.builder.Skip(id)
		}
	case bytes.Equal(stored, codec.AppendSchema(nil, e.Type)) && (d.Defaults == nil || !e.OmitsInside()):
		t, rewind := d.addTable(e, owners, e.MinSize), d.Rewinder()
		err := schema.Catch(func() { schema.Within(t.where, t.readWhole) })
		if err == nil || d.Conversions == nil {
			schema.Check(err)
			return
		}
		rewind() // a value that does not fit, such as a number too large, may have a migration
		t.row = 0
		schema.Within(t.where, func() { t.readOlder(codec.ParseSchema(stored)) })
	default:
		root := codec.ParseSchema(stored)
		t := d.addTable(e, owners, 1)
		schema.Within(t.where, func() { t.readOlder(root) })
	}
}

func (d *decoder) changedTable(from *outlinedTable) {
	t := d.addTable(from.Entity, d.IDs(from.Owners(), nil), 0)
	t.copyFrom(from)
	t.row = d.Below(t.rows.Len()+1) - 1
	schema.Within(t.where, t.readChanges)
}

// A tableReader fills the rows of one table, and knows where it is in case of a fault.
type tableReader struct {
	*decoder
	entity     *schema.Entity
	rows       *rows.List
	row, field int
	binder     *schema.Binder // if the rows were saved as another type
}

// addTable adds a table of zero rows, for each of which the data must still hold the given number of bytes.
func (d *decoder) addTable(e *schema.Entity, owners []ids.ID, size int) *tableReader {
	t := &tableReader{decoder: d, entity: e, rows: d.builder.Table(e)}
	if size > 0 && len(owners) > d.Left()/size || len(owners) > t.rows.Room() {
		d.Damaged("it has more entities than data for them")
	}
	t.rows.Grow(len(owners))
	for _, id := range owners {
		d.builder.Own(len(d.builder.entities), id)
		d.Defaults.Start(e.Go, t.rows.Push(id))
	}
	return t
}

func (t *tableReader) where() string {
	if t.binder != nil {
		return fmt.Sprintf("%s of %v", t.binder.Path(), t.rows.Owners()[t.row])
	}
	return fmt.Sprintf("%s.%s of %v", t.entity.Name, t.entity.Fields[t.field].Name, t.rows.Owners()[t.row])
}

// readFields reads the fields of the current row that have their bit in mask, or all if that is nil.
func (t *tableReader) readFields(mask []byte) {
	entity := t.rows.At(t.row)
	for i := range t.entity.Fields {
		if f := &t.entity.Fields[i]; mask == nil || mask[i/8]&(1<<(i%8)) != 0 {
			t.field = i
			t.Value(f.Type, f.At(entity))
		}
	}
}

func (t *tableReader) readWhole() {
	for ; t.row < t.rows.Len(); t.row++ {
		t.readFields(nil)
	}
}

func (t *tableReader) readOlder(stored *schema.Type) {
	source := &codec.Source{Reader: t.Reader}
	t.binder = t.newBinder(source)
	for ; t.row < t.rows.Len(); t.row++ {
		source.Next = stored
		t.binder.Entity(t.entity, t.rows.At(t.row), nil)
	}
}

// copyFrom starts each row as the replica has it, so that its own nosync fields stay.
func (t *tableReader) copyFrom(from *outlinedTable) {
	base := &t.builder.positions
	base.Index(from.Owners())
	for row, id := range t.rows.Owners() {
		if before := base.Of(id); before >= 0 {
			t.rows.CopyRow(row, from.View, before)
			link(t.entity.Go, t.rows.At(row), id, t.from.pools)
		}
	}
}

// readChanges begins at the first row that has changed, which is -1 if none has.
func (t *tableReader) readChanges() {
	for gap := t.row + 1; gap > 0; t.row += gap {
		t.readFields(t.Take(maskSize(t.entity)))
		gap = t.Below(t.rows.Len() - t.row)
	}
}

func (d *decoder) orders() {
	used := make([]bool, len(d.from.orders)+1)
	for range d.Count(3) {
		var from []ids.ID
		if base := d.Below(len(used)); base > 0 {
			if used[base] {
				d.Damaged("a pool is listed twice")
			}
			from, used[base] = d.from.orders[base-1].owners, true
		}
		d.builder.Order(string(d.Bytes()), d.IDs(from, nil))
	}
}

func (d *decoder) families() {
	listed := map[ids.ID]bool{}
	for range d.Count(3) {
		parent := d.ID()
		if listed[parent] { // each time, a few bytes could copy all of its children
			d.Damaged("the children of " + parent.String() + " are listed twice")
		}
		listed[parent] = true
		d.builder.list = d.IDs(d.from.childrenOf(parent), d.builder.list)
		d.builder.Link(parent, d.builder.list...)
	}
	for _, f := range d.from.families {
		if !listed[f.parent] {
			d.builder.Link(f.parent, f.children...)
		}
	}
}
