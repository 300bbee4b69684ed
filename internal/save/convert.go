package save

import (
	"errors"
	"reflect"
	"slices"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/jsonc"
	"github.com/entities/entities/internal/plan"
)

// Conversions has the migrations of types that are not entities. Which of them runs is decided by the version or the
// form of a stored value, and never by whether it happens to fit. The zero Conversions has none.
type Conversions struct {
	all   []*Migration
	olds  directory                     // of the old types in all
	byNew map[reflect.Type][]*Migration // those that go by form
	steps map[reflect.Type][]*Migration // those that go by version, likewise by their new types
}

// Add adds a migration, or raises a fault if it is at odds with the others.
func (c *Conversions) Add(m *Migration) {
	if c.leadsTo(m.New, m.Old) {
		refuseCycle(m)
	}
	if c.all == nil {
		c.byNew = map[reflect.Type][]*Migration{}
		c.steps = map[reflect.Type][]*Migration{}
	}
	c.olds.addType(len(c.all), m.Old)
	c.all = append(c.all, m)
	if m.IsVersionStep() {
		c.steps[m.New.Go] = append(c.steps[m.New.Go], m)
	} else {
		c.byNew[m.New.Go] = append(c.byNew[m.New.Go], m)
	}
}

// leadsTo reports whether two types are the same, or migrations of either sort turn the first into the second.
func (c *Conversions) leadsTo(from, to *plan.Type) bool {
	isOnTheWay := func(m *Migration) bool { return m.Old.Go == from.Go && c.leadsTo(m.New, to) }
	return from.Go == to.Go || slices.ContainsFunc(c.all, isOnTheWay)
}

// checkSteps raises a fault if two types that lead to one have the same version, or a version has two types.
func (c *Conversions) checkSteps() {
	type nameAndVersion struct {
		name    string
		version int
	}
	types := map[nameAndVersion]*plan.Type{}
	for _, m := range c.all {
		if !m.IsVersionStep() {
			continue
		}
		for _, t := range [...]*plan.Type{m.Old, m.New} {
			key := nameAndVersion{m.New.SavedName(), t.Version()}
			if other := types[key]; other != nil && other.Go != t.Go {
				fault.Raise("%v and %v are both version %d of %s; drop one, or correct its tag",
					other.Go, t.Go, key.version, key.name)
			}
			types[key] = t
		}
		for _, other := range c.steps[m.New.Go] {
			if other != m && (other.Old.Go == m.Old.Go || c.stepTo(other.Old, m.Old.Version()) != nil) {
				fault.Raise("two migrations start from version %d of %s; drop one", m.Old.Version(), m.New.SavedName())
			}
		}
	}
}

// check raises a fault if a stored value could be taken for two of the types that lead to one.
func (c *Conversions) check() {
	c.checkSteps()
	for _, migrations := range c.byNew {
		var siblings []*plan.Type // the types that lead here by the migrations before this one
		for _, m := range migrations {
			sources := c.sources(m.Old)
			for _, old := range sources {
				mustTellApart(old, m.New)
				for _, step := range c.steps[m.New.Go] {
					mustTellApart(old, step.Old)
					mustTellApart(step.Old, old)
				}
				for _, sibling := range siblings {
					mustTellApart(old, sibling)
					mustTellApart(sibling, old)
				}
			}
			siblings = append(siblings, sources...)
		}
	}
}

func mustTellApart(stored, other *plan.Type) {
	if Confusable(stored, other) {
		fault.Raise("the migrations cannot tell a saved %v from a %v; give the struct a higher v=, "+
			"and migrate that", stored.Go, other.Go)
	}
}

// sources returns t, and all the types that lead to it.
func (c *Conversions) sources(t *plan.Type) []*plan.Type {
	all := []*plan.Type{t}
	for _, m := range c.into(t) {
		all = append(all, c.sources(m.Old)...)
	}
	return all
}

func (c *Conversions) into(t *plan.Type) []*Migration {
	if c.byNew == nil {
		return nil
	}
	return c.byNew[t.Go]
}

// current is Value for a type whose version needs no migration.
func (b *Binder) current(token jsonc.Token, v plan.Value) {
	if b.loader.Conversions.into(v.Type) == nil {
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
	if b.Overrides && !plan.Equal(plan.Saved, v, v.Type.New()) && b.isPartial(token, m.Old) {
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

// isPartial reports whether a token opens an object that leaves out some field of a struct. It reads nothing.
func (b *Binder) isPartial(token jsonc.Token, t *plan.Type) bool {
	defer b.Rewind(token)
	return !b.skipWhole(token, t)
}

// skipWhole reads the rest of a value, and reports whether it gives every field of t, at any depth.
func (b *Binder) skipWhole(token jsonc.Token, t *plan.Type) bool {
	if t.Kind == plan.Pointer {
		t = t.Elem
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
	if migrated := b.loader.Conversions.fromNil(v.Type); !migrated.Absent() {
		v.Assign(migrated)
	}
}

// fromNil returns the value of type t that migrations make of a nil, which is Absent if none do.
func (c *Conversions) fromNil(t *plan.Type) plan.Value {
	if t.Structure.Kind.CanBeNil() {
		return t.New()
	}
	for _, m := range c.into(t) {
		if old := c.fromNil(m.Old); !old.Absent() {
			return m.run(old)
		}
	}
	return plan.Value{}
}

// fromName returns the value of an enum that migrations make of a name, which is Absent if none do.
func (c *Conversions) fromName(t *plan.Type, name string) plan.Value {
	if t.Kind == plan.String {
		v := t.New()
		*v.Text() = name
		return v
	}
	for _, m := range c.into(t) {
		if old := c.fromName(m.Old, name); !old.Absent() {
			return m.run(old)
		}
	}
	return plan.Value{}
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
