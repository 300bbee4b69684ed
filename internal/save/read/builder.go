package read

import (
	"iter"
	"slices"
	"sync"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/rows"
	"github.com/entities/entities/internal/save"
	"github.com/entities/entities/internal/save/names"
	"github.com/entities/entities/internal/world"
)

// A Builder assembles the contents of a world from untrusted data. It raises a fault for anything that would break the
// invariants of world.Contents.
type Builder struct {
	loader       *Loader
	contents     world.Contents
	tables       []*builtTable
	byType       map[*plan.Type]*builtTable
	orders       map[*plan.Type][]ids.ID // for each sidecar type, the owners that come first in its pool
	tree         ids.Tree
	linksSkipped bool // the tree still links an entity that is skipped
	slots        []claim
	maxSlots     int // a slot with this index or higher is refused

	// Working memory.
	positions ids.Positions
	list      []ids.ID
}

// A builtTable holds the entities of one type. Their sidecar fields do not point into a pool yet, and may point at any
// memory.
type builtTable struct {
	rows.List
	use slotUse // the slotUse of the slots of this table's entities
}

// Builders are pooled, because the size of their lists follows the most slots that the world has ever had.
var builders = sync.Pool{New: func() any { return new(Builder) }}

// NewBuilder returns an empty builder, which is valid until its Release or the loader's Close.
func (l *Loader) NewBuilder(maxSlots int) *Builder {
	b := builders.Get().(*Builder)
	b.loader = l
	b.byType = map[*plan.Type]*builtTable{}
	b.orders = map[*plan.Type][]ids.ID{}
	b.maxSlots = min(maxSlots, ids.MaxSlots)
	l.builders = append(l.builders, b)
	return b
}

// Release returns b to the pool. b must be the newest unreleased builder of its loader. The entities that b has built
// stay valid.
func (b *Builder) Release() {
	l := b.loader
	l.builders = l.builders[:len(l.builders)-1]
	b.tree.Clear()
	b.positions.Index(nil)
	*b = Builder{
		contents:  world.Contents{Unused: ids.Unused{Free: b.contents.Free[:0]}},
		tree:      b.tree,
		slots:     b.slots[:0],
		positions: b.positions,
		list:      b.list,
	}
	builders.Put(b)
}

// table returns the table of a type, and adds it if there is none.
func (b *Builder) table(t *plan.Type) *builtTable {
	if last := len(b.tables) - 1; last >= 0 && b.tables[last].Plan() == t { // nearly always
		return b.tables[last]
	}
	if b.byType[t] == nil {
		table := &builtTable{use: slotUse(len(b.tables) + 1)}
		table.Init(t)
		b.tables = append(b.tables, table)
		b.byType[t] = table
	}
	return b.byType[t]
}

// addAll adds all the entities of a type, as zero values.
func (b *Builder) addAll(t *plan.Type, owners []ids.ID) *rows.List {
	if b.byType[t] != nil {
		refuseListedTwice(t)
	}
	table := b.table(t)
	b.grow(table, len(owners))
	for _, id := range owners {
		b.claim(id, table.use)
		table.Push(id)
	}
	return &table.List
}

func (b *Builder) grow(t *builtTable, n int) {
	fault.Check(b.loader.Budget.Spend(int64(n), t.Plan().Bytes()))
	if n > t.Room() {
		fault.RaiseAs(fault.ErrTooLarge, "the data has more entities of %v than a world can hold", t.Plan().Go)
	}
	t.Grow(n)
}

func refuseListedTwice(t *plan.Type) {
	fault.Damaged("duplicate key: the entities of %v are listed twice; merge the two lists", t.Go)
}

// A Row refers to an entity in a builder. The entity may have no ID yet. The zero Row refers to no entity.
type Row struct {
	table *builtTable
	index int
}

// Exists is false for the zero Row.
func (r Row) Exists() bool { return r.table != nil }

