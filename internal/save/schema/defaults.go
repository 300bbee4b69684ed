package schema

import (
	"reflect"

	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/shape"
)

// Defaults has the values that types start as, before a file is read into them. A nil one has none.
type Defaults struct {
	given  map[reflect.Type]reflect.Value
	starts map[*shape.Shape]mem.Addr // nil for a type that starts as zero
}

// With adds a default, or replaces that of the same type. V must be addressable, and never change.
func (d *Defaults) With(v reflect.Value) *Defaults {
	if d == nil {
		d = &Defaults{map[reflect.Type]reflect.Value{}, map[*shape.Shape]mem.Addr{}}
	}
	d.given[v.Type()] = v
	return d
}

// Detached returns a copy of what a pointer points at, that shares nothing with it.
func Detached(pointer reflect.Value) (reflect.Value, error) {
	s := shape.Of(pointer.Type().Elem())
	p, err := s.Fresh(pointer.UnsafePointer())
	return mem.Value(s.Type, p), err
}

// Start turns the zero value at p into what its type starts as.
func (d *Defaults) Start(s *shape.Shape, p mem.Addr) {
	if d == nil {
		return
	}
	start, known := d.starts[s]
	if !known {
		if start = mem.Copy(s.Type, nil); !d.fill(s, start) {
			start = nil
		}
		d.starts[s] = start
	}
	if start != nil {
		Restart(s, p, start)
	}
}

// Restart makes the value at p a deep copy of another, and keeps its columns where they are.
func Restart(s *shape.Shape, p, from mem.Addr) {
	if !s.SelfContained() || s.Deep(shape.Saved) {
		var err error
		from, err = s.Fresh(from)
		Check(err)
	}
	if len(s.Columns) > 0 {
		s.Assign(p, from)
	} else {
		mem.Value(s.Type, p).Set(mem.Value(s.Type, from))
	}
}

// fill gives each part of a value that is zero its default, outermost first. It reports whether any part has one.
func (d *Defaults) fill(s *shape.Shape, p mem.Addr) (filled bool) {
	if v, given := d.given[s.Type]; given && mem.Value(s.Type, p).IsZero() {
		fresh, err := s.Fresh(v.Addr().UnsafePointer())
		Check(err)
		mem.Value(s.Type, p).Set(mem.Value(s.Type, fresh))
		filled = true
	}
	if s.Class != shape.Plain { // its parts are its own business
		return filled
	}
	for i := 0; s.Kind == reflect.Array && i < s.Type.Len(); i++ {
		filled = d.fill(s.Elem, mem.Add(p, uintptr(i)*s.Elem.Size)) || filled
	}
	for _, f := range s.Fields {
		if f.Storage == shape.Column && f.At(p) == nil {
			*mem.Field[mem.Addr](p, f.Offset) = mem.Copy(f.Value.Type, nil)
		}
		if f.At(p) != nil && f.Name != "_" {
			filled = d.fill(f.Value, f.At(p)) || filled
		}
	}
	return filled
}

// OmitsInside reports whether t leaves out a field inside a slice, a map or a sidecar. Only a Binder gives those their defaults.
func (t *Type) OmitsInside() bool { return t.omits(false, map[*Type]bool{}) }

func (t *Type) omits(inside bool, seenInside map[*Type]bool) bool {
	if t == nil || seenInside[t] {
		return false
	}
	if inside {
		seenInside[t] = true
	}
	found := inside && len(t.Omitted) > 0 || t.Key.omits(true, seenInside) || t.Elem.omits(inside || t.Kind != Array, seenInside)
	for _, f := range t.Fields {
		found = found || f.Type.omits(inside, seenInside)
	}
	return found
}
