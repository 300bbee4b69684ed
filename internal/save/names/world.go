package names

import (
	"slices"
	"sync/atomic"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/world"
)

// World finds a world's entity types by their names in files. It is immutable.
type World struct {
	plans     []*plan.Type
	names     []string
	directory Directory
}

// Of returns the entity types that w knows. The result is cached in w until w learns another type.
func Of(w *world.World) *World {
	kept := world.Cached(w, func() *atomic.Pointer[World] { return new(atomic.Pointer[World]) })
	known := w.Known()
	if types := kept.Load(); types != nil && len(types.plans) == len(known) {
		return types
	}
	types := new(World)
	for i, table := range known {
		types.plans = append(types.plans, table.Plan())
		types.names = append(types.names, table.Plan().SavedName())
		types.directory.AddType(i, table.Plan())
	}
	isUnsaved := func(t *plan.Type) bool { return !t.In(plan.Saved) }
	VersionedStructs(slices.DeleteFunc(slices.Clone(types.plans), isUnsaved)) // called only to check for name clashes
	kept.Store(types)
	return types
}

// Find returns the type that a name stands for, or nil. It raises a fault if the name could mean several types.
func (t *World) Find(name string) *plan.Type {
	found := t.directory.Find(name)
	if len(found) > 1 {
		RefuseNamesakes(name, t.plans[found[0]], t.plans[found[1]])
	}
	if found == nil {
		return nil
	}
	return t.plans[found[0]]
}

// RefuseNamesakes raises the fault for a name that two entity types have.
func RefuseNamesakes(name string, a, b *plan.Type) {
	fault.Raise("the name %s could mean %v or %v; tag the base of one `entity:\"name=…\"`, or drop a was=",
		fault.Quote(name), a.Go, b.Go)
}

// Knows reports whether a name stands for any of the types.
func (t *World) Knows(name string) bool { return t.directory.Find(name) != nil }

// All returns the types. The caller must not modify the slice.
func (t *World) All() []*plan.Type { return t.plans }

// Names returns the saved names of the types. The caller must not modify the slice.
func (t *World) Names() []string { return t.names }
