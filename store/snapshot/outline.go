package snapshot

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"reflect"
	"slices"

	"github.com/entities/entities/internal/bridge"
	"github.com/entities/entities/internal/column"
	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/image"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/schema"
	"github.com/entities/entities/internal/sparse"
	"github.com/entities/entities/internal/wire"
	"github.com/entities/entities/store"
)

// An outline is the part of an image that one mode stores, in the order of a file.
// Equal worlds have equal outlines, in whatever order they met their types.
type outline struct {
	slots         int
	free, retired []ids.ID
	tables        []outlinedTable // by name
	orders        []poolOrder     // by first owner, then field
	families      []family        // by parent
	img           *image.Image
}

type outlinedTable struct {
	*column.Column // without holes
	*schema.Entity
	pools []*sparse.Set // by field; nil unless it is a sidecar, and some entity has it
}

type poolOrder struct {
	typ    reflect.Type
	field  string // of the first owner
	owners []ids.ID
}

type family struct {
	parent   ids.ID
	children []ids.ID
}

func outlineOf(w *store.World, mode schema.Mode) *outline {
	var view image.Image
	view.View(bridge.Core(w))
	o := newOutline(&view, mode)
	known := bridge.Core(w).Known()
	for _, t := range o.tables {
		namesakes(t.Name, known) // a save that this very world could not load is refused
	}
	return o
}

func newOutline(img *image.Image, mode schema.Mode) *outline {
	o := &outline{slots: img.Slots, img: img}
	var left ids.Slots // the slots of entities that are left out: free, and issued last
	for _, t := range img.Tables {
		e, err := schema.Of(t.Layout, mode)
		fault.Check(err)
		if rows := t.Packed(t.Layout.Type()); e.Skipped {
			for _, id := range rows.Owners {
				left.Release(id)
			}
		} else {
			o.tables = append(o.tables, outlinedTable{rows, e, poolsOf(e, img)})
		}
	}
	slices.SortFunc(o.tables, func(a, b outlinedTable) int { return cmp.Compare(a.Name, b.Name) })
	o.free = slices.Concat(left.Free, img.Free)
	for _, index := range slices.Concat(left.Retired, img.Retired) {
		o.retired = append(o.retired, ids.New(index, ids.LastGeneration))
	}
	if len(img.Pools)+len(img.Families) > 0 {
		tableOf := make([]int32, img.Slots) // plus one
		for i, t := range o.tables {
			for _, id := range t.Owners {
				tableOf[id.Index()] = int32(i) + 1
			}
		}
		o.addOrders(tableOf)
		o.addFamilies(func(id ids.ID) bool { return tableOf[id.Index()] == 0 })
	}
	return o
}

func poolsOf(e *schema.Entity, img *image.Image) []*sparse.Set {
	pools := make([]*sparse.Set, len(e.Fields))
	for i, f := range e.Fields {
		if f.Type.Kind == schema.Sidecar {
			pools[i] = img.Pool(f.Type.Elem.Go.Type)
		}
	}
	return pools
}

func (o *outline) addOrders(tableOf []int32) {
	for _, p := range o.img.Pools {
		fields := make([]string, len(o.tables)+1) // by tableOf; empty where the sidecar is not stored
		for i, t := range o.tables {
			if k := slices.Index(t.pools, p.Set); k >= 0 {
				fields[i+1] = t.Fields[k].Name
			}
		}
		owners := slices.DeleteFunc(slices.Clone(p.Packed(p.Type).Owners), func(id ids.ID) bool { return fields[tableOf[id.Index()]] == "" })
		if len(owners) > 0 {
			o.orders = append(o.orders, poolOrder{p.Type, fields[tableOf[owners[0].Index()]], owners})
		}
	}
	slices.SortFunc(o.orders, func(a, b poolOrder) int {
		return cmp.Or(a.owners[0].Compare(b.owners[0]), cmp.Compare(a.field, b.field))
	})
}

func (o *outline) addFamilies(leftOut func(ids.ID) bool) {
	all := slices.Clone(o.img.Children)
	for _, f := range o.img.Families {
		if children := slices.DeleteFunc(all[:f.Len], leftOut); len(children) > 0 && !leftOut(f.Parent) {
			o.families = append(o.families, family{f.Parent, children})
		}
		all = all[f.Len:]
	}
}

// childrenOf returns the children of a parent.
func (o *outline) childrenOf(parent ids.ID) []ids.ID {
	if i, found := slices.BinarySearchFunc(o.families, parent, func(f family, id ids.ID) int { return f.parent.Compare(id) }); found {
		return o.families[i].children
	}
	return nil
}

// appendField appends the i'th field of a row, in the binary encoding.
func (t *outlinedTable) appendField(b []byte, row, i int) []byte {
	f := &t.Fields[i]
	var value mem.Addr
	if f.Type.Kind != schema.Sidecar {
		value = mem.Add(t.At(row), f.Offset)
	} else if t.pools[i] != nil {
		value = t.pools[i].Find(t.Owners[row])
	}
	return wire.AppendValue(b, f.Type, value)
}

// eachRow calls f for every row, and names the entity in any fault.
func (t *outlinedTable) eachRow(f func(row int)) {
	row := 0
	fault.Within(func() string { return fmt.Sprint(t.Go.Type, " ", t.Owners[row]) }, func() {
		for ; row < len(t.Owners); row++ {
			f(row)
		}
	})
}

// digest is a hash of everything in the outline.
func (o *outline) digest() uint64 {
	sum := sha256.Sum256(appendBody(nil, &outline{}, o))
	return binary.BigEndian.Uint64(sum[:])
}
