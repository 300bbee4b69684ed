package migrate

import (
	"slices"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/save"
	"github.com/entities/entities/internal/save/names"
)

// The form of a stored value is its shape in JSON: a boolean, a number, a text (a string), a list, or an object with
// certain keys. The form of a list or an object includes the forms of its parts.

// HasTextForm reports whether a value of t is stored as a text.
func HasTextForm(t *plan.Type) bool {
	return t.Kind == plan.String || t.Kind == plan.ID || t.Kind == plan.Time || t.Kind == plan.Marshalled && t.HasText
}

// HasListForm reports whether a value of t is stored as a list.
func HasListForm(t *plan.Type) bool {
	return t.Kind == plan.Slice || t.Kind == plan.Array || isComplex(t)
}

func isComplex(t *plan.Type) bool { return t.Kind == plan.Complex64 || t.Kind == plan.Complex128 }

// ElementOf returns the element type of a type that has a list form.
func ElementOf(t *plan.Type) *plan.Type {
	if isComplex(t) {
		return plan.For[float64]()
	}
	return t.Elem
}

// FixedLen returns the length of the list that a value of t is stored as. isFixed is false if the length varies.
func FixedLen(t *plan.Type) (n int, isFixed bool) {
	if isComplex(t) {
		return 2, true
	}
	return t.Len, t.Kind == plan.Array
}

// FixedKeys returns the keys of the object that an ID, a time or a type with binary marshalling may be stored as. For
// any other type it returns nil.
func FixedKeys(t *plan.Type) []string {
	switch {
	case t.Kind == plan.ID:
		return save.IDKeys
	case t.Kind == plan.Time:
		return save.MomentKeys
	case t.Kind == plan.Marshalled && t.HasBinary:
		return []string{save.BinaryKey}
	}
	return nil
}

// hasNamedKeys reports whether a map is stored as an object, in at least one of the formats.
func hasNamedKeys(m *plan.Type) bool {
	return m.Key.Kind.IsInteger() || HasTextForm(m.Key) && m.Key.Kind != plan.Time
}

// Confusable reports whether some saved value of the type stored has a form that would also fit the type other. It
// ignores nil, empty lists and maps, and the texts for NaN and infinity.
func Confusable(stored, other *plan.Type) bool { return confusion{}.between(stored, other) }

// A confusion caches the result of Confusable for each pair of types. A pair that is still being compared counts as
// confusable, which ends the recursion for recursive types.
type confusion map[[2]*plan.Type]bool

func (c confusion) between(stored, other *plan.Type) bool {
	pair := [2]*plan.Type{stored, other}
	if result, met := c[pair]; met {
		return result
	}
	c[pair] = true
	c[pair] = c.decide(stored, other)
	return c[pair]
}

func (c confusion) decide(stored, other *plan.Type) bool {
	switch {
	case stored.Kind == plan.Pointer:
		return c.between(stored.Elem, other)
	case other.Kind == plan.Pointer:
		return c.between(stored, other.Elem)
	case stored.Kind == plan.Bool:
		return other.Kind == plan.Bool
	case stored.Kind.IsReal():
		return other.Kind.IsReal()
	case HasTextForm(stored) && HasTextForm(other):
		return true
	case stored.Kind == plan.Marshalled:
		return stored.HasBinary && c.takesKey(other, save.BinaryKey, plan.For[string]())
	case HasListForm(stored):
		return c.betweenLists(stored, other)
	case stored.Kind == plan.Map:
		return c.fromMap(stored, other)
	case stored.Kind == plan.Struct:
		return c.fromStruct(stored, other)
	case stored.Kind == plan.Interface:
		return other.Kind == plan.Interface || other.Kind == plan.Map && HasTextForm(other.Key)
	}
	return false
}

func (c confusion) betweenLists(stored, other *plan.Type) bool {
	if other.Kind == plan.Map { // a map may be stored as a list of pairs
		return HasListForm(ElementOf(stored))
	}
	if !HasListForm(other) {
		return false
	}
	storedLen, storedIsFixed := FixedLen(stored)
	otherLen, otherIsFixed := FixedLen(other)
	if storedIsFixed && otherIsFixed && storedLen != otherLen {
		return false
	}
	return storedIsFixed && storedLen == 0 || c.between(ElementOf(stored), ElementOf(other))
}

func (c confusion) fromMap(stored, other *plan.Type) bool {
	switch {
	case other.Kind == plan.Map && hasNamedKeys(stored): // as keys, numbers and texts look alike
		return hasNamedKeys(other) && c.between(stored.Elem, other.Elem)
	case other.Kind == plan.Map:
		return c.between(stored.Key, other.Key) && c.between(stored.Elem, other.Elem)
	case !hasNamedKeys(stored):
		return HasListForm(other) && HasListForm(ElementOf(other))
	case stored.Key.Kind != plan.String && stored.Key.Kind != plan.Marshalled:
		return false
	case other.Kind == plan.Struct: // a key may be the name of a field
		takes := func(f plan.Field) bool { return c.takesKey(other, f.Name, stored.Elem) }
		return slices.ContainsFunc(other.Members, takes)
	}
	return other.Kind == plan.Interface || FixedKeys(other) != nil
}

func (c confusion) fromStruct(stored, other *plan.Type) bool {
	for _, f := range stored.Stored(plan.Saved) {
		if !c.takesKey(other, f.Name, f.Type) {
			return false
		}
	}
	return other.Kind == plan.Struct || other.Kind == plan.Map || FixedKeys(other) != nil
}

// takesKey reports whether t could be read from an object that has the key name with a value of the type stored. It
// considers only that one key.
func (c confusion) takesKey(t *plan.Type, name string, stored *plan.Type) bool {
	switch t.Kind {
	case plan.Map:
		return HasTextForm(t.Key) && c.between(stored, t.Elem)
	case plan.Struct:
		var route names.Route
		if fault.Catch(func() { route = names.SavedRoute(t, name) }) != nil || route == nil {
			return false
		}
		return !route.In(t, plan.Saved) || c.between(stored, route.Field(t).Type)
	}
	return names.ContainsFolded(FixedKeys(t), name)
}
