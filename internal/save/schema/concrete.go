package schema

import (
	"reflect"
	"strings"
	"sync"

	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/shape"
)

// A Concrete is a type that an own field's interface holds.
type Concrete struct {
	*Type
	Name string // with a * before it for a pointer
	Was  []string
}

var concretes [Sync + 1]sync.Map // from *shape.Shape to *Concrete

// ConcreteOf returns the stored form of a type with an owning shape, or raises a fault.
func ConcreteOf(s *shape.Shape, mode Mode) *Concrete {
	if c, known := concretes[mode].Load(s); known {
		return c.(*Concrete)
	}
	named, star := s, ""
	if s.Kind == reflect.Pointer && s.Type.Name() == "" {
		named, star = s.Elem, "*"
	}
	if named.Bases > 0 {
		Raise("an own field holds a %v, which is an entity; keep its ID instead", s.Type)
	}
	s.Walk(func(path string, f *shape.Field) bool {
		if f.TagErr != nil {
			Raise("%v.%s: %w", named.Type, path, f.TagErr)
		} else if f.Storage != shape.Inline {
			Raise("%v.%s: the sidecar and column tags work only in an entity; tag the field `entity:\"own\"`", named.Type, path)
		}
		return true
	})
	name, was := Names(named)
	if name == "" { // such as []string
		name = qualifiers.ReplaceAllString(named.Type.String(), "")
	}
	c := &Concrete{Type: ValueOf(s, mode), Name: star + name}
	for _, old := range was {
		c.Was = append(c.Was, star+old)
	}
	stored, _ := concretes[mode].LoadOrStore(s, c)
	return stored.(*Concrete)
}

// ValueOf returns the stored form of any type, or raises a fault. It is made anew on each call.
func ValueOf(s *shape.Shape, mode Mode) *Type {
	b, path := builder{mode, map[*shape.Shape]*Type{}}, s.Type.String()
	t := b.of(s, path)
	b.finish(t, path)
	return t
}

// Concretes finds the types that a load was given, by the names in files. The zero Concretes has none.
type Concretes struct {
	shapes    []*shape.Shape
	names     []string
	directory Directory
}

// Add adds a type, or raises a fault if it cannot be saved.
func (c *Concretes) Add(t reflect.Type) {
	s := shape.Owning(t)
	concrete := ConcreteOf(s, Save)
	for _, i := range c.directory.Find(concrete.Name) {
		if c.shapes[i] == s {
			return
		}
	}
	c.directory.Add(len(c.shapes), concrete.Name, concrete.Was)
	c.shapes, c.names = append(c.shapes, s), append(c.names, concrete.Name)
}

// Find returns the type that a name stands for in an interface, or raises a fault. A pointer stands in for its value, and the other way round.
func (c *Concretes) Find(name string, in *Type) *Concrete {
	other, wasPointer := strings.CutPrefix(name, "*")
	if !wasPointer {
		other = "*" + name
	}
	var found, unfit *shape.Shape
	for _, name := range [...]string{name, other} {
		for _, i := range c.directory.Find(name) {
			switch s := c.shapes[i]; {
			case !s.Type.Implements(in.Go.Type):
				unfit = s
			case found != nil:
				Raise("the name %s could mean %v or %v; give one a field _ struct{} `entity:\"name=…\"`", Quote(name), found.Type, s.Type)
			default:
				found = s
			}
		}
		if found != nil {
			return ConcreteOf(found, in.Mode)
		}
	}
	if unfit != nil {
		Raise("a %v is no %v; pass snapshot.Types the value or the pointer that is", unfit.Type, in.Go.Type)
	}
	known := ""
	if len(c.names) > 0 {
		known = ", which has " + Choices(c.names)
	}
	Raise("unknown concrete type %s; add it to snapshot.Types%s", Quote(name), known)
	return nil
}

// Hold makes the interface at p hold the c that read makes of a zero one.
func (t *Type) Hold(p mem.Addr, c *Concrete, read func(value mem.Addr)) {
	value := mem.Copy(c.Go.Type, nil)
	read(value)
	mem.Value(t.Go.Type, p).Set(mem.Value(c.Go.Type, value))
}

// held reads an object whose one key names the concrete type.
func (b *Binder) held(v Value, t *Type, p mem.Addr, depth int) {
	const form = `an own interface needs an object with one key, the name of its type, as in {"Wander": {}}`
	if v.Form != ObjectForm {
		Raise(form)
	}
	done := false
	v.Members(func(name string) {
		if done {
			Raise(form)
		}
		c := b.Concretes.Find(name, t)
		b.Enter(name)
		before, at := t.Go.Held(p)
		t.Hold(p, c, func(value mem.Addr) {
			if before == c.Go { // from a prefab or a default
				mem.Value(c.Go.Type, value).Set(mem.Value(c.Go.Type, at))
				b.value(b.Source.Read(), c.Type, value, depth)
			} else {
				b.fresh(b.Source.Read(), c.Type, value, depth)
			}
		})
		b.Leave()
		done = true
	})
	if !done {
		Raise(form)
	}
}
