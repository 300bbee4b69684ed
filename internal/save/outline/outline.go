// Package outline selects the parts of a world that go into a file, and arranges them in the file's order. Saves,
// diffs, hashes and comparisons are all made from outlines, so they all agree on which data counts.
package outline

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/rows"
	"github.com/entities/entities/internal/save"
	"github.com/entities/entities/internal/save/names"
	"github.com/entities/entities/internal/world"
)

// An Outline is the part of a world that is in a scope. Equal worlds have equal outlines, regardless of the order in
// which they learned their types. The zero Outline is empty, and serves as the base of a save or a full diff.
type Outline struct {
	Scope         plan.Scope
	Version       int // of the format
	Slots         int
	Free, Retired []ids.ID
	Compacted     bool
	Tables        []Table     // sorted by name
	Orders        []PoolOrder // sorted by first owner, then by field
	Families      []Family    // sorted by parent
	Disabled      []ids.ID    // sorted by slot
	Pools         rows.Pools
	Lineage       world.Lineage
	Unsaved       []string // the types whose entities are left out, but have used up IDs

	byID map[ids.ID]Position // built by the first call of Find

	// Working memory. Its size follows the most slots that the world has ever had, so outlines are pooled.
	view    world.Contents
	tableOf []int32 // indexed by slot: 1 + the index in Tables of the entity's table, or 0 if it is left out
	Scratch Scratch
}

// Scratch is reusable memory for the code that encodes an outline.
type Scratch struct {
	Positions ids.Positions
	Encoded   []byte
}

// A PoolOrder is the order of the sidecars in one pool, given as the IDs of their owners.
type PoolOrder struct {
	Type   *plan.Type
	Field  string // the sidecar's field in the first owner; a file identifies the pool by it
	Owners []ids.ID
}

// A Family is a parent and its children, in order.
type Family struct {
	Parent   ids.ID
	Children []ids.ID
}

// A Position is the table and row of an entity in an outline. The zero Position means that the entity is not there.
type Position struct {
	Table *Table
	Row   int
}

var outlines = sync.Pool{New: func() any { return new(Outline) }}

// OfWorld returns the outline of w, for the given format version. It raises a fault if w itself could not load the
// resulting file.
func OfWorld(w *world.World, scope plan.Scope, version int) *Outline {
	o := outlines.Get().(*Outline)
	o.Version = version
	w.View(&o.view)
	o.fill(&o.view, scope)
	known := names.Of(w)
	for _, t := range o.Tables {
		known.Find(t.Name) // called only to raise a fault if the name could mean two types
	}
	for _, t := range w.Tables() { // this also includes types whose entities have all died
		if !t.Plan().In(scope) {
			o.Unsaved = append(o.Unsaved, t.Plan().SavedName())
		}
	}
	return o
}

// OfContents returns the outline of the contents of a world.
func OfContents(c *world.Contents, scope plan.Scope) *Outline {
	o := outlines.Get().(*Outline)
	o.Version = save.Version
	o.fill(c, scope)
	return o
}

// Release returns o to the pool, so that its working memory is reused. The caller must not use o afterwards.
func (o *Outline) Release() {
	o.view.Drop()
	o.Scratch.Positions.Index(nil)
	*o = Outline{Free: o.Free[:0], view: o.view, tableOf: o.tableOf, Scratch: o.Scratch}
	outlines.Put(o)
}

func (o *Outline) fill(c *world.Contents, scope plan.Scope) {
	o.Scope = scope
	o.Slots = c.Slots
	o.Lineage = c.Lineage
	o.Compacted = c.Compacted
	o.Pools = make(rows.Pools, len(c.Pools))
	for _, pool := range c.Pools {
		o.Pools[pool.Plan()] = pool
	}
	leftOut := o.addTables(c.Tables)
	o.Free = append(o.Free, leftOut.Free...)
	o.Free = append(o.Free, c.Free...)
	for _, slot := range slices.Concat(leftOut.Retired, c.Retired) {
		o.Retired = append(o.Retired, ids.New(slot, ids.LastGeneration))
	}
	if len(c.Pools)+len(c.Families)+len(c.Disabled) > 0 {
		o.indexTables()
		o.addOrders()
		o.addFamilies(c)
		o.Disabled = save.KeptDisabled(c.Disabled, c.Families, c.Children, o.isLeftOut)
	}
}

// addTables adds the tables that are in scope, and returns the slots of the entities that are left out. The file lists
// those slots as free, to be reused after all other free slots.
func (o *Outline) addTables(all []*rows.View) (leftOut ids.Unused) {
	for _, entities := range all {
		if o.includes(entities.Plan()) {
			o.Tables = append(o.Tables, o.newTable(entities.Packed()))
			continue
		}
		o.Unsaved = append(o.Unsaved, entities.Plan().SavedName())
		for _, id := range entities.Packed().Owners() {
			leftOut.Release(id)
		}
	}
	slices.SortFunc(o.Tables, func(a, b Table) int { return cmp.Compare(a.Name, b.Name) })
	for i := 1; i < len(o.Tables); i++ {
		if a, b := &o.Tables[i-1], &o.Tables[i]; a.Name == b.Name {
			names.RefuseNamesakes(a.Name, a.Plan(), b.Plan())
		}
	}
	return leftOut
}