// ID returns the entity's ID, or the zero ID.
func (r Row) ID() ids.ID {
	if !r.Exists() {
		return ids.ID{}
	}
	return r.table.Owners()[r.index]
}

// Value returns the entity.
func (r Row) Value() plan.Value { return r.table.Value(r.index) }

// Add adds a zero entity without an ID.
func (b *Builder) Add(t *plan.Type) Row {
	table := b.table(t)
	b.grow(table, 1)
	table.Push(ids.ID{})
	return Row{table, table.Len() - 1}
}

// SetID gives an entity the ID that the file specifies. The entity must not have an ID yet.
func (b *Builder) SetID(r Row, id ids.ID) {
	b.claim(id, r.table.use)
	r.table.SetOwner(r.index, id)
}

// Rows yields every entity.
func (b *Builder) Rows() iter.Seq[Row] {
	return func(yield func(Row) bool) {
		for _, table := range b.tables {
			for i := range table.Len() {
				if !yield(Row{table, i}) {
					return
				}
			}
		}
	}
}

// Tree returns the parent-child links, which the caller must not modify. Each skipped entity has been replaced by its
// children.
func (b *Builder) Tree() *ids.Tree {
	b.dropSkipped()
	return &b.tree
}

// dropSkipped removes the skipped entities from the tree and from the list of disabled entities. In both, their
// children take their place.
func (b *Builder) dropSkipped() {
	isSkipped := func(id ids.ID) bool { return b.useOf(id) == skipped }
	var families []ids.Family
	var children []ids.ID
	if b.linksSkipped {
		families, children = b.tree.AppendFamilies(nil, nil, anyID)
		b.tree.Clear()
		b.tree.LinkFamilies(ids.Splice(families, children, isSkipped))
		b.linksSkipped = false
	}
	b.contents.Disabled = save.KeptDisabled(b.contents.Disabled, families, children, isSkipped)
}

func anyID(ids.ID) bool { return true }

// Link makes each of children the last child of parent.
func (b *Builder) Link(parent ids.ID, children ...ids.ID) {
	for _, child := range children {
		b.mustBeEntity("the tree", parent)
		b.mustBeEntity("the tree", child)
		switch other := b.tree.Parent(child); {
		case !other.IsZero():
			fault.Damaged("%v is already a child of %v; list it once", child, other)
		case b.tree.Contains(child, parent):
			fault.Damaged("parent cycle: %v cannot be a child of %v, which is itself or lies below it", child, parent)
		default:
			b.tree.Link(child, parent)
			b.linksSkipped = b.linksSkipped || b.useOf(child) == skipped || b.useOf(parent) == skipped
		}
	}
}

// MoveLast makes child the last child of its parent.
func (b *Builder) MoveLast(child ids.ID) {
	parent := b.tree.Parent(child)
	b.tree.Cut(child)
	b.tree.Link(child, parent)
}

// Parent returns what Link has made the parent of an entity, or the zero ID.
func (b *Builder) Parent(child ids.ID) ids.ID { return b.tree.Parent(child) }

func (b *Builder) mustBeEntity(namer string, id ids.ID) {
	if use := b.useOf(id); !use.isEntity() && use != skipped {
		fault.Damaged("%s names %v, but no entity has that ID; remove it, or give an entity that ID", namer, id)
	}
}

// Order records which owners come first in a sidecar pool. A file identifies the pool by field, the name of the
// sidecar's field in the first owner. If that field is not a sidecar in today's type, there is no order to keep. Owners
// that do not have the sidecar are ignored.
func (b *Builder) Order(field string, owners []ids.ID) {
	if len(owners) == 0 || !b.useOf(owners[0]).isEntity() {
		return
	}
	stored := b.tables[b.useOf(owners[0])-1].Plan()
	// A migration may keep either the sidecar's type or its field's name, so look at every stage.
	for _, t := range b.loader.EntityMigrations.Stages(stored) {
		for _, i := range names.MembersNamed(t, field) {
			if f := &t.Members[i]; f.Storage == plan.Sidecar {
				b.orders[f.Type] = owners
			}
		}
	}
}

