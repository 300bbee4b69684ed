// Package image is the contents of a world as plain data: what a snapshot is taken of, and restored from.
package image

import (
	"reflect"
	"slices"

	"github.com/entities/entities/fragment"
	"github.com/entities/entities/internal/column"
	"github.com/entities/entities/internal/core"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/shape"
	"github.com/entities/entities/internal/sparse"
	"github.com/entities/entities/internal/tree"
)

// An Image is every live entity of a world, and all that decides what happens next.
//
// Each slot below Slots is in exactly one of the tables' live rows, Free and
// Retired. The pools say which sidecars there are; the rows' sidecar fields mean nothing.
type Image struct {
	Slots   int
	Free    []ids.ID
	Retired []uint32
	Tables  []Table // none is empty
	Pools   []Pool  // nor is any of these

	Families []Family // by parent
	Children []ids.ID // of all families in turn

	parents []ids.ID
	columns map[reflect.Type]*column.Column // memory of its own, kept for the next CopyFrom
	sets    map[reflect.Type]*sparse.Set
}

// A Table is the entities of one type. It may have holes.
type Table struct {
	*column.Column
	Layout *fragment.Layout
}

// A Pool is the sidecars of one type. It may have holes.
type Pool struct {
	*sparse.Set
	Type reflect.Type
}

// A Family is a parent, and how many of Image.Children are its own.
type Family struct {
	Parent ids.ID
	Len    int
}

// View makes img show w as it is now. Rows are not copied, so the image is good only until w changes.
func (img *Image) View(w *core.World) {
	img.Slots = len(w.Slots.All)
	slots := ids.Slots{Free: append(img.Free[:0], w.Slots.Free...), Retired: append(img.Retired[:0], w.Slots.Retired...)}
	for _, d := range w.Dying {
		slots.Release(d.ID)
	}
	img.Free, img.Retired = slots.Free, slots.Retired

	img.Drop()
	for _, t := range w.Sorted {
		if t.Live() > 0 {
			img.Tables = append(img.Tables, Table{&t.Column, t.Layout})
		}
	}
	for _, p := range w.ActivePools {
		if p.Live() > 0 {
			img.Pools = append(img.Pools, Pool{&p.Set, p.Type})
		}
	}
	img.parents = slices.DeleteFunc(w.Tree.AppendParents(img.parents[:0]), func(id ids.ID) bool { return w.Slots.Find(id) == nil })
	img.setFamilies(&w.Tree, img.parents)
}

// Drop forgets the tables and pools, so that a view keeps no world alive.
func (img *Image) Drop() {
	clear(img.Tables)
	clear(img.Pools)
	img.Tables, img.Pools = img.Tables[:0], img.Pools[:0]
}

func (img *Image) setFamilies(t *tree.Tree, parents []ids.ID) {
	img.Families, img.Children = img.Families[:0], img.Children[:0]
	for _, parent := range parents {
		before := len(img.Children)
		img.Children = t.AppendChildren(img.Children, parent)
		img.Families = append(img.Families, Family{parent, len(img.Children) - before})
	}
}

func (img *Image) rows(layout *fragment.Layout) *column.Column {
	for _, t := range img.Tables {
		if t.Layout == layout {
			return t.Column
		}
	}
	return nil
}

// Pool returns the sidecars of a type, or nil if there are none.
func (img *Image) Pool(typ reflect.Type) *sparse.Set {
	for _, p := range img.Pools {
		if p.Type == typ {
			return p.Set
		}
	}
	return nil
}

// CopyFrom makes img a copy of src by assignment, without holes, in memory of its own.
func (img *Image) CopyFrom(src *Image) {
	img.Slots = src.Slots
	img.Free, img.Retired = append(img.Free[:0], src.Free...), append(img.Retired[:0], src.Retired...)
	img.Families, img.Children = append(img.Families[:0], src.Families...), append(img.Children[:0], src.Children...)
	for _, t := range img.Tables {
		if src.rows(t.Layout) == nil {
			t.CopyFrom(nil)
		}
	}
	for _, p := range img.Pools {
		if src.Pool(p.Type) == nil {
			p.CopyFrom(nil)
		}
	}
	img.Drop()
	for _, t := range src.Tables {
		own := img.column(t.Layout.Type())
		own.CopyFrom(t.Column)
		unlink(own, shape.Of(t.Layout.Type()))
		img.Tables = append(img.Tables, Table{own, t.Layout})
	}
	for _, p := range src.Pools {
		own := img.set(p.Type)
		own.CopyFrom(p.Set)
		img.Pools = append(img.Pools, Pool{own, p.Type})
	}
}

func (img *Image) column(typ reflect.Type) *column.Column {
	return ensure(&img.columns, typ, func() *column.Column { return new(column.New(typ, 0)) })
}

func (img *Image) set(typ reflect.Type) *sparse.Set {
	return ensure(&img.sets, typ, func() *sparse.Set { return &sparse.Set{Column: column.New(typ, 0)} })
}

func ensure[V any](m *map[reflect.Type]*V, key reflect.Type, build func() *V) *V {
	if *m == nil {
		*m = map[reflect.Type]*V{}
	}
	if (*m)[key] == nil {
		(*m)[key] = build()
	}
	return (*m)[key]
}

// unlink sets every sidecar field in a column of entities to nil.
func unlink(c *column.Column, s *shape.Shape) {
	for _, f := range s.Sidecars {
		for row := range c.Owners {
			*mem.Field[mem.Addr](c.At(row), f.Offset) = nil
		}
	}
}

// Install replaces the contents of w with a copy of img by assignment. It cannot fail, and runs no hooks.
func (img *Image) Install(w *core.World) {
	w.EndLoops()
	var mode column.Mode
	if w.Strict {
		mode = column.Move
	}
	w.Slots.All = slices.Grow(w.Slots.All[:0], img.Slots)[:img.Slots]
	clear(w.Slots.All)
	w.Slots.Free, w.Slots.Retired = append(w.Slots.Free[:0], img.Free...), append(w.Slots.Retired[:0], img.Retired...)

	for _, t := range img.Tables {
		table, _ := w.Table(t.Layout.Type()) // it was a table before
		w.Activate(table)
	}
	for _, t := range w.Sorted {
		t.CopyFrom(img.rows(t.Layout))
		t.Pack(mode, nil) // without holes, no row is renumbered
		unlink(&t.Column, shape.Of(t.Type))
		w.NoteHead(t)
		for row, id := range t.Owners {
			w.Record(t, id, row)
		}
	}
	for _, p := range w.ActivePools {
		p.CopyFrom(img.Pool(p.Type))
		p.Column.Pack(mode, nil)
		for row, id := range p.Owners {
			*w.Field(p, &w.Slots.All[id.Index()]) = p.At(row)
		}
	}
	w.Settle()

	w.Tree.Clear()
	children := img.Children
	for _, f := range img.Families {
		for _, child := range children[:f.Len] {
			w.Tree.Link(child, f.Parent)
		}
		children = children[f.Len:]
	}
}
