package bind

import (
	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/jsonc"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/save/migrate"
	"github.com/entities/entities/internal/save/names"
)

// A Dialect adapts a Binder to one kind of file, such as a save or a level. It decides how keys match fields, which
// extra forms a value may take, and what happens to unknown keys.
type Dialect interface {
	// Route returns the route to the field of the struct t that key names, or nil. The result is cached, so it must
	// depend only on t and key. If isPlain is set, the binder may read a number under this key directly, without
	// calling the dialect's other methods.
	Route(t *plan.Type, key string) (route names.Route, isPlain bool)
	// Unknown is called for a key that names no field of a struct, or no concrete type for an interface. It must read
	// the key's value, or raise a fault.
	Unknown(b *Binder, in *plan.Type, key string)
	// FieldToken is given the first token of a field's value, and returns the token to read the field from.
	FieldToken(token jsonc.Token, f *plan.Field) jsonc.Token
	// Shorthand returns a function that reads a value of type t from a form that saves do not use. It returns nil if
	// the token does not begin such a form.
	Shorthand(token jsonc.Token, t *plan.Type) Shorthand
	// Replacing is called before v is replaced as a whole, so that even a struct keeps none of its old fields. If a
	// migration makes the new value, by is that migration, and token begins the old value. Otherwise by is nil.
	Replacing(v plan.Value, token jsonc.Token, by *migrate.Migration)
	// Given is called for each value, after everything that the file gives for the value has been read. at is the
	// offset at which the value begins.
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
