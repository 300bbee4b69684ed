package save

import (
	"cmp"
	"maps"
	"slices"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/world"
)

// This file has the versions of the structs that are not entities. migrate_entity.go has the versions of entities.

func versionedEntities(types []*plan.Type) (versioned []*plan.Type) {
	for _, t := range types {
		if t.Bases > 0 && t.Version() > 1 {
			versioned = append(versioned, t)
		}
	}
	return versioned
}

// versionedStructs returns those above version 1 that values of some types can hold, by name. A file tells them by
// their names alone, so it raises a fault if another type there has one of those.
func versionedStructs(types []*plan.Type) []*plan.Type {
	byName := map[string]*plan.Type{}
	for _, t := range types {
		for _, inner := range t.Versioned() {
			byName[inner.SavedName()] = inner
		}
	}
	if len(byName) == 0 {
		return nil
	}
	for _, t := range types {
		for _, inner := range t.Reachable(plan.Saved) {
			if other := byName[inner.SavedName()]; other != nil && other.Go != inner.Go && isStruct(inner) {
				refuseVersionedNamesakes(other, inner)
			}
		}
	}
	byNames := func(a, b *plan.Type) int { return cmp.Compare(a.SavedName(), b.SavedName()) }
	return slices.SortedFunc(maps.Values(byName), byNames)
}

func isStruct(t *plan.Type) bool { return t.Structure.Kind == plan.Struct }

// refuseVersionedNamesakes panics, since the mistake is in the program and not in any data.
func refuseVersionedNamesakes(a, b *plan.Type) {
	world.Panicf("snapshot: %v and %v are both saved as %s, which has a version, so a file could not tell them apart; "+
		"give one a field _ struct{} `entity:\"name=…\"`", a.Go, b.Go, a.SavedName())
}

// nameBytes is about what it takes to keep a name from a file.
const nameBytes = 128

// fileVersions has the versions that a file lists.
type fileVersions struct {
	loader    *Loader
	names     []string
	numbers   []int
	directory directory
	// isHandWritten is set for a file that does not give its format's version, and may not know of the types' either.
	isHandWritten bool
	// isEntity, if set, reports whether the file has entities under a name.
	isEntity func(name string) bool
	stored   map[*plan.Type]int // see of
}

func (f *fileVersions) add(name string, version int) {
	if f.directory.exact[name] != nil {
		refuseDuplicateKey(name)
	}
	f.directory.add(len(f.names), name)
	f.names = append(f.names, name)
	f.numbers = append(f.numbers, version)
}

// listed returns the version that the file lists under a name, or 0.
func (f *fileVersions) listed(name string) int {
	if found := f.directory.find(name); found != nil {
		return f.numbers[found[0]]
	}
	return 0
}

// listedFor returns the version that the file lists for a struct, under its name or a former one, or 0.
func (f *fileVersions) listedFor(t *plan.Type) int {
	for _, name := range t.AllNames() {
		if version := f.listed(name); version > 0 && !f.isOfEntity(name) {
			return version
		}
	}
	return 0
}

func (f *fileVersions) isOfEntity(name string) bool { return f.isEntity != nil && f.isEntity(name) }

// areCurrent reports whether each struct that a value of t can hold was stored at today's version.
func (f *fileVersions) areCurrent(t *plan.Type) bool {
	if len(f.names) == 0 {
		return len(t.Versioned()) == 0
	}
	return !slices.ContainsFunc(t.Reachable(plan.Saved), func(inner *plan.Type) bool {
		return inner.Bases == 0 && isStruct(inner) && max(1, f.listedFor(inner)) != inner.Version()
	})
}

// of returns the version at which the values of t were stored. It raises a fault rather than guess.
func (f *fileVersions) of(t *plan.Type) int {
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

func (f *fileVersions) lookUp(t *plan.Type) int {
	if !isStruct(t) || t.Bases > 0 {
		return t.Version()
	}
	if version := f.listedFor(t); version > 0 || t.Version() == 1 {
		return max(1, version)
	}
	f.refuseIfHandWritten(t.SavedName(), t)
	newest := f.loader.newestVersions()
	for i, name := range f.names {
		if newest[fold(name)] < f.numbers[i] && !f.isOfEntity(name) { // an older struct of that name does not account for it
			fault.Raise("the file gives no version of %s, but version %[3]d of %[2]s, which this game does not know; "+
				"if that has been renamed, add was=%[2]s to its tag, and otherwise pass a value of it to snapshot.Types",
				t.SavedName(), fault.Quote(name), f.numbers[i])
		}
	}
	return 1
}

// refuseIfHandWritten is for a type above version 1 that the file does not list.
func (f *fileVersions) refuseIfHandWritten(name string, today *plan.Type) {
	if f.isHandWritten {
		fault.Raise(`the type %[1]s is now at version %[2]d, and the file does not say which it was typed for; `+
			`add "versions": {%[3]q: %[2]d} beside "entities", or the older number`,
			fault.Quote(name), today.Version(), name)
	}
}

// newestVersions returns the highest version that the loader knows of each struct, by its names in folded case.
func (l *Loader) newestVersions() map[string]int {
	newest := map[string]int{}
	types := slices.Concat(l.types.plans, l.Concretes.plans)
	for _, m := range slices.Concat(l.EntityMigrations.all, l.ValueMigrations.all) {
		types = append(types, m.Old, m.New)
	}
	for _, t := range types {
		for _, inner := range t.Reachable(plan.Saved) {
			for _, name := range inner.AllNames() {
				newest[fold(name)] = max(newest[fold(name)], inner.Version())
			}
		}
	}
	return newest
}
