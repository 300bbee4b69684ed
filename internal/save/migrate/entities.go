package migrate

import (
	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/save/names"
	"github.com/entities/entities/internal/world"
)

// Entities has the migrations of entity types. A file's entities are read as the old type, and migrated last,
// when they have their IDs. The zero Entities has none.
type Entities struct {
	all       []*Migration
	byOld     map[*plan.Type]*Migration
	directory names.Directory // of the old types
}

// Add adds a migration, or raises a fault if it is at odds with another.
func (m *Entities) Add(added *Migration) {
	old := added.Old
	if other := m.Find(old.SavedName(), old.Version()); other != nil {
		fault.Raise("two migrations start from version %d of %s, as a %v and as a %v; drop one",
			old.Version(), old.SavedName(), other.Go, old.Go)
	}
	if m.Last(added.New) == old {
		refuseCycle(added)
	}
	if m.byOld == nil {
		m.byOld = map[*plan.Type]*Migration{}
	}
	m.directory.AddType(len(m.all), old)
	m.all = append(m.all, added)
	m.byOld[old] = added
}

// Find returns the old type with a name and a version, or nil.
func (m *Entities) Find(name string, version int) *plan.Type {
	for _, i := range m.directory.Find(name) {
		if old := m.all[i].Old; old.Version() == version {
			return old
		}
	}
	return nil
}

// Last returns the type that the migrations from t end at.
func (m *Entities) Last(t *plan.Type) *plan.Type {
	for m.byOld[t] != nil {
		t = m.byOld[t].New
	}
	return t
}

// Stages returns a type, and those that it is migrated to in turn.
func (m *Entities) Stages(t *plan.Type) []*plan.Type {
	stages := []*plan.Type{t}
	for step := m.byOld[t]; step != nil; step = m.byOld[step.New] {
		stages = append(stages, step.New)
	}
	return stages
}

// Run migrates an entity until it is of the given type, which must be one of its Stages.
func (m *Entities) Run(id ids.ID, entity plan.Value, to *plan.Type) plan.Value {
	for entity.Type != to {
		before := world.HeaderOf(entity)
		before.Set(id)
		flags := before.Flags
		entity = m.byOld[entity.Type].Run(entity)
		if after := world.HeaderOf(entity); *after == (world.Header{}) {
			after.Flags = flags
		}
	}
	return entity
}

// OldTypes returns the types with a name that are migrated.
func (m *Entities) OldTypes(name string) (types []*plan.Type) {
	for _, i := range m.directory.Find(name) {
		types = append(types, m.all[i].Old)
	}
	return types
}

// All returns the migrations, to be read only.
func (m *Entities) All() []*Migration { return m.all }
