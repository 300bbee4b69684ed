package image

import (
	"slices"
	"strconv"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/save/codec"
	"github.com/entities/entities/internal/save/schema"
	"github.com/entities/entities/internal/world"
)

// JSON returns the JSON save of w, in the memory of spare if that is enough.
func JSON(w *world.World, spare []byte) []byte {
	o, p := outlineOf(w, schema.Readable), new(jsonWriter)
	defer o.release()
	p.Text = spare[:0]
	var versionAt int // its digit is known only at the end
	p.Block(schema.ObjectForm, func() {
		p.number("version", 1)
		versionAt = len(p.Text) - 1
		p.versions(o)
		p.object("entities", func() {
			for i := range o.tables {
				p.table(&o.tables[i])
			}
		})
		if len(o.families) > 0 {
			p.object("children", func() {
				for _, f := range o.families {
					p.ids(f.parent.String(), f.children)
				}
			})
		}
		p.orders(o)
		p.object("slots", func() {
			p.number("count", o.slots)
			p.free(o)
			p.ids("retired", o.retired)
		})
	})
	p.Text[versionAt] = '0' + p.Values.Version()
	return append(p.Text, '\n')
}

type jsonWriter struct{ codec.JSONWriter }

func (p *jsonWriter) versions(o *outline) {
	if versioned := o.versioned(); len(versioned) > 0 {
		p.Values.NeedsVersion2 = true
		p.object("versions", func() {
			for _, t := range versioned {
				p.number(t.Name, t.Go.Version())
			}
		})
	}
}

func (p *jsonWriter) free(o *outline) {
	if !o.compacted {
		p.ids("free", o.free)
		return
	}
	p.Member("compacted")
	p.Text, p.Values.NeedsVersion2 = append(p.Text, "true"...), true
	p.list("free", func() {
		for first, n := range ids.Ranges(o.free) {
			if p.Item(); n == 1 {
				p.ID(first)
			} else {
				p.String(first.String() + ".." + ids.New(first.Index()-uint32(n-1), first.Generation()).String())
			}
		}
	})
}

func (p *jsonWriter) object(name string, members func()) {
	p.Member(name)
	p.Block(schema.ObjectForm, members)
}

func (p *jsonWriter) list(name string, items func()) {
	p.Member(name)
	p.Block(schema.ListForm, items)
}

func (p *jsonWriter) number(name string, n int) {
	p.Member(name)
	p.Text = strconv.AppendInt(p.Text, int64(n), 10)
}

func (p *jsonWriter) ids(name string, list []ids.ID) {
	if len(list) > 0 {
		p.list(name, func() {
			for _, id := range list {
				p.Item()
				p.ID(id)
			}
		})
	}
}

func (p *jsonWriter) table(t *outlinedTable) {
	p.Values.NeedsVersion2 = p.Values.NeedsVersion2 || t.DeclaredIDs || t.Owns
	p.list(t.Name, func() {
		const sample = 64 // rows, by which to judge the size of the rest
		start := len(p.Text)
		t.eachRow(func(row int) {
			if row == sample {
				p.Text = slices.Grow(p.Text, min((len(p.Text)-start)/sample*9/8, 1024)*min(t.Len()-sample, 1<<20))
			}
			p.Item()
			p.Block(schema.ObjectForm, func() {
				p.Field(t.OwnID.Name)
				p.ID(t.Owners()[row])
				for i := range t.Fields {
					p.Field(t.Fields[i].Name)
					p.Write(t.Fields[i].Type, t.field(row, i))
				}
			})
		})
	})
}

// orders writes the order of each pool that differs from that of the file's entities.
func (p *jsonWriter) orders(o *outline) {
	if len(o.orders) == 0 {
		return
	}
	place, n := make([]int, o.slots), 0
	for _, t := range o.tables {
		for _, id := range t.Owners() {
			place[id.Index()], n = n, n+1
		}
	}
	orders := slices.DeleteFunc(slices.Clone(o.orders), func(order poolOrder) bool {
		return slices.IsSortedFunc(order.owners, func(a, b ids.ID) int { return place[a.Index()] - place[b.Index()] })
	})
	if len(orders) > 0 {
		p.list("pools", func() {
			for _, order := range orders {
				p.Item()
				p.Block(schema.ObjectForm, func() { p.ids(order.field, order.owners) })
			}
		})
	}
}
