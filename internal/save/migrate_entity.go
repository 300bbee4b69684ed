package save

import (
	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/rows"
	"github.com/entities/entities/internal/world"
)

// A Migration turns values of one type into another.
type Migration struct {
	Old, New *plan.Type
	Call     func(old plan.Value) plan.Value
}

// run returns what the migration makes of a value. That shares nothing, and has its columns.
func (m *Migration) run(old plan.Value) plan.Value {
	return fault.Must(m.Call(old).Clone()).Standalone()
}

func refuseCycle(m *Migration) {
	fault.Raise("the migrations go round in a cycle, from %v to %v and back; drop one", m.Old.Go, m.New.Go)
}

// EntityMigrations has the migrations of entity types. A file's entities are read as the old type, and migrated last,
// when they have their IDs. The zero Migrations has none.
type EntityMigrations struct {
	all       []*Migration
	byOld     map[*plan.Type]*Migration
	directory directory // of the old types
}

// Add adds a migration, or raises a fault if it is at odds with another.
func (m *EntityMigrations) Add(added *Migration) {
	old := added.Old
	if other := m.find(old.SavedName(), old.Version()); other != nil {
		fault.Raise("two migrations start from version %d of %s, as a %v and as a %v; drop one",
			old.Version(), old.SavedName(), other.Go, old.Go)
	}
	if m.last(added.New) == old {
		refuseCycle(added)
	}
	if m.byOld == nil {
		m.byOld = map[*plan.Type]*Migration{}
	}
	m.directory.addType(len(m.all), old)
	m.all = append(m.all, added)
	m.byOld[old] = added
}

// find returns the old type with a name and a version, or nil.
func (m *EntityMigrations) find(name string, version int) *plan.Type {
	for _, i := range m.directory.find(name) {
		if old := m.all[i].Old; old.Version() == version {
			return old
		}
	}
	return nil
}

// last returns the type that the migrations from t end at.
func (m *EntityMigrations) last(t *plan.Type) *plan.Type {
	for m.byOld[t] != nil {
		t = m.byOld[t].New
	}
	return t
}

// Stages returns a type, and those that it is migrated to in turn.
func (m *EntityMigrations) Stages(t *plan.Type) []*plan.Type {
	stages := []*plan.Type{t}
	for step := m.byOld[t]; step != nil; step = m.byOld[step.New] {
		stages = append(stages, step.New)
	}
	return stages
}

// Run migrates an entity until it is of the given type, which must be one of its Stages.
func (m *EntityMigrations) Run(id ids.ID, entity plan.Value, to *plan.Type) plan.Value {
	for entity.Type != to {
		before := world.HeaderOf(entity)
		before.Set(id)
		flags := before.Flags
		entity = m.byOld[entity.Type].run(entity)
		if after := world.HeaderOf(entity); *after == (world.Header{}) {
			after.Flags = flags
		}
	}
	return entity
}

// migrate moves the entities of old types to the tables of today's.
func (b *Builder) migrate() {
	migrations := &b.loader.EntityMigrations
	for _, old := range b.tables { // without those that are added meanwhile
		last := migrations.last(old.Plan())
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

// typeOf returns the type to read for a name and a version in a file, or nil if the name is not known at all.
func (l *Loader) typeOf(name string, version int) *plan.Type {
	today := l.newestNamed(name)
	if today == nil {
		return nil
	}
	old := l.EntityMigrations.find(name, version)
	if old == nil {
		old = l.EntityMigrations.find(today.SavedName(), version)
	}
	if old == nil {
		if today.Version() != version || l.types.find(name) != today {
			refuseVersion(name, version, version, today)
		}
		return today
	}
	last := l.EntityMigrations.last(old)
	if inWorld := l.types.find(last.SavedName()); inWorld != nil && inWorld != last {
		refuseVersion(name, version, last.Version(), inWorld)
	}
	return old
}

// refuseVersion raises the fault for a type whose migrations have reached a version that is not today's.
func refuseVersion(name string, stored, reached int, today *plan.Type) {
	if stored > today.Version() {
		fault.Raise("%s was saved at version %d by a newer game, and this one has version %d",
			fault.Quote(name), stored, today.Version())
	}
	fault.Raise("%s was saved at version %d, and this game has version %d; "+
		"pass a snapshot.Migrate from version %d to %v", fault.Quote(name), stored, today.Version(), reached, today.Go)
}

// newestNamed returns the world's type with a name, or else the newest old type that has it, or nil.
func (l *Loader) newestNamed(name string) *plan.Type {
	newest := l.types.find(name)
	if newest != nil {
		return newest
	}
	for _, i := range l.EntityMigrations.directory.find(name) {
		if old := l.EntityMigrations.all[i].Old; newest == nil || old.Version() > newest.Version() {
			newest = old
		}
	}
	return newest
}
