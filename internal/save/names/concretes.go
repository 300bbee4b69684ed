package names

import (
	"slices"
	"strings"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/plan"
)

// Concretes finds the concrete types that interfaces may hold, by their names in files. The zero Concretes is empty.
type Concretes struct {
	plans     []*plan.Type
	names     []string
	directory Directory
}

// Add adds a type, unless it is already there. t must be a result of plan.Owning.
func (c *Concretes) Add(t *plan.Type) {
	isThis := func(i int) bool { return c.plans[i] == t }
	if slices.ContainsFunc(c.directory.Find(t.SavedName()), isThis) {
		return
	}
	c.directory.AddType(len(c.plans), t)
	c.plans = append(c.plans, t)
	c.names = append(c.names, t.SavedName())
}

// Find returns the concrete type with the given name, for a value of the interface type in. It returns nil if the name
// is unknown, and raises a fault if the type does not implement the interface.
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

// Spellings returns name, and then name with its leading * added or removed: "Flee" and "*Flee". A type and its pointer
// type can stand in for each other.
func Spellings(name string) [2]string {
	other, isPointer := strings.CutPrefix(name, "*")
	if !isPointer {
		other = "*" + name
	}
	return [...]string{name, other}
}

// All returns the types. The caller must not modify the slice.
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

// LookUp finds a type by name. It returns the type as found if the type implements the interface in, and otherwise as
// unfit. Both results are nil if the name is unknown.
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

// ExplainUnknown returns the error message for a name that Find does not know.
func (c *Concretes) ExplainUnknown(name string) string {
	reason := "unknown concrete type " + fault.Quote(name) + "; add it to snapshot.Types"
	if len(c.names) > 0 {
		reason += ", which has " + fault.Choices(c.names)
	}
	return reason
}

// Names returns the saved names of the types. The caller must not modify the slice.
func (c *Concretes) Names() []string { return c.names }
