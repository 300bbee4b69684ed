package save

import (
	"reflect"
	"slices"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/plan"
)

// ValueMigrations has the migrations of types that are not entities. Which of them runs is decided by the version or
// the form of a stored value, and never by whether it happens to fit. The zero Conversions has none.
type ValueMigrations struct {
	all       []*Migration
	olds      directory                     // of the old types in all
	byForm    map[reflect.Type][]*Migration // those that go by form
	byVersion map[reflect.Type][]*Migration // those that go by version, likewise by their new types
}

// Add adds a migration, or raises a fault if it is at odds with the others.
func (c *ValueMigrations) Add(m *Migration) {
	if c.leadsTo(m.New, m.Old) {
		refuseCycle(m)
	}
	if c.all == nil {
		c.byForm = map[reflect.Type][]*Migration{}
		c.byVersion = map[reflect.Type][]*Migration{}
	}
	c.olds.addType(len(c.all), m.Old)
	c.all = append(c.all, m)
	if m.IsVersionStep() {
		c.byVersion[m.New.Go] = append(c.byVersion[m.New.Go], m)
	} else {
		c.byForm[m.New.Go] = append(c.byForm[m.New.Go], m)
	}
}

// leadsTo reports whether two types are the same, or migrations of either sort turn the first into the second.
func (c *ValueMigrations) leadsTo(from, to *plan.Type) bool {
	isOnTheWay := func(m *Migration) bool { return m.Old.Go == from.Go && c.leadsTo(m.New, to) }
	return from.Go == to.Go || slices.ContainsFunc(c.all, isOnTheWay)
}

// checkSteps raises a fault if two types that lead to one have the same version, or a version has two types.
func (c *ValueMigrations) checkSteps() {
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
		for _, other := range c.byVersion[m.New.Go] {
			if other != m && (other.Old.Go == m.Old.Go || c.stepTo(other.Old, m.Old.Version()) != nil) {
				fault.Raise("two migrations start from version %d of %s; drop one", m.Old.Version(), m.New.SavedName())
			}
		}
	}
}

// check raises a fault if a stored value could be taken for two of the types that lead to one.
func (c *ValueMigrations) check() {
	c.checkSteps()
	for _, migrations := range c.byForm {
		var siblings []*plan.Type // the types that lead here by the migrations before this one
		for _, m := range migrations {
			sources := c.sources(m.Old)
			for _, old := range sources {
				mustTellApart(old, m.New)
				for _, step := range c.byVersion[m.New.Go] {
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
func (c *ValueMigrations) sources(t *plan.Type) []*plan.Type {
	all := []*plan.Type{t}
	for _, m := range c.into(t) {
		all = append(all, c.sources(m.Old)...)
	}
	return all
}

func (c *ValueMigrations) into(t *plan.Type) []*Migration {
	if c.byForm == nil {
		return nil
	}
	return c.byForm[t.Go]
}

// fromNil returns the value of type t that migrations make of a nil, which is Absent if none do.
func (c *ValueMigrations) fromNil(t *plan.Type) plan.Value {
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
func (c *ValueMigrations) fromName(t *plan.Type, name string) plan.Value {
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

// IsVersionStep reports whether a migration is chosen by the version of a stored struct, and not by its form.
func (m *Migration) IsVersionStep() bool {
	return isStruct(m.Old) && isStruct(m.New) && m.Old.Version() < m.New.Version()
}

// stepTo returns the last of the migrations that lead from a stored version to t, or nil.
func (c *ValueMigrations) stepTo(t *plan.Type, stored int) *Migration {
	for _, m := range c.byVersion[t.Go] {
		if m.Old.Version() == stored || c.stepTo(m.Old, stored) != nil {
			return m
		}
	}
	return nil
}

// wayInto returns the migrations that lead from the newest old type with a name to something that an interface can
// hold, or nil.
func (c *ValueMigrations) wayInto(in *plan.Type, name string) (best []*Migration) {
	if c.all == nil {
		return nil
	}
	for _, name := range spellings(name) {
		for _, i := range c.olds.find(name) {
			way := c.wayFrom(c.all[i], in, len(c.all))
			if way != nil && (best == nil || way[0].Old.Version() > best[0].Old.Version()) {
				best = way
			}
		}
	}
	return best
}

// wayFrom returns the longest such way of at most so many steps that begins with a migration, or nil.
func (c *ValueMigrations) wayFrom(first *Migration, in *plan.Type, steps int) []*Migration {
	for _, next := range c.all {
		if next.Old.Go != first.New.Go || steps == 1 {
			continue
		}
		if rest := c.wayFrom(next, in, steps-1); rest != nil {
			return append([]*Migration{first}, rest...)
		}
	}
	if first.New.Go.Implements(in.Go) || reflect.PointerTo(first.New.Go).Implements(in.Go) {
		return []*Migration{first}
	}
	return nil
}