// Finish migrates the entities of old types, and returns the contents. Every slot must have been accounted for, as an
// entity's or as free, retired or skipped.
func (b *Builder) Finish() *world.Contents {
	if i := slices.IndexFunc(b.slots, func(c claim) bool { return c.use == unclaimed }); i >= 0 {
		fault.Damaged("the data is damaged: slot %d is neither in use nor free", i)
	}
	b.migrate()
	c := &b.contents
	c.Slots = len(b.slots)
	c.Families, c.Children = b.Tree().AppendFamilies(nil, nil, anyID)
	c.Disabled = b.Disabled()
	sidecars := map[*plan.Type]*attached{}
	for _, table := range b.tables {
		if table.Len() == 0 {
			continue
		}
		for row, id := range table.Owners() {
			world.HeaderOf(table.Value(row)).Set(id)
		}
		table.collectSidecars(sidecars)
		c.Tables = append(c.Tables, &table.View)
	}
	for t, values := range sidecars { // map order is harmless, since nothing depends on the order of Pools
		if len(values.owners) > 0 {
			c.Pools = append(c.Pools, b.pool(t, values))
		}
	}
	return c
}

// attached is the sidecars of one type, in the order of their entities.
type attached struct {
	owners []ids.ID
	values []plan.Value
}

func (t *builtTable) collectSidecars(into map[*plan.Type]*attached) {
	for i := range t.Plan().Sidecars {
		f := &t.Plan().Sidecars[i]
		if into[f.Type] == nil {
			into[f.Type] = new(attached)
		}
		a := into[f.Type]
		for row, id := range t.Owners() {
			if value := t.Value(row).Field(f); !value.Absent() {
				a.owners = append(a.owners, id)
				a.values = append(a.values, value)
			}
		}
	}
}

// pool builds the pool of a sidecar type, in the order that the file gave. The result has no index by slot, because
// only a world needs that index.
func (b *Builder) pool(t *plan.Type, a *attached) *rows.View {
	var pool rows.List
	pool.Init(t)
	pool.Grow(len(a.owners))
	b.positions.Index(a.owners)
	for _, id := range slices.Concat(b.orders[t], a.owners) {
		if i := b.positions.Of(id); i >= 0 && !a.values[i].Absent() {
			pool.Assign(pool.Push(id), a.values[i].Addr())
			a.values[i] = plan.Value{}
		}
	}
	return &pool.View
}

// Disable disables an entity, which must have its ID.
func (b *Builder) Disable(id ids.ID) {
	b.mustBeEntity("the list of disabled entities", id)
	b.contents.Disabled = append(b.contents.Disabled, id)
}

// Disabled returns the entities that were passed to Disable, sorted by slot. Each skipped entity has been replaced by
// its children.
func (b *Builder) Disabled() []ids.ID {
	b.dropSkipped()
	c := &b.contents
	slices.SortFunc(c.Disabled, ids.ID.Compare)
	c.Disabled = slices.Compact(c.Disabled)
	return c.Disabled
}

// migrate moves the entities of old types to the tables of today's.
func (b *Builder) migrate() {
	migrations := &b.loader.EntityMigrations
	for _, old := range b.tables { // does not visit the tables that the loop itself adds
		last := migrations.Last(old.Plan())
		if last == old.Plan() {
			continue
		}
		table := b.table(last)
		b.grow(table, old.Len())
		for row, id := range old.Owners() {
			where := func() string { return "migrating " + old.Plan().SavedName() + " " + id.String() }
			fault.Within(where, func() {
				migrated := migrations.Run(id, old.Value(row), last)
				last.At(table.Push(id)).Assign(migrated)
			})
		}
		old.CopyFrom(rows.Empty)
	}
}
