// Package bind reads JSON into values of the running program's types, which may have changed since the file was
// written. Fields are matched by name, and a number loads into any numeric type that can hold it. Larger changes go
// through migrations. The package itself reads only the forms that a save has. A Dialect adds any others.
package bind

import (
	"errors"

	"github.com/entities/entities/internal/codec"
	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/jsonc"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/save/migrate"
	"github.com/entities/entities/internal/save/option"
	"github.com/entities/entities/internal/standard"
)

// A Binder reads the values of a Source. It overwrites an existing value, and leaves unchanged the fields that an
// object omits. The existing value must not share memory with any other value.
type Binder struct {
	*Source
	options *option.Reading
	dialect Dialect
	keys    *keyCache
	chooser *chooser
	given   []*key // a stack that backs record.given for all the records being read
}

// New returns a binder. Several binders may share one source, as long as they take turns.
func New(source *Source, options *option.Reading, dialect Dialect) *Binder {
	keys := &keyCache{source: source, dialect: dialect, tables: map[*plan.Type]*keyTable{}}
	return &Binder{
		Source:  source,
		options: options,
		dialect: dialect,
		keys:    keys,
		chooser: &chooser{Source: source, migrations: &options.ValueMigrations, concretes: &options.Concretes, keys: keys},
	}
}

// Reset starts reading another text that belongs to the same file.
func (b *Binder) Reset(text string) {
	b.Reader.Reset(text)
	b.chooser.forget()
}

// SkipUnknown skips the next value, and records its path as unknown. Without the option SkipUnknown, it raises a fault
// with the given reason instead.
func (b *Binder) SkipUnknown(reason func() string) {
	b.options.Skip(b.Path(), reason)
	b.Skip()
}

// Try calls read, and returns the fault that read raises, if any. After a fault, the binder is rewound to just after
// token, so that the caller can try another way to read the value.
func (b *Binder) Try(token jsonc.Token, read func()) error {
	trail, given := b.Trail, len(b.given)
	err := fault.Catch(read)
	if err != nil {
		b.Trail = trail
		b.given = b.given[:given]
		b.Rewind(token)
	}
	return err
}

// Value reads the value that begins with a token.
func (b *Binder) Value(token jsonc.Token, v plan.Value) {
	switch {
	// A null is refused for a number, a bool or a string. For a number it is probably a NaN that another tool has
	// turned into null.
	case token.Form == jsonc.Null && !v.Type.Kind.IsBasic():
		b.null(v)
	case v.Type.Kind.MayHaveVersion() && b.Versions.Of(v.Type) != v.Type.Version():
		b.upgrade(token, v, b.Versions.Of(v.Type))
	default:
		b.current(token, v)
	}
	b.dialect.Given(v, token.At)
}

// fresh is like Value for a v that is still zero: it first gives v its type's default.
func (b *Binder) fresh(token jsonc.Token, v plan.Value) {
	fault.Check(b.options.Defaults.Start(v))
	b.Value(token, v)
}

// over allocates a value, reads into it, and returns it. The value starts as a copy of old, or as the type's default if
// old is Absent.
func (b *Binder) over(token jsonc.Token, old plan.Value) plan.Value {
	b.options.Spend(old.Type.Bytes())
	v := old.Copy()
	if old.Absent() {
		b.fresh(token, v)
	} else {
		b.Value(token, v)
	}
	return v
}

// restart resets a value that the file gives as a whole, so that nothing of its earlier contents remains. Fields
// outside the scope, which no file has, are not cleared.
func (b *Binder) restart(v plan.Value) {
	v.Clear(b.Scope)
	if v.Type.Kind == plan.Struct || v.Type.Kind == plan.Array {
		fault.Check(b.options.Defaults.Start(v))
	}
}

// null reads a null into v. If v cannot be nil, but is migrated from an old type that can, v becomes the result of
// migrating that nil.
func (b *Binder) null(v plan.Value) {
	b.restart(v)
	if v.Type.Structure.Kind.CanBeNil() {
		return
	}
	if migrated := b.options.ValueMigrations.FromNil(v.Type); !migrated.Absent() {
		v.Assign(migrated)
	}
}

