package bind

import (
	"reflect"
	"strconv"

	"github.com/entities/entities/internal/jsonc"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/save/migrate"
	"github.com/entities/entities/internal/save/names"
)

// A chooser decides from the form of a stored value whether to read it as today's type, or as one of the old types that
// are migrated to that type. Package migrate has already checked that at most one choice is right.
type chooser struct {
	*Source
	migrations *migrate.Values
	concretes  *names.Concretes
	keys       *keyCache
	choices    map[choice]answer // see choose
}

// A misfit is a score of how badly a stored value fits a type; the lowest score wins. The scores of a value's parts are
// added up. The constants are far apart, so that one mismatch outweighs many of the next milder kind.
type misfit int64

const (
	suits      misfit = 0
	migrated   misfit = 1
	indirectly misfit = 1 << 16 // by a shorthand, or as the type was before it marshalled itself
	unknownKey misfit = 1 << 36 // the type lacks a field
	wrongForm  misfit = 1 << 60
)

// plus adds the misfit of a part. The sum stays below wrongForm, so a value with a part of the wrong form still fits
// better than a value that has the wrong form itself.
func (m misfit) plus(part misfit) misfit { return min(m+part, wrongForm-1) }

// A choice is the cache key of choose: the offset of a stored list or object, and the type that is wanted there.
type choice struct {
	offset int
	typ    reflect.Type
}

type answer struct {
	migration *migrate.Migration // nil for the type itself
	misfit    misfit
	end       int // the offset after the value
}

// forget empties the cache of choose. The cache is keyed by offset, so it is valid for only one text, and it would
// otherwise grow with the whole file.
func (c *chooser) forget() { c.choices = nil }

// migrationFor returns the last migration in the chain from the stored value to t, or nil if the value is best read as
// t itself. It leaves the position unchanged.
func (c *chooser) migrationFor(token jsonc.Token, t *plan.Type) *migrate.Migration {
	if c.migrations.Into(t) == nil {
		return nil
	}
	m := c.choose(token, t).migration
	c.Rewind(token)
	return m
}

// choose reads the rest of a value, and returns the way of reading it as a t that fits best: directly, or through a
// migration. Among equally good fits, the shortest chain of migrations wins. The answers are cached, because otherwise
// each level of a recursive type would double the work.
func (c *chooser) choose(token jsonc.Token, t *plan.Type) answer {
	question := choice{token.At, t.Go}
	best, known := c.choices[question]
	if known {
		c.Seek(best.end)
		return best
	}
	best.misfit = c.ownMisfit(token, t)
	for _, m := range c.migrations.Into(t) {
		if best.misfit == suits {
			break
		}
		c.Rewind(token)
		if found := c.misfit(token, m.Old); found < best.misfit {
			best = answer{migration: m, misfit: found}
		}
	}
	if best.migration != nil {
		best.misfit = best.misfit.plus(migrated)
	}
	if token.Form == jsonc.List || token.Form == jsonc.Object {
		if c.choices == nil {
			c.choices = map[choice]answer{}
		}
		best.end = c.Offset()
		c.choices[question] = best
	}
	return best
}

// misfit reads the rest of a value, and returns how badly it suits t.
func (c *chooser) misfit(token jsonc.Token, t *plan.Type) misfit {
	if token.Form == jsonc.Object && c.migrations.HasStepsTo(t) {
		t = c.storedAs(t, token, c.Versions.Of(t))
	}
	if c.migrations.Into(t) != nil {
		return c.choose(token, t).misfit
	}
	return c.ownMisfit(token, t)
}

// ownMisfit is like misfit, but ignores the migrations to t itself. Migrations of t's parts still count.
func (c *chooser) ownMisfit(token jsonc.Token, t *plan.Type) misfit {
	found := c.savedMisfit(token, t)
	switch {
	case found <= indirectly || c.keys.dialect.Shorthand(token, t) == nil:
		return found
	// A current name of the enum is a perfect fit, because a migration from former names may not know it.
	case t.Enum && !c.Notes.Today.Value(t, token.Text).Absent():
		return suits
	}
	return indirectly
}

func (c *chooser) savedMisfit(token jsonc.Token, t *plan.Type) misfit {
	switch {
	case token.Form == jsonc.Null:
		return suits
	case c.IsNilText(token, t):
		return indirectly
	case t.Kind == plan.Pointer:
		return c.misfit(token, t.Elem)
	case t.Kind == plan.Marshalled:
		return c.marshalledMisfit(token, t)
	case token.Form == jsonc.List:
		return c.listMisfit(token, t)
	case token.Form == jsonc.Object:
		return c.objectMisfit(token, t)
	case suitsScalar(token, t):
		return suits
	}
	return wrongForm
}

func suitsScalar(token jsonc.Token, t *plan.Type) bool {
	switch {
	case t.Kind == plan.Bool:
		return token.Form == jsonc.Bool
	case t.Kind.IsReal() && token.Form == jsonc.Key:
		_, err := strconv.ParseFloat(token.Text, 64)
		return err == nil
	case t.Kind.IsReal():
		return token.Form == jsonc.Number || !t.Kind.IsInteger() && isSpecialFloat(token)
	}
	return token.IsText() && migrate.HasTextForm(t)
}

