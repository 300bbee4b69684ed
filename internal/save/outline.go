package save

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/rows"
	"github.com/entities/entities/internal/world"
)

// An outline is the part of a world that is in a scope, in the order of a file.
// Equal worlds have equal outlines, in whatever order they met their types.
type outline struct {
	scope         plan.Scope
	version       int // of the format
	slots         int
	free, retired []ids.ID
	compacted     bool
	tables        []table     // by name
	orders        []poolOrder // by first owner, then field
	families      []family    // by parent
	disabled      []ids.ID    // by slot
	pools         rows.Pools
	lineage       world.Lineage
	byID          map[ids.ID]position // once it is needed
	unsaved       []string            // the types that have used up IDs, though they are left out

	// The working memory is as long as the world has ever been large, so outlines are pooled.
	view      world.Contents
	tableOf   []int32 // by slot: the entity's place in tables, plus one
	positions ids.Positions
	encoded   []byte
}

// A table is the entities of one type.
type table struct {
	*rows.View // without holes
	name       string
	fields     []*plan.Field
	pools      []*rows.View // beside fields: that of a sidecar
}

// A poolOrder is the order of the sidecars of one type.
type poolOrder struct {
	typ    *plan.Type
	field  string // of the first owner
	owners []ids.ID
}

type family struct {
	parent   ids.ID
	children []ids.ID
}

var outlines = sync.Pool{New: func() any { return new(outline) }}

// outlineWorld returns the outline of w. It refuses a save that this very world could not load.
func outlineWorld(w *world.World) *outline { return outlineAs(Version, w, plan.Saved) }

// outlineAs is outlineWorld for any scope, and any version of the format.
func outlineAs(version int, w *world.World, scope plan.Scope) *outline {
	o := outlines.Get().(*outline)
	o.version = version
	w.View(&o.view)
	o.fill(&o.view, scope)
	known := typesOf(w)
	for _, t := range o.tables {
		known.find(t.name) // which raises a fault if the name could mean two types
	}
	for _, t := range w.Tables() { // which has those whose entities have all died, too
		if !t.Plan().In(scope) {
			o.unsaved = append(o.unsaved, t.Plan().SavedName())
		}
	}
	return o
}

func outlineContents(c *world.Contents, scope plan.Scope) *outline {
	o := outlines.Get().(*outline)
	o.version = Version
	o.fill(c, scope)
	return o
}

// release ends o, and keeps its working memory for another.
func (o *outline) release() {
	o.view.Drop()
	o.positions.Index(nil)
	*o = outline{free: o.free[:0], view: o.view, tableOf: o.tableOf, positions: o.positions, encoded: o.encoded}
	outlines.Put(o)
}

func (o *outline) fill(c *world.Contents, scope plan.Scope) {
	o.scope = scope
	o.slots = c.Slots
	o.lineage = c.Lineage
	o.compacted = c.Compacted
	o.pools = make(rows.Pools, len(c.Pools))
	for _, pool := range c.Pools {
		o.pools[pool.Plan()] = pool
	}
	leftOut := o.addTables(c.Tables)
	o.free = append(o.free, leftOut.Free...)
	o.free = append(o.free, c.Free...)
	for _, slot := range slices.Concat(leftOut.Retired, c.Retired) {
		o.retired = append(o.retired, ids.New(slot, ids.LastGeneration))
	}
	if len(c.Pools)+len(c.Families)+len(c.Disabled) > 0 {
		o.indexTables()
		o.addOrders()
		o.addFamilies(c)
		o.disabled = keptDisabled(c.Disabled, c.Families, c.Children, o.isLeftOut)
	}
}

// addTables returns the slots of the entities that are left out. Those are free in the file, and are issued last.
func (o *outline) addTables(all []*rows.View) (leftOut ids.Unused) {
	for _, entities := range all {
		if o.includes(entities.Plan()) {
			o.tables = append(o.tables, o.newTable(entities.Packed()))
			continue
		}
		o.unsaved = append(o.unsaved, entities.Plan().SavedName())
		for _, id := range entities.Packed().Owners() {
			leftOut.Release(id)
		}
	}
	slices.SortFunc(o.tables, func(a, b table) int { return cmp.Compare(a.name, b.name) })
	for i := 1; i < len(o.tables); i++ {
		if a, b := &o.tables[i-1], &o.tables[i]; a.name == b.name {
			refuseNamesakes(a.name, a.Plan(), b.Plan())
		}
	}
	return leftOut
}

