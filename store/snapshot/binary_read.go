package snapshot

import (
	"bytes"
	"fmt"

	"github.com/entities/entities/internal/bind"
	"github.com/entities/entities/internal/column"
	"github.com/entities/entities/internal/core"
	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/image"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/schema"
	"github.com/entities/entities/internal/sparse"
	"github.com/entities/entities/internal/wire"
)

// A decoder reads what appendBody wrote.
type decoder struct {
	*loader
	*wire.Reader
	builder *image.Builder
	from    *outline
	mode    schema.Mode
}

// readBinary reads a save, if from is nil, and otherwise a diff against from.
func (l *loader) readBinary(body *wire.Reader, from *outline) *image.Image {
	d := decoder{loader: l, Reader: body, from: from, mode: schema.Sync}
	if from == nil {
		d.from, d.mode = &outline{}, schema.Save
	}
	d.builder = image.NewBuilder(d.from.slots + body.Left()/2) // an ID takes two bytes or more
	for _, next := range d.IDs(d.from.free) {
		d.builder.Free(next)
	}
	for _, last := range d.IDs(d.from.retired) {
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
	name, stored, owners := string(d.Bytes()), d.Bytes(), d.IDs(nil)
	table, e := d.table(name, d.mode)
	source := &wire.Source{Reader: d.Reader}
	switch {
	case table == nil:
		root := wire.ParseSchema(stored)
		for _, id := range owners {
			source.Next = root
			bind.Skip(source)
			d.builder.Skip(id)
		}
	case bytes.Equal(stored, wire.AppendSchema(nil, e.Type)):
		rows := d.addRows(table, owners, e.MinSize)
		d.readRows(e, rows, func(row int, field func(i int)) {
			for i := range e.Fields {
				field(i)
			}
		})
	default:
		root, rows, binder := wire.ParseSchema(stored), d.addRows(table, owners, 1), d.newBinder(source)
		binder.WithoutOwnID = true
		row := 0
		fault.Within(func() string { return fmt.Sprintf("%s of %v", binder.Path(), owners[row]) }, func() {
			for ; row < len(owners); row++ {
				source.Next = root
				binder.Entity(e, rows.At(row))
			}
		})
	}
}

// addRows adds a table of zero rows, for each of which the data must still hold the given number of bytes.
func (d *decoder) addRows(t *core.Table, owners []ids.ID, size int) *column.Column {
	rows := d.builder.Table(t)
	if size > 0 && len(owners) > d.Left()/size || len(owners) > rows.Room() {
		d.Damaged("it has more entities than data for them")
	}
	rows.Grow(len(owners))
	for _, id := range owners {
		d.builder.Own(id)
		rows.Push(id)
	}
	return rows
}

// readRows has read call field for each field of each row that the data holds, and names the field in any fault.
func (d *decoder) readRows(e *schema.Entity, rows *column.Column, read func(row int, field func(i int))) {
	var (
		row, current int
		entity       mem.Addr
	)
	field := func(i int) {
		current = i
		d.Value(e.Fields[i].Type, mem.Add(entity, e.Fields[i].Offset))
	}
	fault.Within(func() string { return fmt.Sprintf("%s.%s of %v", e.Name, e.Fields[current].Name, rows.Owners[row]) }, func() {
		for ; row < len(rows.Owners); row++ {
			entity = rows.At(row)
			read(row, field)
		}
	})
}

// changedTable starts each row as the replica has it, so that its own nosync fields stay.
func (d *decoder) changedTable(from *outlinedTable) {
	table, e := d.table(from.Name, d.mode)
	rows := d.addRows(table, d.IDs(from.Owners), 0)
	var base wire.Positions
	base.Index(from.Owners)
	pools := make([]*sparse.Set, len(table.Sidecars))
	for i, sidecar := range table.Sidecars {
		pools[i] = d.from.img.Pool(sidecar.Pool.Type)
	}
	changed := d.Below(len(rows.Owners)+1) - 1
	d.readRows(e, rows, func(row int, field func(i int)) {
		id, entity := rows.Owners[row], rows.At(row)
		if before := base.Of(id); before >= 0 {
			rows.Assign(entity, from.At(before))
			for i, sidecar := range table.Sidecars {
				if *sidecar.Pointer(entity) = nil; pools[i] != nil {
					*sidecar.Pointer(entity) = pools[i].Find(id)
				}
			}
		}
		if row != changed {
			return
		}
		mask := d.Take(maskSize(e))
		for i := range e.Fields {
			if mask[i/8]&(1<<(i%8)) != 0 {
				field(i)
			}
		}
		changed += d.Below(len(rows.Owners) - row)
	})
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
		order(d.builder, string(d.Bytes()), d.IDs(from))
	}
}

func (d *decoder) families() {
	changed := map[ids.ID]bool{}
	link := func(parent ids.ID, children []ids.ID) {
		for _, child := range children {
			d.builder.Link(child, parent)
		}
	}
	for range d.Count(3) {
		parent := d.ID()
		if len(d.from.families) > 0 {
			changed[parent] = true
		}
		link(parent, d.IDs(d.from.childrenOf(parent)))
	}
	for _, f := range d.from.families {
		if !changed[f.parent] {
			link(f.parent, f.children)
		}
	}
}
