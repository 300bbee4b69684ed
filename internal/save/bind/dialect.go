package bind

import (
	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/jsonc"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/save/migrate"
	"github.com/entities/entities/internal/save/names"
)

// A Dialect is what one kind of file adds to binding.
type Dialect interface {
	// Route returns the way to the field of a struct that a key names, or nil. It depends on nothing else. If isPlain is
	// set, the dialect has nothing to add to a number under that key, and is not told of it.
	Route(t *plan.Type, key string) (route names.Route, isPlain bool)
	// Unknown reads or refuses the value of a key that names no field of a struct, or no type for an interface.
	Unknown(b *Binder, in *plan.Type, key string)
	// FieldToken returns the token to read a field from, in place of the one that was found.
	FieldToken(token jsonc.Token, f *plan.Field) jsonc.Token
	// Shorthand returns what reads a token that is not in the saved form of a type, or nil.
	Shorthand(token jsonc.Token, t *plan.Type) Shorthand
	// Replacing is told that a value is about to be read anew, and so keeps nothing of what it was, though it may be a
	// struct. Either a migration makes it from what begins with the token, or that is nil.
	Replacing(v plan.Value, token jsonc.Token, by *migrate.Migration)
	// Given is told of each value, once all that the file gives of it has been read. It begins at an offset.
	Given(v plan.Value, at int)
}

// A Shorthand reads the value that begins with a token.
type Shorthand func(token jsonc.Token, v plan.Value)

// Saved is the dialect of a save, which adds nothing. Its messages are for the programmer.
type Saved struct{}

// Route implements Dialect.
func (Saved) Route(t *plan.Type, key string) (names.Route, bool) {
	return names.SavedRoute(t, key), true
}

// Unknown implements Dialect.
func (Saved) Unknown(b *Binder, in *plan.Type, key string) {
	b.SkipUnknown(func() string {
		if in.Kind == plan.Interface {
			return b.options.Concretes.ExplainUnknown(key)
		}
		return "unknown field; use one of " + fault.Choices(names.Keys(in, b.Scope)) +
			", tag a renamed one `entity:\"was=…\"`"
	})
}

// FieldToken implements Dialect.
func (Saved) FieldToken(token jsonc.Token, _ *plan.Field) jsonc.Token { return token }

// Shorthand implements Dialect.
func (Saved) Shorthand(jsonc.Token, *plan.Type) Shorthand { return nil }

// Replacing implements Dialect.
func (Saved) Replacing(plan.Value, jsonc.Token, *migrate.Migration) {}

// Given implements Dialect.
func (Saved) Given(plan.Value, int) {}