func (o *Outline) indexTables() {
	o.tableOf = mem.Lengthen(o.tableOf[:0], o.Slots)
	for i, t := range o.Tables {
		for _, id := range t.Owners() {
			o.tableOf[id.Index()] = int32(i) + 1
		}
	}
}

// Find returns where the outline has an entity.
func (o *Outline) Find(id ids.ID) Position {
	if o.byID == nil {
		o.byID = map[ids.ID]Position{}
		for i := range o.Tables {
			for row, id := range o.Tables[i].Owners() {
				o.byID[id] = Position{&o.Tables[i], row}
			}
		}
	}
	return o.byID[id]
}

// Has reports whether an entity is in the outline.
func (o *Outline) Has(id ids.ID) bool { return o.Find(id).Table != nil }

func (o *Outline) isLeftOut(id ids.ID) bool { return o.tableOf[id.Index()] == 0 }

func (o *Outline) addOrders() {
	type sidecarField struct {
		table int // as in tableOf
		name  string
	}
	fieldsOf := map[*rows.View][]sidecarField{}
	for i, t := range o.Tables {
		for k, pool := range t.pools {
			if pool != nil && pool != rows.Empty {
				fieldsOf[pool] = append(fieldsOf[pool], sidecarField{i + 1, t.Fields[k].Name})
			}
		}
	}
	// fieldNames is indexed by the values of tableOf. It has each table's field for the current pool, or "" if the
	// table stores no such field.
	fieldNames := make([]string, len(o.Tables)+1)
	fieldOf := func(id ids.ID) string { return fieldNames[o.tableOf[id.Index()]] }
	for pool, fields := range fieldsOf {
		for _, f := range fields {
			fieldNames[f.table] = f.name
		}
		owners := slices.Clone(pool.Packed().Owners())
		owners = slices.DeleteFunc(owners, func(id ids.ID) bool { return fieldOf(id) == "" })
		if len(owners) > 0 {
			o.Orders = append(o.Orders, PoolOrder{pool.Plan(), fieldOf(owners[0]), owners})
		}
		for _, f := range fields {
			fieldNames[f.table] = ""
		}
	}
	slices.SortFunc(o.Orders, func(a, b PoolOrder) int {
		return cmp.Or(a.Owners[0].Compare(b.Owners[0]), cmp.Compare(a.Field, b.Field))
	})
}

func (o *Outline) addFamilies(c *world.Contents) {
	families, children := o.keptTree(c)
	for _, f := range families {
		o.Families = append(o.Families, Family{f.Parent, children[:f.Len]})
		children = children[f.Len:]
	}
}

// ChildrenOf returns the children of an entity. The caller must not modify the slice.
func (o *Outline) ChildrenOf(parent ids.ID) []ids.ID {
	byParent := func(f Family, id ids.ID) int { return f.Parent.Compare(id) }
	if i, found := slices.BinarySearchFunc(o.Families, parent, byParent); found {
		return o.Families[i].Children
	}
	return nil
}

// Table returns the table with a name, or nil.
func (o *Outline) Table(name string) *Table {
	byName := func(t Table, name string) int { return cmp.Compare(t.Name, name) }
	if i, found := slices.BinarySearchFunc(o.Tables, name, byName); found {
		return &o.Tables[i]
	}
	return nil
}

// Types returns the entity types of the tables, followed by the given concrete types. Each group is sorted by name.
func (o *Outline) Types(concretes map[string]*plan.Type) (types []*plan.Type) {
	for _, t := range o.Tables {
		types = append(types, t.Plan())
	}
	for _, name := range slices.Sorted(maps.Keys(concretes)) {
		types = append(types, concretes[name])
	}
	return types
}

// includes reports whether the outline has the entities of type t. Before format version 3, only t's own tags decide
// that, and not the tags of the types that t embeds.
func (o *Outline) includes(t *plan.Type) bool {
	if o.Version < 3 {
		return t.TaggedFor(o.Scope)
	}
	return t.In(o.Scope)
}

// keptTree returns the parent-child links among the entities of the outline. An entity that is left out is replaced by
// its children. Before format version 3, those children have no parent instead.
func (o *Outline) keptTree(c *world.Contents) ([]ids.Family, []ids.ID) {
	families, children := c.Families, c.Children
	if o.Version < 3 {
		families, children = nil, nil
		rest := c.Children
		for _, f := range c.Families {
			if !o.isLeftOut(f.Parent) {
				families = append(families, f)
				children = append(children, rest[:f.Len]...)
			}
			rest = rest[f.Len:]
		}
	}
	return ids.Splice(families, children, o.isLeftOut)
}