func (c *chooser) marshalledMisfit(token jsonc.Token, t *plan.Type) misfit {
	switch {
	case t.HasText && token.IsText(), t.HasBinary && isBinary(&c.Reader, token):
		c.SkipRest(token)
		return suits
	case isBigNumber(token, t):
		return indirectly
	}
	found := c.savedMisfit(token, t.Structure)
	if found == wrongForm {
		return found
	}
	return found.plus(indirectly)
}

func (c *chooser) listMisfit(token jsonc.Token, t *plan.Type) (total misfit) {
	if !migrate.HasListForm(t) && t.Kind != plan.Map {
		c.SkipRest(token)
		return wrongForm
	}
	wanted, isFixed := migrate.FixedLen(t)
	n := 0
	for ; c.More(jsonc.List); n++ {
		element := c.Next()
		switch {
		case t.Kind == plan.Map:
			total = total.plus(c.pairMisfit(element, t))
		case isFixed && n >= wanted:
			c.SkipRest(element)
			total = total.plus(wrongForm)
		default:
			total = total.plus(c.misfit(element, migrate.ElementOf(t)))
		}
	}
	if isFixed && n < wanted {
		total = total.plus(misfit(c.ShortLists))
	}
	return total
}

func (c *chooser) pairMisfit(token jsonc.Token, m *plan.Type) (total misfit) {
	if token.Form != jsonc.List {
		c.SkipRest(token)
		return wrongForm
	}
	for part := m.Key; c.More(jsonc.List); part = m.Elem {
		total = total.plus(c.misfit(c.Next(), part))
	}
	return total
}

func (c *chooser) objectMisfit(token jsonc.Token, t *plan.Type) (total misfit) {
	switch t.Kind {
	case plan.Struct, plan.Map, plan.Interface, plan.ID, plan.Time:
	default:
		c.SkipRest(token)
		return wrongForm
	}
	members := 0
	for ; c.More(jsonc.Object); members++ {
		total = total.plus(c.memberMisfit(c.Key(), t))
	}
	if members == 0 && t.Kind != plan.Map { // a save has {} only for an empty map or struct
		return indirectly
	}
	return total
}

// memberMisfit reads the value of the key name in an object, and returns how badly that member fits t.
func (c *chooser) memberMisfit(name jsonc.Token, t *plan.Type) misfit {
	var part *plan.Type // the type that the value should have, or nil if there is none to check against
	isKnown := false
	switch t.Kind {
	case plan.Map:
		ofKey := c.misfit(name, t.Key)
		return ofKey.plus(c.misfit(c.Next(), t.Elem))
	case plan.Struct:
		k := c.keys.lookUp(t, name.Text)
		isKnown = k.route != nil || k.flattened
		if k.route != nil && k.route.In(t, c.Scope) {
			part = k.route.Field(t).Type
		}
	case plan.Interface:
		part, _ = c.concretes.LookUp(name.Text, t)
		isKnown = part != nil
	default:
		isKnown = names.ContainsFolded(migrate.FixedKeys(t), name.Text)
	}
	if part != nil {
		return c.misfit(c.Next(), part)
	}
	c.Skip()
	if isKnown {
		return suits
	}
	return unknownKey
}

// storedAs returns the old type as which to read a struct t that was saved at the version stored. It returns t if no
// migration starts from that version.
func (c *chooser) storedAs(t *plan.Type, token jsonc.Token, stored int) *plan.Type {
	for t.Version() != stored && !c.isConvertedTo(t, token, stored) {
		step := c.migrations.StepTo(t, stored)
		if step == nil {
			break
		}
		t = step.Old
	}
	return t
}

// isConvertedTo reports whether a value without a listed version has the form of a type that a migration by form turns
// into t. An example is a number that was saved before t became a struct. It leaves the position unchanged.
func (c *chooser) isConvertedTo(t *plan.Type, token jsonc.Token, stored int) bool {
	return stored <= 1 && c.migrationFor(token, t) != nil
}

// typeInFile returns the type as which a value is first read when a t is wanted: t itself, or the first type in a chain
// of migrations to t. It leaves the position unchanged.
func (c *chooser) typeInFile(token jsonc.Token, t *plan.Type) *plan.Type {
	for {
		if t.Kind.MayHaveVersion() {
			t = c.storedAs(t, token, c.Versions.Of(t))
		}
		m := c.migrationFor(token, t)
		if m == nil {
			return t
		}
		t = m.Old
	}
}

// skipWhole reads the rest of a value, and reports whether it gives every field at any depth.
func (c *chooser) skipWhole(token jsonc.Token, t *plan.Type) bool {
	if t.Kind == plan.Pointer {
		t = t.Elem
	}
	if token.Form == jsonc.Object {
		t = c.typeInFile(token, t)
	}
	if token.Form != jsonc.Object || t.Kind != plan.Struct {
		c.SkipRest(token)
		return true
	}
	missing := len(t.Leaves(c.Scope))
	for c.More(jsonc.Object) {
		route := c.keys.lookUp(t, c.Key().Text).route
		if route == nil || !route.In(t, c.Scope) {
			c.Skip()
			continue
		}
		if field := route.Field(t).Type; c.skipWhole(c.Next(), field) {
			missing -= c.countLeaves(field)
		}
	}
	return missing <= 0
}

// countLeaves returns how many entries a field of type t contributes to the Leaves of its struct.
func (c *chooser) countLeaves(t *plan.Type) int {
	if t.Kind != plan.Struct {
		return 1
	}
	return max(1, len(t.Leaves(c.Scope)))
}
