package level

import (
	"reflect"
	"time"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/jsonc"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/save/bind"
)

// hasMethodFor reports whether t has an UnmarshalJSON or UnmarshalText method that saves do not use, and that could
// read the token.
func hasMethodFor(token jsonc.Token, t *plan.Type) bool {
	if t.Go == reflect.TypeFor[time.Time]() || t.Role != 0 || t.Standard {
		return false
	}
	isSavedByText := t.HasText && t.Kind != plan.Time
	return readsJSON(token, t) || t.ReadsText && !isSavedByText && token.IsText()
}

func readsJSON(token jsonc.Token, t *plan.Type) bool {
	return t.ReadsJSON && token.Form != jsonc.Key || t.ReadsJSONString && token.Form == jsonc.String
}

// byMethod reads a value for which hasMethodFor is true. It tries three ways in order: the form that a save has, the
// type's own method, and the way in which a type without the method is read. If all fail, it raises the method's error.
func (d dialect) byMethod(token jsonc.Token, v plan.Value) {
	if d.readsStrictly(token, v) {
		return
	}
	refusal := d.Try(token, func() { d.callMethod(token, v) })
	if refusal == nil {
		return
	}
	read := findBuiltIn(token, v.Type)
	if read == nil {
		read = dialect.Saved
	}
	if d.Try(token, func() { read(d, token, v) }) != nil {
		fault.Check(refusal)
	}
}

// readsStrictly reads a value if all of it is in its saved form, and reports whether it did.
func (d dialect) readsStrictly(token jsonc.Token, v plan.Value) bool {
	if d.strict == nil {
		d.strict = bind.New(d.Source, d.library.WithoutSkipping(), strictDialect{})
	}
	scratch := fault.Must(v.Clone())
	if d.strict.Try(token, func() { d.strict.Saved(token, scratch) }) != nil {
		return false
	}
	v.Assign(scratch)
	return true
}

// strictDialect accepts only the forms that a save has. It refuses one of those, as every level does: a duration that
// seems to lack its unit (see isVagueDuration).
type strictDialect struct{ bind.Saved }

// Shorthand implements bind.Dialect.
func (strictDialect) Shorthand(token jsonc.Token, t *plan.Type) bind.Shorthand {
	if isVagueDuration(token, t) {
		return refuseVagueDuration
	}
	return nil
}

// callMethod reads a value with its type's UnmarshalJSON or UnmarshalText method. If the method fails, v is unchanged.
func (d dialect) callMethod(token jsonc.Token, v plan.Value) {
	as, data := plan.AsText, []byte(token.Text)
	scratch := v.Type.New()
	if readsJSON(token, v.Type) {
		as, data = plan.AsJSON, d.Raw(token)
		if v.Type.Structure.Kind == plan.Struct { // the file may give only some of the fields
			scratch = fault.Must(v.Clone())
		}
	}
	fault.Check(scratch.UnmarshalOver(as, data))
	v.Assign(scratch)
	d.NoteIDs(v)
}