// upgrade reads a struct that was stored at another version than v's type has, and migrates it.
func (b *Binder) upgrade(token jsonc.Token, v plan.Value, stored int) {
	step := b.options.ValueMigrations.StepTo(v.Type, stored)
	switch {
	case stored == v.Type.Version() || b.chooser.isConvertedTo(v.Type, token, stored):
		b.current(token, v)
	case step == nil:
		migrate.RefuseVersion(v.Type.SavedName(), stored, stored, v.Type)
	default:
		b.migrate(step, token, v, func(old plan.Value) { b.upgrade(token, old, stored) })
	}
}

// current is like Value for a type that needs no migration by version. It may still need a migration by form.
func (b *Binder) current(token jsonc.Token, v plan.Value) {
	if m := b.chooser.migrationFor(token, v.Type); m != nil {
		b.migrate(m, token, v, func(old plan.Value) { b.Value(token, old) })
	} else {
		b.unconverted(token, v)
	}
}

// migrate calls read to read the old value that begins with token, and sets v to the result of migrating that value.
func (b *Binder) migrate(m *migrate.Migration, token jsonc.Token, v plan.Value, read func(old plan.Value)) {
	fault.Check(m.Old.Check(b.Scope))
	b.dialect.Replacing(v, token, m)
	old := m.Old.New()
	fault.Check(b.options.Defaults.Start(old))
	read(old)
	v.Assign(m.Run(old))
	b.NoteIDs(v)
}

// IsPartial reports whether token opens an object that omits some field of t, at any depth. It leaves the position
// unchanged.
func (b *Binder) IsPartial(token jsonc.Token, t *plan.Type) bool {
	defer b.Rewind(token)
	return !b.chooser.skipWhole(token, t)
}

func (b *Binder) unconverted(token jsonc.Token, v plan.Value) {
	if read := b.dialect.Shorthand(token, v.Type); read != nil {
		read(token, v)
	} else {
		b.Saved(token, v)
	}
}

// Saved is like Value, but accepts only the form that a save has for v's type. The parts of v may still have any form.
func (b *Binder) Saved(token jsonc.Token, v plan.Value) {
	switch v.Type.Kind {
	case plan.Struct:
		token.Want(jsonc.Object)
		b.object(v, nil)
	case plan.Marshalled:
		b.marshalled(token, v)
		b.NoteIDs(v)
	case plan.Array:
		b.array(token, v)
	case plan.Complex64, plan.Complex128:
		b.pair(token, v.Halves().At(0), v.Halves().At(1))
	case plan.Slice, plan.Map, plan.Pointer, plan.Interface:
		b.Depth = codec.Deeper(v.Type, b.Depth)
		b.container(token, v)
		b.Depth--
	default:
		b.scalar(token, v)
	}
}

// marshalled reads a type that has its own marshalling methods. The type may not have had them when it was saved.
func (b *Binder) marshalled(token jsonc.Token, v plan.Value) {
	switch t := v.Type; {
	case t.HasText && token.IsText():
		fault.Check(standard.Unmarshal(v, plan.AsText, []byte(token.Text)))
	case t.HasText && isBigNumber(token, t):
		b.Notes.MustBeAlike(t, b.Note)
		fault.Check(standard.Unmarshal(v, plan.AsText, []byte(token.Text)))
	case t.HasBinary && isBinary(&b.Reader, token):
		readBinary(&b.Reader, v)
	case t.Structure.Check(b.Scope) == nil:
		b.unconverted(token, v.Structure())
	case t.HasBinary && token.Form == jsonc.Object:
		refuseBinary(t)
	default:
		fault.Raise("a %v cannot be read from %v", t.Go, token.Form)
	}
}

// AdviseMigration calls read, which reads the entities of a save. If read raises a jsonc.WrongForm, AdviseMigration
// adds the advice to pass a migration: a value in a save has the wrong form only if its type has changed.
func AdviseMigration(read func()) {
	err := fault.Catch(read)
	if _, isWrongForm := errors.AsType[jsonc.WrongForm](err); isWrongForm {
		fault.Raise("%w; if the field's type has changed, pass a snapshot.Migrate from the old one", err)
	}
	fault.Check(err)
}
