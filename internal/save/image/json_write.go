package image

import (
	"slices"
	"strconv"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/save/codec"
	"github.com/entities/entities/internal/save/schema"
	"github.com/entities/entities/internal/world"
)

// JSON returns the JSON save of w.
func JSON(w *world.World) []byte {
	o, p := outlineOf(w, schema.Readable), new(jsonWriter)
	defer o.release()
	var versionAt int // its digit is known only at the end
	p.Block(schema.ObjectForm, func() {
		p.number("version", 1)
		versionAt = len(p.Text) - 1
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
			p.ids("free", o.free)
			p.ids("retired", o.retired)
		})
	})
	p.Text[versionAt] = '0' + p.values.Version()
	return append(p.Text, '\n')
}

type jsonWriter struct {
	codec.Printer
	values  codec.Encoder
	encoded []byte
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
				p.String(id.String())
			}
		})
	}
}

func (p *jsonWriter) table(t *outlinedTable) {
	p.values.NeedsVersion2 = p.values.NeedsVersion2 || t.DeclaredIDs
	p.list(t.Name, func() {
		t.eachRow(func(row int) {
			p.Item()
			p.Block(schema.ObjectForm, func() {
				p.Member(t.OwnID.Name)
				p.String(t.Owners()[row].String())
				for i, f := range t.Fields {
					p.Member(f.Name)
					p.encoded = t.appendField(p.encoded[:0], &p.values, row, i)
					p.Copy(&codec.Source{Reader: codec.NewReader(p.encoded), Next: f.Type, Shortest: true})
				}
			})
		})
	})
}

// orders writes the order of each pool that differs from that of the file's entities.
func (p *jsonWriter) orders(o *outline) {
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
