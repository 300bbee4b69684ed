package save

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

// Find returns the type that a name stands for in an interface, or raises a fault.
func (c *Concretes) Find(name string, in *plan.Type, scope plan.Scope) *plan.Type {
	found, unfit := c.lookUp(name, in)
	switch {
	case found != nil:
		fault.Check(found.CheckConcrete(scope))
	case unfit != nil:
		fault.Raise("a %v is no %v; pass snapshot.Types the value or the pointer that is", unfit.Go, in.Go)
	case len(c.names) > 0:
		fault.Raise("unknown concrete type %s; add it to snapshot.Types, which has %s",
			fault.Quote(name), fault.Choices(c.names))
	default:
		fault.Raise("unknown concrete type %s; add it to snapshot.Types", fault.Quote(name))
	}
	return found
}

// lookUp returns the type with a name that an interface can hold, or else one that it cannot, or nils. A pointer
// stands in for its value, and the other way round.
func (c *Concretes) lookUp(name string, in *plan.Type) (found, unfit *plan.Type) {
	other, isPointer := strings.CutPrefix(name, "*")
	if !isPointer {
		other = "*" + name
	}
	for _, name := range [...]string{name, other} {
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
