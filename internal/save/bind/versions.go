package bind

import (
	"slices"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/save"
	"github.com/entities/entities/internal/save/names"
	"github.com/entities/entities/internal/save/option"
)

// Versions holds the versions that a file lists for its types.
type Versions struct {
	// IsHandWritten is set for a file whose author may not have known about versions: a level, or a save that does not
	// give its format version.
	IsHandWritten bool
	// IsEntity, if set, reports whether the file has entities under a name.
	IsEntity func(name string) bool

	options   *option.Set
	entities  *names.World
	names     []string
	numbers   []int
	directory names.Directory
	stored    map[*plan.Type]int // see Of
}

// NewVersions returns an empty list, for a program that knows the given types.
func NewVersions(options *option.Set, entities *names.World) *Versions {
	return &Versions{options: options, entities: entities, stored: map[*plan.Type]int{}}
}

// Add records that the file lists a version under a name.
func (f *Versions) Add(name string, version int) {
	if f.directory.Has(name) {
		save.RefuseDuplicateKey(name)
	}
	f.directory.Add(len(f.names), name)
	f.names = append(f.names, name)
	f.numbers = append(f.numbers, version)
}

// Listed returns the version that the file lists under a name, or 0.
func (f *Versions) Listed(name string) int {
	if found := f.directory.Find(name); found != nil {
		return f.numbers[found[0]]
	}
	return 0
}

// listedFor returns the version that the file lists for a struct, under its name or a former one, or 0.
func (f *Versions) listedFor(t *plan.Type) int {
	for _, name := range t.AllNames() {
		if version := f.Listed(name); version > 0 && !f.isOfEntity(name) {
			return version
		}
	}
	return 0
}

func (f *Versions) isOfEntity(name string) bool { return f.IsEntity != nil && f.IsEntity(name) }

// AreCurrent reports whether each struct that a value of t can hold was stored at today's version.
func (f *Versions) AreCurrent(t *plan.Type) bool {
	if len(f.names) == 0 {
		return len(t.Versioned()) == 0
	}
	return !slices.ContainsFunc(t.Reachable(plan.Saved), func(inner *plan.Type) bool {
		return inner.Bases == 0 && inner.IsStruct() && max(1, f.listedFor(inner)) != inner.Version()
	})
}

// Of returns the version at which the values of t were stored. If that is uncertain, it raises a fault and does not
// guess.
func (f *Versions) Of(t *plan.Type) int {
	if t.Tags.Version <= 1 && len(f.names) == 0 {
		return 1
	}
	version, known := f.stored[t]
	if !known {
		version = f.lookUp(t)
		f.stored[t] = version
	}
	return version
}

func (f *Versions) lookUp(t *plan.Type) int {
	if !t.IsStruct() || t.Bases > 0 {
		return t.Version()
	}
	if version := f.listedFor(t); version > 0 || t.Version() == 1 {
		return max(1, version)
	}
	f.RefuseIfHandWritten(t.SavedName(), t)
	newest := f.newest()
	for i, name := range f.names {
		// The file lists a version that no known struct of that name has reached, so the entry may be t under a former
		// name.
		if newest[names.Fold(name)] < f.numbers[i] && !f.isOfEntity(name) {
			fault.Raise("the file gives no version of %s, but version %[3]d of %[2]s, which this game does not know; "+
				"if that has been renamed, add was=%[2]s to its tag, and otherwise pass a value of it to snapshot.Types",
				t.SavedName(), fault.Quote(name), f.numbers[i])
		}
	}
	return 1
}

// RefuseIfHandWritten raises a fault if the file is hand-written. It is called for a type above version 1 that the file
// does not list, since the author could have meant any version.
func (f *Versions) RefuseIfHandWritten(name string, today *plan.Type) {
	if f.IsHandWritten {
		fault.Raise(`the type %[1]s is now at version %[2]d, and the file does not say which it was typed for; `+
			`add "versions": {%[3]q: %[2]d} beside "entities", or the older number`,
			fault.Quote(name), today.Version(), name)
	}
}

// newest returns the highest version that the program knows of each struct, indexed by its case-folded current and
// former names.
func (f *Versions) newest() map[string]int {
	newest := map[string]int{}
	types := slices.Concat(f.entities.All(), f.options.Concretes.All())
	for _, m := range slices.Concat(f.options.EntityMigrations.All(), f.options.ValueMigrations.All()) {
		types = append(types, m.Old, m.New)
	}
	for _, t := range types {
		for _, inner := range t.Reachable(plan.Saved) {
			for _, name := range inner.AllNames() {
				newest[names.Fold(name)] = max(newest[names.Fold(name)], inner.Version())
			}
		}
	}
	return newest
}
