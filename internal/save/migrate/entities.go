package migrate

import (
	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/save/names"
	"github.com/entities/entities/internal/world"
)

// Entities holds the migrations of entity types. A file's entities are first read as their old types. They are migrated
// at the end of the load, when they have their IDs. The zero Entities is empty.
type Entities struct {
	all       []*Migration
	byOld     map[*plan.Type]*Migration
	directory names.Directory // of the old types
}

// Add adds a migration. It raises a fault if another migration starts from the same name and version, or if the
// migrations would form a cycle.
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

// Last returns the type at the end of the chain of migrations from t. That is t itself if no migration starts from t.
func (m *Entities) Last(t *plan.Type) *plan.Type {
	for m.byOld[t] != nil {
		t = m.byOld[t].New
	}
	return t
}

// Stages returns t, followed by each type in the chain of migrations from t.
func (m *Entities) Stages(t *plan.Type) []*plan.Type {
	stages := []*plan.Type{t}
	for step := m.byOld[t]; step != nil; step = m.byOld[step.New] {
		stages = append(stages, step.New)
	}
	return stages
}

// Run migrates an entity step by step until it has the type to, which must be one of the Stages of the entity's type.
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

// OldTypes returns the types that have the given name and from which a migration starts.
func (m *Entities) OldTypes(name string) (types []*plan.Type) {
	for _, i := range m.directory.Find(name) {
		types = append(types, m.all[i].Old)
	}
	return types
}

// All returns the migrations. The caller must not modify the slice.
func (m *Entities) All() []*Migration { return m.all }
