package migrate

import (
	"reflect"
	"slices"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/save/names"
)

// Values holds the migrations of types that are not entities. The version or the form of a stored value decides which
// migration runs. Whether the particular value happens to fit a type never does. The zero Values is empty.
type Values struct {
	all       []*Migration
	olds      names.Directory               // of the old types in all
	byForm    map[reflect.Type][]*Migration // migrations chosen by form, indexed by their new type
	byVersion map[reflect.Type][]*Migration // migrations chosen by version, indexed by their new type
}

// Add adds a migration. It raises a fault if the migrations would form a cycle. Check finds the other conflicts.
func (c *Values) Add(m *Migration) {
	if c.leadsTo(m.New, m.Old) {
		refuseCycle(m)
	}
	if c.all == nil {
		c.byForm = map[reflect.Type][]*Migration{}
		c.byVersion = map[reflect.Type][]*Migration{}
	}
	c.olds.AddType(len(c.all), m.Old)
	c.all = append(c.all, m)
	if m.IsVersionStep() {
		c.byVersion[m.New.Go] = append(c.byVersion[m.New.Go], m)
	} else {
		c.byForm[m.New.Go] = append(c.byForm[m.New.Go], m)
	}
}

// leadsTo reports whether from and to are the same type, or some chain of migrations, by form or by version, turns from
// into to.
func (c *Values) leadsTo(from, to *plan.Type) bool {
	isOnTheWay := func(m *Migration) bool { return m.Old.Go == from.Go && c.leadsTo(m.New, to) }
	return from.Go == to.Go || slices.ContainsFunc(c.all, isOnTheWay)
}

// checkSteps raises a fault if two different types are the same version of one struct, or if two chains of version
// steps to one type start from the same version.
func (c *Values) checkSteps() {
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
			if other != m && (other.Old.Go == m.Old.Go || c.StepTo(other.Old, m.Old.Version()) != nil) {
				fault.Raise("two migrations start from version %d of %s; drop one", m.Old.Version(), m.New.SavedName())
			}
		}
	}
}

// Check raises a fault if the migrations are ambiguous: if a stored value could be taken for two different types among
// a type and the old types that are migrated to it.
func (c *Values) Check() {
	c.checkSteps()
	for _, migrations := range c.byForm {
		var siblings []*plan.Type // the old types from which the earlier migrations in this list lead to m.New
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

// sources returns t, and all the types from which migrations by form lead to t.
func (c *Values) sources(t *plan.Type) []*plan.Type {
	all := []*plan.Type{t}
	for _, m := range c.Into(t) {
		all = append(all, c.sources(m.Old)...)
	}
	return all
}

// Into returns the migrations to t that go by the form of a stored value.
func (c *Values) Into(t *plan.Type) []*Migration {
	if c.byForm == nil {
		return nil
	}
	return c.byForm[t.Go]
}

// FromNil returns the value of type t that a stored nil stands for. That is nil if t can be nil, and otherwise the
// result of migrating the nil of an old type. The result is Absent if there is no such old type.
func (c *Values) FromNil(t *plan.Type) plan.Value {
	if t.Structure.Kind.CanBeNil() {
		return t.New()
	}
	for _, m := range c.Into(t) {
		if old := c.FromNil(m.Old); !old.Absent() {
			return m.Run(old)
		}
	}
	return plan.Value{}
}

// FromName returns the result of passing the name of an enum value through the migrations from a string type to t. The
// result is Absent if there are no such migrations.
func (c *Values) FromName(t *plan.Type, name string) plan.Value {
	if t.Kind == plan.String {
		v := t.New()
		*v.Text() = name
		return v
	}
	for _, m := range c.Into(t) {
		if old := c.FromName(m.Old, name); !old.Absent() {
			return m.Run(old)
		}
	}
	return plan.Value{}
}

// StepTo returns the last migration in the chain that leads from the version stored to t, or nil if there is no chain.
func (c *Values) StepTo(t *plan.Type, stored int) *Migration {
	for _, m := range c.byVersion[t.Go] {
		if m.Old.Version() == stored || c.StepTo(m.Old, stored) != nil {
			return m
		}
	}
	return nil
}

// WayInto returns a chain of migrations from an old type with the given name to a type that the interface in can hold.
// If several old types have such a chain, it takes the highest version. It returns nil if none has.
func (c *Values) WayInto(in *plan.Type, name string) (best []*Migration) {
	if c.all == nil {
		return nil
	}
	for _, name := range names.Spellings(name) {
		for _, i := range c.olds.Find(name) {
			way := c.wayFrom(c.all[i], in, len(c.all))
			if way != nil && (best == nil || way[0].Old.Version() > best[0].Old.Version()) {
				best = way
			}
		}
	}
	return best
}

// wayFrom returns a chain of at most steps migrations that begins with first and ends at a type that the interface in
// can hold, or nil. It prefers continuing a chain to ending it.
func (c *Values) wayFrom(first *Migration, in *plan.Type, steps int) []*Migration {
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

// All returns the migrations. The caller must not modify the slice.
func (c *Values) All() []*Migration { return c.all }

// HasStepsTo reports whether any migration leads to t from an earlier version.
func (c *Values) HasStepsTo(t *plan.Type) bool { return c.byVersion[t.Go] != nil }
