package image

import (
	"slices"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/rows"
	"github.com/entities/entities/internal/save/schema"
	"github.com/entities/entities/internal/shape"
	"github.com/entities/entities/internal/world"
)

// Migrations has those of entity types. A file's entities are read as the old type, and migrated last, when they have their IDs.
type Migrations struct {
	all       []*schema.Migration
	byOld     map[*shape.Shape]*schema.Migration
	directory schema.Directory // of the old types
}

// Add adds a migration, or raises a fault if it is at odds with another.
func (m *Migrations) Add(added *schema.Migration) {
	name, was := schema.Names(added.Old)
	if other := m.find(name, added.Old.Version()); other != nil {
		schema.Raise("two migrations start from version %d of %s, as a %v and as a %v; drop one", added.Old.Version(), name, other.Type, added.Old.Type)
	}
	if m.last(added.New) == added.Old {
		schema.Raise("the migrations go round in a cycle, from %v to %v and back; drop one", added.Old.Type, added.New.Type)
	}
	if m.byOld == nil {
		m.byOld = map[*shape.Shape]*schema.Migration{}
	}
	m.directory.Add(len(m.all), name, was)
	m.all, m.byOld[added.Old] = append(m.all, added), added
}

// find returns the old type with a name and a version, or nil.
func (m *Migrations) find(name string, version int) *shape.Shape {
	for _, i := range m.directory.Find(name) {
		if m.all[i].Old.Version() == version {
			return m.all[i].Old
		}
	}
	return nil
}

// last returns the type that the migrations from s end at.
func (m *Migrations) last(s *shape.Shape) *shape.Shape {
	for m.byOld[s] != nil {
		s = m.byOld[s].New
	}
	return s
}

// stages returns a type, and those that it is migrated to in turn.
func (m *Migrations) stages(e *schema.Entity) []*schema.Entity {
	all := []*schema.Entity{e}
	for step := m.byOld[e.Go]; step != nil; step = m.byOld[step.New] {
		if next := schema.Of(step.New, e.Mode); !next.Skipped {
			all = append(all, next)
		}
	}
	return all
}

// run migrates an entity until it is of the given type, which must be one of its stages.
func (m *Migrations) run(id ids.ID, from, to *shape.Shape, entity mem.Addr) mem.Addr {
	for from != to {
		step, before := m.byOld[from], mem.Field[world.Header](entity, from.Base)
		before.Set(id)
		flags := before.Flags
		entity, from = step.Run(entity), step.New
		if after := mem.Field[world.Header](entity, from.Base); *after == (world.Header{}) {
			after.Flags = flags
		}
	}
	return entity
}

// migrate moves the entities of old types to the tables of today's.
func (b *builder) migrate() {
	for _, e := range slices.Clone(b.entities) {
		last := b.migrations.last(e.Go)
		if last == e.Go {
			continue
		}
		old := b.img.table(e.Go)
		_, list := b.EnsureTable(schema.Of(last, e.Mode))
		list.Grow(old.Len())
		for row, id := range old.Owners() {
			schema.Within(func() string { return "migrating " + e.Name + " " + id.String() }, func() {
				last.Assign(list.Push(id), b.migrations.run(id, e.Go, last, old.At(row)))
			})
		}
		old.CopyFrom(rows.Empty)
	}
}

// typeOf returns the type to read for a name and a version in a file, or nil if the name is not known at all.
func (l *Loader) typeOf(name string, version int) *shape.Shape {
	old := l.Migrations.find(name, version)
	today := l.today(name)
	if old == nil && today != nil {
		todaysName, _ := schema.Names(today)
		old = l.Migrations.find(todaysName, version)
	}
	reached := version
	if old != nil {
		last := l.Migrations.last(old)
		lastName, _ := schema.Names(last)
		if today = l.types.find(lastName); today == nil || today == last {
			return old
		}
		reached = last.Version()
	} else if today == nil || today.Version() == version && l.types.find(name) == today {
		return today
	}
	if version > today.Version() {
		schema.Raise("%s was saved at version %d by a newer game, and this one has version %d", schema.Quote(name), version, today.Version())
	}
	schema.Raise("%s was saved at version %d, and this game has version %d; pass a snapshot.Migrate from version %d to %v",
		schema.Quote(name), version, today.Version(), reached, today.Type)
	return nil
}

// today returns the type that a name stands for now, or nil.
func (l *Loader) today(name string) *shape.Shape {
	if found := l.types.find(name); found != nil {
		return found
	}
	var newest *shape.Shape
	for _, i := range l.Migrations.directory.Find(name) {
		if old := l.Migrations.all[i].Old; newest == nil || old.Version() > newest.Version() {
			newest = old
		}
	}
	return newest
}
