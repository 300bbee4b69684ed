package image

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"
	"sync"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/rows"
	"github.com/entities/entities/internal/save/codec"
	"github.com/entities/entities/internal/save/schema"
	"github.com/entities/entities/internal/shape"
	"github.com/entities/entities/internal/world"
)

// An outline is the part of an image that one mode stores, in the order of a file.
// Equal worlds have equal outlines, in whatever order they met their types.
type outline struct {
	slots         int
	free, retired []ids.ID
	compacted     bool
	tables        []outlinedTable // by name
	orders        []poolOrder     // by first owner, then field
	families      []family        // by parent
	pools         map[*shape.Shape]*rows.View

	// The working memory is as long as the world has ever been large, so outlines are pooled.
	view      world.Contents
	tableOf   []int32 // by slot: the entity's place in tables, plus one
	positions ids.Positions
	encoded   []byte
}

type outlinedTable struct {
	*rows.View // without holes
	*schema.Entity
	pools []*rows.View // by field; nil unless it is a sidecar, and some entity has it
}

type poolOrder struct {
	typ    *shape.Shape
	field  string // of the first owner
	owners []ids.ID
}

type family struct {
	parent   ids.ID
	children []ids.ID
}

var outlines = sync.Pool{New: func() any { return new(outline) }}

func outlineOf(w *world.World, mode schema.Mode) *outline {
	o, known := outlines.Get().(*outline), typesOf(w)
	w.View(&o.view)
	o.fill(&o.view, mode)
	for _, t := range o.tables {
		known.find(t.Name) // a save that this very world could not load is refused
	}
	return o
}

func newOutline(img *world.Contents, mode schema.Mode) *outline {
	o := outlines.Get().(*outline)
	o.fill(img, mode)
	return o
}

// release ends o, and keeps its working memory for another.
func (o *outline) release() {
	o.view.Drop()
	o.positions.Index(nil)
	o.retired, o.tables, o.orders, o.families, o.pools = nil, nil, nil, nil, nil
	outlines.Put(o)
}

func (o *outline) fill(img *world.Contents, mode schema.Mode) {
	o.slots, o.compacted, o.pools = img.Slots, img.Compacted, byShape(img.Pools)
	var left ids.Unused // the slots of entities that are left out: free, and issued last
	for _, t := range img.Tables {
		if e := schema.Of(t.Shape(), mode); e.Skipped {
			for _, id := range t.Packed().Owners() {
				left.Release(id)
			}
		} else {
			o.tables = append(o.tables, outlinedTable{t.Packed(), e, o.poolsOf(e)})
		}
	}
	slices.SortFunc(o.tables, func(a, b outlinedTable) int { return cmp.Compare(a.Name, b.Name) })
	o.free = append(append(o.free[:0], left.Free...), img.Free...)
	for _, index := range slices.Concat(left.Retired, img.Retired) {
		o.retired = append(o.retired, ids.New(index, ids.LastGeneration))
	}
	if len(img.Pools)+len(img.Families) > 0 {
		o.tableOf = mem.Lengthen(o.tableOf[:0], img.Slots)
		for i, t := range o.tables {
			for _, id := range t.Owners() {
				o.tableOf[id.Index()] = int32(i) + 1
			}
		}
		o.addOrders()
		o.addFamilies(img, func(id ids.ID) bool { return o.tableOf[id.Index()] == 0 })
	}
}

func (o *outline) poolsOf(e *schema.Entity) []*rows.View {
	pools := make([]*rows.View, len(e.Fields))
	for i, f := range e.Fields {
		if f.Type.Kind == schema.Sidecar {
			pools[i] = o.pools[f.Type.Elem.Go]
		}
	}
	return pools
}

func (o *outline) addOrders() {
	fields := make([]string, len(o.tables)+1) // by tableOf; empty where the sidecar is not stored
	type holder struct {
		table int
		field string
	}
	holders := map[*rows.View][]holder{}
	for i, t := range o.tables {
		for k, p := range t.pools {
			if p != nil {
				holders[p] = append(holders[p], holder{i + 1, t.Fields[k].Name})
			}
		}
	}
	for p, stored := range holders {
		for _, h := range stored {
			fields[h.table] = h.field
		}
		owners := slices.DeleteFunc(slices.Clone(p.Packed().Owners()), func(id ids.ID) bool { return fields[o.tableOf[id.Index()]] == "" })
		if len(owners) > 0 {
			o.orders = append(o.orders, poolOrder{p.Shape(), fields[o.tableOf[owners[0].Index()]], owners})
		}
		for _, h := range stored {
			fields[h.table] = ""
		}
	}
	slices.SortFunc(o.orders, func(a, b poolOrder) int {
		return cmp.Or(a.owners[0].Compare(b.owners[0]), cmp.Compare(a.field, b.field))
	})
}

func (o *outline) addFamilies(img *world.Contents, leftOut func(ids.ID) bool) {
	all := slices.Clone(img.Children)
	for _, f := range img.Families {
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
func (t *outlinedTable) appendField(b []byte, values *codec.Encoder, row, i int) []byte {
	return values.AppendValue(b, t.Fields[i].Type, t.field(row, i))
}

// field returns the address of the i'th field of a row; for a sidecar that of its value, or nil.
func (t *outlinedTable) field(row, i int) mem.Addr {
	if f := &t.Fields[i]; f.Type.Kind != schema.Sidecar {
		return f.At(t.At(row))
	}
	if t.pools[i] == nil {
		return nil
	}
	return t.pools[i].Find(t.Owners()[row])
}

// eachRow calls f for every row, and names the entity in any fault.
func (t *outlinedTable) eachRow(f func(row int)) {
	row := 0
	schema.Within(func() string { return fmt.Sprint(t.Go.Type, " ", t.Owners()[row]) }, func() {
		for ; row < len(t.Owners()); row++ {
			f(row)
		}
	})
}

// digest is a hash of everything in the outline.
func (o *outline) digest(values *codec.Encoder) uint64 {
	o.encoded = appendBody(o.encoded[:0], values, &outline{}, o)
	sum := sha256.Sum256(o.encoded)
	return binary.BigEndian.Uint64(sum[:])
}

// versioned returns the tables whose types are above version 1.
func (o *outline) versioned() (tables []outlinedTable) {
	for _, t := range o.tables {
		if t.Go.Version() > 1 {
			tables = append(tables, t)
		}
	}
	return tables
}

// refuseNamesakes raises a fault if two tables have one name, and so no order.
func (o *outline) refuseNamesakes() {
	for i := 1; i < len(o.tables); i++ {
		if a, b := o.tables[i-1], o.tables[i]; a.Name == b.Name {
			schema.Raise("the name %s could mean %v or %v; tag the base of one `entity:\"name=…\"`", schema.Quote(a.Name), a.Go.Type, b.Go.Type)
		}
	}
}
