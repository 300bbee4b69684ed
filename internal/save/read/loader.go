// Package read reads saves and diffs into a world.Contents. The input is not trusted, and the result always satisfies
// the invariants of a world.
package read

import (
	"fmt"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/save"
	"github.com/entities/entities/internal/save/bind"
	"github.com/entities/entities/internal/save/migrate"
	"github.com/entities/entities/internal/save/names"
	"github.com/entities/entities/internal/save/option"
	"github.com/entities/entities/internal/world"
)

// A Loader reads files for one world.
type Loader struct {
	*option.Reading
	World *world.World // never modified by the loader

	types    *names.World
	builders []*Builder // the builders not yet released, oldest first
}

// NewLoader returns a loader for the types that w knows.
func NewLoader(w *world.World, options *option.Set) *Loader {
	return &Loader{Reading: option.NewReading(options), World: w, types: names.Of(w)}
}

// newBinder returns a binder for a save of the given format version.
func (l *Loader) newBinder(source *bind.Source, version int) *bind.Binder {
	source.Versions = bind.NewVersions(l.Set, l.types)
	source.NilText = save.NilText
	source.ShortLists = bind.RefuseShort
	if version < save.FirstExactVersion {
		source.ShortLists = bind.MigrateOrPadShort
	}
	return bind.New(source, l.Reading, bind.Saved{})
}

// Close releases the loader's builders. Any contents that the loader has returned must not be used afterwards.
func (l *Loader) Close() {
	for len(l.builders) > 0 {
		l.builders[len(l.builders)-1].Release()
	}
}

// Knows reports whether a name in a file stands for an entity type of the world, or for one that is migrated.
func (l *Loader) Knows(name string) bool {
	return l.types.Knows(name) || l.EntityMigrations.OldTypes(name) != nil
}

// BytesOf returns the approximate memory of one entity of the named type, or 0 if the name is unknown.
func (l *Loader) BytesOf(name string) int64 {
	if t := l.newestNamed(name); t != nil {
		return t.Bytes() + slotBytes
	}
	return 0
}

// A TypeAdvice returns the error message, with a remedy, for the name of an entity type that is not among the known
// names.
type TypeAdvice func(name string, known []string) string

// AdviseProgrammer is the TypeAdvice for a name that is not a mere misspelling, such as any name in a save.
func AdviseProgrammer(name string, known []string) string {
	knows := "no type yet"
	if len(known) > 0 {
		knows = fault.Choices(known)
	}
	return fmt.Sprintf("unknown type %[1]s; the world knows %[2]s: call store.Of[%[1]s](w) before loading, "+
		"tag a renamed one's base `entity:\"was=%[1]s\"`", fault.Quote(name), knows)
}

// entityType returns the type to read for a name and a version in a file, or nil if its entities are to be skipped.
func (l *Loader) entityType(name string, version int, scope plan.Scope, explainUnknown TypeAdvice) *plan.Type {
	t := l.typeOf(name, version)
	if t == nil {
		l.Skip(fault.Quote(name), func() string { return explainUnknown(name, l.types.Names()) })
		return nil
	}
	last := l.EntityMigrations.Last(t)
	// This uses TaggedFor and not In, because diffs of format version 2 include the types that embed a nosync type.
	if !t.TaggedFor(scope) || !last.TaggedFor(scope) {
		return nil
	}
	fault.Check(t.CheckEntity(scope))
	fault.Check(last.CheckEntity(scope))
	return t
}

// typeOf returns the type to read for a name and a version in a file, or nil if the name is not known at all.
func (l *Loader) typeOf(name string, version int) *plan.Type {
	today := l.newestNamed(name)
	if today == nil {
		return nil
	}
	old := l.EntityMigrations.Find(name, version)
	if old == nil {
		old = l.EntityMigrations.Find(today.SavedName(), version)
	}
	if old == nil {
		if today.Version() != version || l.types.Find(name) != today {
			migrate.RefuseVersion(name, version, version, today)
		}
		return today
	}
	last := l.EntityMigrations.Last(old)
	if inWorld := l.types.Find(last.SavedName()); inWorld != nil && inWorld != last {
		migrate.RefuseVersion(name, version, last.Version(), inWorld)
	}
	return old
}

// newestNamed returns the world's type with the given name. Failing that, it returns the highest version among the
// migrations' old types with that name, or nil.
func (l *Loader) newestNamed(name string) *plan.Type {
	newest := l.types.Find(name)
	if newest != nil {
		return newest
	}
	for _, old := range l.EntityMigrations.OldTypes(name) {
		if newest == nil || old.Version() > newest.Version() {
			newest = old
		}
	}
	return newest
}
