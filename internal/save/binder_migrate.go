package save

import (
	"errors"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/jsonc"
	"github.com/entities/entities/internal/plan"
)

// This file has how a Binder reads a value through the ValueMigrations.

// current is Value for a type whose version needs no migration.
func (b *Binder) current(token jsonc.Token, v plan.Value) {
	if b.loader.ValueMigrations.into(v.Type) == nil {
		b.unconverted(token, v)
		return
	}
	m := b.choose(token, v.Type).migration
	b.Rewind(token)
	if m == nil {
		b.unconverted(token, v)
		return
	}
	b.migrate(m, token, v, func(old plan.Value) { b.Value(token, old) })
}

// migrate has a function read the old value that begins with a token, and makes v what a migration returns for that.
func (b *Binder) migrate(m *Migration, token jsonc.Token, v plan.Value, read func(old plan.Value)) {
	fault.Check(m.Old.Check(b.scope))
	if b.Overrides && !plan.Equal(plan.Saved, v, v.Type.New()) && b.isPartial(token, v.Type) {
		fault.Raise("this is migrated to a %v, so it cannot change just a part of the prefab's; "+
			"give all of its fields, or bring the file up to date", m.New.Go)
	}
	b.dialect.Replaced()
	old := m.Old.New()
	fault.Check(b.loader.Defaults.Start(old))
	read(old)
	v.Assign(m.run(old))
	b.NoteIDs(v)
}

// isPartial reports whether a token, where a t is due, opens an object that leaves out some field. It reads nothing.
func (b *Binder) isPartial(token jsonc.Token, t *plan.Type) bool {
	defer b.Rewind(token)
	return !b.skipWhole(token, t)
}

// typeInFile returns the type that a value is read as where a t is due: t, or the first in a chain of migrations to t.
// It reads nothing.
func (b *Binder) typeInFile(token jsonc.Token, t *plan.Type) *plan.Type {
	for {
		if t.Kind.MayHaveVersion() {
			t = b.storedAs(t, token, b.versions.of(t))
		}
		m := b.choose(token, t).migration
		b.Rewind(token)
		if m == nil {
			return t
		}
		t = m.Old
	}
}

// skipWhole reads the rest of a value, and reports whether it gives every field at any depth.
func (b *Binder) skipWhole(token jsonc.Token, t *plan.Type) bool {
	if t.Kind == plan.Pointer {
		t = t.Elem
	}
	if token.Form == jsonc.Object {
		t = b.typeInFile(token, t)
	}
	if token.Form != jsonc.Object || t.Kind != plan.Struct {
		b.SkipRest(token)
		return true
	}
	missing := len(t.Leaves(b.scope))
	for b.More(jsonc.Object) {
		route := b.lookUpKey(t, b.Key().Text).route
		if route == nil || !route.in(t, b.scope) {
			b.Skip()
			continue
		}
		if field := route.Field(t).Type; b.skipWhole(b.Next(), field) {
			missing -= b.countLeaves(field)
		}
	}
	return missing <= 0
}

// countLeaves returns how many of its struct's Leaves a field of type t makes.
func (b *Binder) countLeaves(t *plan.Type) int {
	if t.Kind != plan.Struct {
		return 1
	}
	return max(1, len(t.Leaves(b.scope)))
}

// null reads a null. Unless v can be nil itself, that is the nil of an old type that can, if there is one.
func (b *Binder) null(v plan.Value) {
	b.reset(v)
	if v.Type.Structure.Kind.CanBeNil() {
		return
	}
	if migrated := b.loader.ValueMigrations.fromNil(v.Type); !migrated.Absent() {
		v.Assign(migrated)
	}
}

// adviseMigration calls a function that reads the entities of a save. No save has a value in the wrong form, unless its
// type has changed since, so it adds the remedy to such a fault.
func adviseMigration(read func()) {
	err := fault.Catch(read)
	if _, isWrongForm := errors.AsType[jsonc.WrongForm](err); isWrongForm {
		fault.Raise("%w; if the field's type has changed, pass a snapshot.Migrate from the old one", err)
	}
	fault.Check(err)
}

// upgrade reads a struct that was stored at another version than its type has.
func (b *Binder) upgrade(token jsonc.Token, v plan.Value, stored int) {
	step := b.loader.ValueMigrations.stepTo(v.Type, stored)
	switch {
	case stored == v.Type.Version() || b.isConvertedTo(v.Type, token, stored):
		b.current(token, v)
	case step == nil:
		refuseVersion(v.Type.SavedName(), stored, stored, v.Type)
	default:
		b.migrate(step, token, v, func(old plan.Value) { b.upgrade(token, old, stored) })
	}
}

// storedAs returns the type to read where a struct of a stored version is due, which is t if no migration starts there.
func (b *Binder) storedAs(t *plan.Type, token jsonc.Token, stored int) *plan.Type {
	for t.Version() != stored && !b.isConvertedTo(t, token, stored) {
		step := b.loader.ValueMigrations.stepTo(t, stored)
		if step == nil {
			break
		}
		t = step.Old
	}
	return t
}

// isConvertedTo reports whether a value that lists no version has the form of a type that is migrated straight to t,
// such as a number from before t was a struct. It reads nothing.
func (b *Binder) isConvertedTo(t *plan.Type, token jsonc.Token, stored int) bool {
	if stored > 1 || b.loader.ValueMigrations.into(t) == nil {
		return false
	}
	defer b.Rewind(token)
	return b.choose(token, t).migration != nil
}

// MustBeCurrent raises a fault if a struct has to be migrated. That is for one whose fields are read one by one.
func (b *Binder) MustBeCurrent(t *plan.Type) {
	if stored := b.versions.of(t); stored != t.Version() {
		fault.Raise("%s is at version %d in this file, and at %d in the game; "+
			"to be migrated it must be an object under the name of its field", t.SavedName(), stored, t.Version())
	}
}