func (o *outline) newTable(entities *rows.View) table {
	typ := entities.Plan()
	fault.Check(typ.CheckEntity(o.scope))
	t := table{View: entities, name: typ.SavedName(), fields: typ.EntityFields(o.scope)}
	t.pools = make([]*rows.View, len(t.fields))
	for i, f := range t.fields {
		if f.Storage == plan.Sidecar {
			t.pools[i] = cmp.Or(o.pools[f.Type], rows.Empty)
		}
	}
	return t
}

func (o *outline) indexTables() {
	o.tableOf = mem.Lengthen(o.tableOf[:0], o.slots)
	for i, t := range o.tables {
		for _, id := range t.Owners() {
			o.tableOf[id.Index()] = int32(i) + 1
		}
	}
}

// has reports whether an entity is in the outline.
func (o *outline) has(id ids.ID) bool {
	if o.byID == nil {
		o.byID = o.positionsByID()
	}
	return o.byID[id].table != nil
}

func (o *outline) isLeftOut(id ids.ID) bool { return o.tableOf[id.Index()] == 0 }

func (o *outline) addOrders() {
	type sidecarField struct {
		table int // as in tableOf
		name  string
	}
	fieldsOf := map[*rows.View][]sidecarField{}
	for i, t := range o.tables {
		for k, pool := range t.pools {
			if pool != nil && pool != rows.Empty {
				fieldsOf[pool] = append(fieldsOf[pool], sidecarField{i + 1, t.fields[k].Name})
			}
		}
	}
	names := make([]string, len(o.tables)+1) // by tableOf: the field for the pool in hand, if the table stores one
	fieldOf := func(id ids.ID) string { return names[o.tableOf[id.Index()]] }
	for pool, fields := range fieldsOf {
		for _, f := range fields {
			names[f.table] = f.name
		}
		owners := slices.Clone(pool.Packed().Owners())
		owners = slices.DeleteFunc(owners, func(id ids.ID) bool { return fieldOf(id) == "" })
		if len(owners) > 0 {
			o.orders = append(o.orders, poolOrder{pool.Plan(), fieldOf(owners[0]), owners})
		}
		for _, f := range fields {
			names[f.table] = ""
		}
	}
	slices.SortFunc(o.orders, func(a, b poolOrder) int {
		return cmp.Or(a.owners[0].Compare(b.owners[0]), cmp.Compare(a.field, b.field))
	})
}

func (o *outline) addFamilies(c *world.Contents) {
	families, children := o.keptTree(c)
	for _, f := range families {
		o.families = append(o.families, family{f.Parent, children[:f.Len]})
		children = children[f.Len:]
	}
}

func (o *outline) childrenOf(parent ids.ID) []ids.ID {
	byParent := func(f family, id ids.ID) int { return f.parent.Compare(id) }
	if i, found := slices.BinarySearchFunc(o.families, parent, byParent); found {
		return o.families[i].children
	}
	return nil
}

// table returns the table with a name, or nil.
func (o *outline) table(name string) *table {
	byName := func(t table, name string) int { return cmp.Compare(t.name, name) }
	if i, found := slices.BinarySearchFunc(o.tables, name, byName); found {
		return &o.tables[i]
	}
	return nil
}

// types returns the types of the tables, and then the given ones that interfaces hold, by name.
func (o *outline) types(concretes map[string]*plan.Type) (types []*plan.Type) {
	for _, t := range o.tables {
		types = append(types, t.Plan())
	}
	for _, name := range slices.Sorted(maps.Keys(concretes)) {
		types = append(types, concretes[name])
	}
	return types
}

// bytes returns about the memory that it takes to load all that the outline has.
func (o *outline) bytes() int64 {
	bytes := int64(o.slots) * slotBytes
	for _, t := range o.tables {
		bytes += int64(t.Len()) * t.Plan().Bytes()
	}
	return bytes
}

// field returns what the i'th field holds in a row. It asks the pool for a sidecar, and does not trust the entity.
func (t *table) field(row, i int) plan.Value {
	if pool := t.pools[i]; pool != nil {
		return t.fields[i].Type.At(pool.Find(t.Owners()[row]))
	}
	return t.Value(row).Field(t.fields[i])
}

// eachRow calls f for every row, and names the entity in any fault.
func (t *table) eachRow(f func(row int)) {
	row := 0
	where := func() string { return fmt.Sprint(t.Plan().Go, " ", t.Owners()[row]) }
	fault.Within(where, func() {
		for ; row < t.Len(); row++ {
			f(row)
		}
	})
}
