// Package bind reads JSON into values of today's types: fields by name, numbers by value, and whatever has changed
// more than that through its migration. It reads the forms that a save has. Any others come from a Dialect.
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

// A Binder reads the values of a Source. It reads over a value, and the fields that an object lacks stay as they are.
// The value must share nothing with another.
type Binder struct {
	*Source
	options *option.Reading
	dialect Dialect
	keys    *keyCache
	chooser *chooser
	given   []*key // the memory of the records that are being read
}

// New returns a binder. Several may take turns at one source.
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

// Reset goes on to another text of the same file.
func (b *Binder) Reset(text string) {
	b.Reader.Reset(text)
	b.chooser.forget()
}

// SkipUnknown drops the next value as an unknown one, or raises a fault with the given reason.
func (b *Binder) SkipUnknown(reason func() string) {
	b.options.Skip(b.Path(), reason)
	b.Skip()
}

// Try calls read, and returns what it raises. The binder is then as it was just after the token was read.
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
	// A null in place of a number is refused: it is likely a NaN that another tool has lost.
	case token.Form == jsonc.Null && !v.Type.Kind.IsBasic():
		b.null(v)
	case v.Type.Kind.MayHaveVersion() && b.Versions.Of(v.Type) != v.Type.Version():
		b.upgrade(token, v, b.Versions.Of(v.Type))
	default:
		b.current(token, v)
	}
	b.dialect.Given(v, token.At)
}

// fresh is Value for a zero value.
func (b *Binder) fresh(token jsonc.Token, v plan.Value) {
	fault.Check(b.options.Defaults.Start(v))
	b.Value(token, v)
}

// over reads a new value over a copy of old, or if that is Absent over what its type starts as.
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

// restart drops what a value started as, for one that the file gives whole. The fields that no file has stay.
func (b *Binder) restart(v plan.Value) {
	v.Clear(b.Scope)
	if v.Type.Kind == plan.Struct || v.Type.Kind == plan.Array {
		fault.Check(b.options.Defaults.Start(v))
	}
}

// null reads a null. Unless v can be nil itself, that is the nil of an old type that can, if there is one.
func (b *Binder) null(v plan.Value) {
	b.restart(v)
	if v.Type.Structure.Kind.CanBeNil() {
		return
	}
	if migrated := b.options.ValueMigrations.FromNil(v.Type); !migrated.Absent() {
		v.Assign(migrated)
	}
}

// upgrade reads a struct that was stored at another version than its type has.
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

// current is Value for a type whose version needs no migration, though its form may.
func (b *Binder) current(token jsonc.Token, v plan.Value) {
	if m := b.chooser.migrationFor(token, v.Type); m != nil {
		b.migrate(m, token, v, func(old plan.Value) { b.Value(token, old) })
	} else {
		b.unconverted(token, v)
	}
}

// migrate has a function read the old value that begins with a token, and makes v what a migration returns for that.
func (b *Binder) migrate(m *migrate.Migration, token jsonc.Token, v plan.Value, read func(old plan.Value)) {
	fault.Check(m.Old.Check(b.Scope))
	b.dialect.Replacing(v, token, m)
	old := m.Old.New()
	fault.Check(b.options.Defaults.Start(old))
	read(old)
	v.Assign(m.Run(old))
	b.NoteIDs(v)
}

// IsPartial reports whether a token, where a t is due, opens an object that leaves out some field. It reads nothing.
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

// Saved is Value for a value in the form that a save has. Its parts may have any form.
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

// marshalled reads a type that has its own marshalling, and may not have had it when it was saved.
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

// AdviseMigration calls a function that reads the entities of a save. No save has a value in the wrong form, unless its
// type has changed since, so it adds the remedy to such a fault.
func AdviseMigration(read func()) {
	err := fault.Catch(read)
	if _, isWrongForm := errors.AsType[jsonc.WrongForm](err); isWrongForm {
		fault.Raise("%w; if the field's type has changed, pass a snapshot.Migrate from the old one", err)
	}
	fault.Check(err)
}
