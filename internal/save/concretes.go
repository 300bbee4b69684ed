package save

import (
	"reflect"
	"slices"
	"strings"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/jsonc"
	"github.com/entities/entities/internal/plan"
)

// Concretes finds the types that interfaces may hold, by the names in files. The zero Concretes has none.
type Concretes struct {
	plans     []*plan.Type
	names     []string
	directory directory
}

// Add adds a type, by its Owning plan.
func (c *Concretes) Add(t *plan.Type) {
	isThis := func(i int) bool { return c.plans[i] == t }
	if slices.ContainsFunc(c.directory.find(t.SavedName()), isThis) {
		return
	}
	c.directory.addType(len(c.plans), t)
	c.plans = append(c.plans, t)
	c.names = append(c.names, t.SavedName())
}

// Find returns the type that a name stands for in an interface, or nil if the name is unknown. It raises a fault if the
// interface cannot hold that type.
func (c *Concretes) Find(name string, in *plan.Type, scope plan.Scope) *plan.Type {
	found, unfit := c.lookUp(name, in)
	if unfit != nil {
		fault.Raise("a %v is no %v; pass snapshot.Types the value or the pointer that is", unfit.Go, in.Go)
	}
	if found != nil {
		fault.Check(found.CheckConcrete(scope))
	}
	return found
}

// spellings returns the name of a type, and that of its pointer or its value, which stands in for it.
func spellings(name string) [2]string {
	other, isPointer := strings.CutPrefix(name, "*")
	if !isPointer {
		other = "*" + name
	}
	return [...]string{name, other}
}

// All returns the types, to be read only.
func (c *Concretes) All() []*plan.Type { return c.plans }

// Named returns the types that a name could stand for.
func (c *Concretes) Named(name string) (types []*plan.Type) {
	for _, name := range spellings(name) {
		for _, i := range c.directory.find(name) {
			types = append(types, c.plans[i])
		}
	}
	return types
}

// lookUp returns the type with a name that an interface can hold, or else one that it cannot, or nils.
func (c *Concretes) lookUp(name string, in *plan.Type) (found, unfit *plan.Type) {
	for _, name := range spellings(name) {
		for _, i := range c.directory.find(name) {
			switch t := c.plans[i]; {
			case !t.Go.Implements(in.Go):
				unfit = t
			case found != nil:
				fault.Raise("the name %s could mean %v or %v; give one a field _ struct{} `entity:\"name=…\"`",
					fault.Quote(name), found.Go, t.Go)
			default:
				found = t
			}
		}
		if found != nil {
			return found, nil
		}
	}
	return nil, unfit
}

// held reads an object whose one key names the type that an interface holds.
func (b *Binder) held(token jsonc.Token, v plan.Value) {
	const reason = `an own interface needs an object with one key, the name of its type, as in {"Wander": {}}`
	if token.Form != jsonc.Object || !b.More(jsonc.Object) {
		fault.Raise(reason)
	}
	b.concrete(b.Key().Text, v)
	if b.More(jsonc.Object) {
		b.Key()
		fault.Raise(reason)
	}
}

// concrete reads a value of the type with a name into an interface.
func (b *Binder) concrete(name string, into plan.Value) {
	note := b.note
	b.Enter(name)
	t := b.loader.Concretes.Find(name, into.Type, b.scope)
	b.note = note.partOfType(name, t)
	old := into.Held() // from a prefab or a default
	if t == nil || old.Type != t {
		b.dialect.Replaced()
		old = t.At(nil)
	}
	switch way := b.loader.Conversions.wayInto(into.Type, name); {
	case t != nil:
		into.Hold(b.over(b.Next(), old))
	case way != nil:
		b.migrateConcrete(way, into)
	default:
		into.SetZero()
		b.SkipUnknown(func() string { return b.loader.Concretes.ExplainUnknown(name) })
	}
	b.Leave()
	b.note = note
}

// ExplainUnknown returns what to say of a name that Find does not know.
func (c *Concretes) ExplainUnknown(name string) string {
	reason := "unknown concrete type " + fault.Quote(name) + "; add it to snapshot.Types"
	if len(c.names) > 0 {
		reason += ", which has " + fault.Choices(c.names)
	}
	return reason
}

// wayInto returns the migrations that lead from the newest old type with a name to something that an interface can
// hold, or nil.
func (c *Conversions) wayInto(in *plan.Type, name string) (best []*Migration) {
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
func (c *Conversions) wayFrom(first *Migration, in *plan.Type, steps int) []*Migration {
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

func (b *Binder) migrateConcrete(way []*Migration, into plan.Value) {
	v := b.over(b.Next(), way[0].Old.At(nil))
	for _, m := range way {
		v = m.run(v)
	}
	result := v.Reflect()
	if !v.Type.Go.Implements(into.Type.Go) {
		result = result.Addr()
	}
	into.Reflect().Set(result)
	b.NoteIDs(into)
}
