package save

import (
	"reflect"
	"slices"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/jsonc"
	"github.com/entities/entities/internal/plan"
)

// Conversions has the migrations of types that are not entities. Which of them runs is decided by the form of a stored
// value, and never by whether it happens to fit. The zero Conversions has none.
type Conversions struct {
	byNew map[reflect.Type][]*Migration
}

// Add adds a migration, or raises a fault if it is at odds with the others.
func (c *Conversions) Add(m *Migration) {
	if slices.ContainsFunc(c.sources(m.Old), func(t *plan.Type) bool { return t.Go == m.New.Go }) {
		refuseCycle(m)
	}
	if c.byNew == nil {
		c.byNew = map[reflect.Type][]*Migration{}
	}
	c.byNew[m.New.Go] = append(c.byNew[m.New.Go], m)
}

// check raises a fault if a stored value could be taken for two of the types that lead to one.
func (c *Conversions) check() {
	for _, migrations := range c.byNew {
		var siblings []*plan.Type // the types that lead here by the migrations before this one
		for _, m := range migrations {
			sources := c.sources(m.Old)
			for _, old := range sources {
				mustTellApart(old, m.New)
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
		fault.Raise("the migrations cannot tell a saved %v from a %v; give the struct that has the field a higher v=, "+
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

// convert reads a value of a type that migrations lead to.
func (b *Binder) convert(token jsonc.Token, v plan.Value) {
	m := b.choose(token, v.Type).migration
	b.Rewind(token)
	if m == nil {
		b.unconverted(token, v)
		return
	}
	fault.Check(m.Old.Check(b.scope))
	old := m.Old.New()
	b.fresh(token, old)
	v.Assign(m.run(old))
	b.NoteIDs(v)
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
