package save

import (
	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/world"
)

const defaultMaxBytes = 1 << 30

// A Loader reads files for one world.
type Loader struct {
	World *world.World // which is only read

	// What the options have set.
	SkipUnknown      bool
	Defaults         *plan.Defaults
	Concretes        Concretes
	ValueMigrations  ValueMigrations
	EntityMigrations EntityMigrations
	MaxBytes         int64
	Privacy          Privacy
	// These are for the caller to call, once it has succeeded.
	Report     func(path string)
	TakeLabels []func(map[string]ids.ID)

	Budget *plan.Budget // for all that the loader reads

	// Skipped has the paths of what was left out, once each.
	Skipped    []string
	wasSkipped map[string]bool

	types    *worldTypes
	builders []*Builder // that are in use
}

// Close ends the contents that the loader has returned.
func (l *Loader) Close() {
	for len(l.builders) > 0 {
		l.builders[len(l.builders)-1].Release()
	}
}

// skip notes something that the program does not know, or raises a fault with the given reason.
func (l *Loader) skip(path string, reason func() string) {
	if !l.SkipUnknown {
		fault.Raise("%s, or pass snapshot.SkipUnknown", reason())
	}
	l.NoteSkipped(path)
}

// NoteSkipped adds a path to Skipped, unless it is there.
func (l *Loader) NoteSkipped(path string) {
	if !l.wasSkipped[path] {
		l.wasSkipped[path] = true
		l.Skipped = append(l.Skipped, path)
	}
}

// Knows reports whether a name in a file stands for an entity type of the world, or for one that is migrated.
func (l *Loader) Knows(name string) bool {
	return l.types.directory.find(name) != nil || l.EntityMigrations.directory.find(name) != nil
}

// BytesOf returns about the memory that an entity takes whose type has a name, or 0 if that is unknown.
func (l *Loader) BytesOf(name string) int64 {
	if t := l.newestNamed(name); t != nil {
		return t.Bytes() + slotBytes
	}
	return 0
}

// entityType returns the type to read for a name and a version in a file, or nil if its entities are to be skipped.
func (l *Loader) entityType(name string, version int, scope plan.Scope) *plan.Type {
	t := l.typeOf(name, version)
	if t == nil {
		l.skip(fault.Quote(name), func() string {
			return "unknown type " + fault.Quote(name) + "; the world knows " + fault.Choices(l.types.names) +
				": call store.Of for another before loading, tag a renamed one's base `entity:\"was=…\"`"
		})
		return nil
	}
	last := l.EntityMigrations.last(t)
	if !t.TaggedFor(scope) || !last.TaggedFor(scope) { // not In: the diffs of version 2 have the types that embed a nosync one
		return nil
	}
	fault.Check(t.CheckEntity(scope))
	fault.Check(last.CheckEntity(scope))
	return t
}
