// Package image is a world as data: a copy of its contents in memory, and the files that hold them.
package image

import (
	"cmp"
	"slices"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/rows"
	"github.com/entities/entities/internal/shape"
	"github.com/entities/entities/internal/world"
)

// An Image is contents in memory of their own. The zero Image is empty.
type Image struct {
	world.Contents
	// The rows are kept by type for the next CopyFrom.
	tables map[*shape.Shape]*rows.List
	pools  map[*shape.Shape]*rows.Set
}

func (img *Image) table(s *shape.Shape) *rows.List { return ensure(&img.tables, s, (*rows.List).Init) }
func (img *Image) pool(s *shape.Shape) *rows.Set   { return ensure(&img.pools, s, (*rows.Set).Init) }

func ensure[V any](m *map[*shape.Shape]*V, s *shape.Shape, init func(*V, *shape.Shape)) *V {
	if *m == nil {
		*m = map[*shape.Shape]*V{}
	}
	if (*m)[s] == nil {
		(*m)[s] = new(V)
		init((*m)[s], s)
	}
	return (*m)[s]
}

// CopyFrom makes img a copy of src by assignment, without holes.
func (img *Image) CopyFrom(src *world.Contents) {
	img.Slots = src.Slots
	img.Unused.CopyFrom(&src.Unused)
	img.Families, img.Children = append(img.Families[:0], src.Families...), append(img.Children[:0], src.Children...)
	img.Tables = copyRows(img.Tables, src.Tables, func(from *rows.View, s *shape.Shape) *rows.View {
		img.table(s).CopyFrom(from)
		return &img.table(s).View
	})
	img.Pools = copyRows(img.Pools, src.Pools, func(from *rows.View, s *shape.Shape) *rows.View {
		img.pool(s).CopyFrom(from)
		return &img.pool(s).View
	})
}

// copyRows returns the copies of src. It empties those of old that src lacks, so that what they hold can be collected.
func copyRows(old, src []*rows.View, copyOf func(from *rows.View, s *shape.Shape) *rows.View) []*rows.View {
	if !slices.EqualFunc(old, src, func(a, b *rows.View) bool { return a.Shape() == b.Shape() }) {
		for _, v := range old {
			copyOf(rows.Empty, v.Shape())
		}
	}
	old = old[:0]
	for _, v := range src {
		old = append(old, copyOf(v, v.Shape()))
	}
	return old
}

func byShape(list []*rows.View) map[*shape.Shape]*rows.View {
	m := make(map[*shape.Shape]*rows.View, len(list))
	for _, v := range list {
		m[v.Shape()] = v
	}
	return m
}

// link points the sidecar fields of a copy of an entity at its values in pools.
func link(s *shape.Shape, entity mem.Addr, id ids.ID, pools map[*shape.Shape]*rows.View) {
	for i := range s.Sidecars {
		f := &s.Sidecars[i]
		*mem.Field[mem.Addr](entity, f.Offset) = cmp.Or(pools[f.Value], rows.Empty).Find(id)
	}
}
