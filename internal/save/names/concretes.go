package names

import (
	"slices"
	"strings"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/plan"
)

// Concretes finds the types that interfaces may hold, by the names in files. The zero Concretes has none.
type Concretes struct {
	plans     []*plan.Type
	names     []string
	directory Directory
}

// Add adds a type, by its Owning plan.
func (c *Concretes) Add(t *plan.Type) {
	isThis := func(i int) bool { return c.plans[i] == t }
	if slices.ContainsFunc(c.directory.Find(t.SavedName()), isThis) {
		return
	}
	c.directory.AddType(len(c.plans), t)
	c.plans = append(c.plans, t)
	c.names = append(c.names, t.SavedName())
}

// Find returns the type that a name stands for in an interface, or nil if the name is unknown. It raises a fault if the
// interface cannot hold that type.
func (c *Concretes) Find(name string, in *plan.Type, scope plan.Scope) *plan.Type {
	found, unfit := c.LookUp(name, in)
	if unfit != nil {
		fault.Raise("a %v is no %v; pass snapshot.Types the value or the pointer that is", unfit.Go, in.Go)
	}
	if found != nil {
		fault.Check(found.CheckConcrete(scope))
	}
	return found
}

// Spellings returns the name of a type, and that of its pointer or its value, which stands in for it.
func Spellings(name string) [2]string {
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
	for _, name := range Spellings(name) {
		for _, i := range c.directory.Find(name) {
			types = append(types, c.plans[i])
		}
	}
	return types
}

// LookUp returns the type with a name that an interface can hold, or else one that it cannot, or nils.
func (c *Concretes) LookUp(name string, in *plan.Type) (found, unfit *plan.Type) {
	for _, name := range Spellings(name) {
		for _, i := range c.directory.Find(name) {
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

// ExplainUnknown returns what to say of a name that Find does not know.
func (c *Concretes) ExplainUnknown(name string) string {
	reason := "unknown concrete type " + fault.Quote(name) + "; add it to snapshot.Types"
	if len(c.names) > 0 {
		reason += ", which has " + fault.Choices(c.names)
	}
	return reason
}

// Names returns what files call the types, to be read only.
func (c *Concretes) Names() []string { return c.names }
