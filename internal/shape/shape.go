// Package shape describes Go types, with their entity tags, for every part of
// the library that looks inside a value. A type is inspected once.
package shape

import (
	"fmt"
	"reflect"
	"strings"
	"sync"

	"github.com/entities/entities/internal/mem"
)

// MaxDepth bounds how deeply slices and maps may nest, wherever the library follows them all.
const MaxDepth = 1000

// ErrTooDeep is the reason given for a value that passes MaxDepth.
var ErrTooDeep = fmt.Errorf("is nested more than %d deep, or contains itself; link such data by IDs or indexes", MaxDepth)

// Role marks the types of package store, which this package cannot import.
type Role uint8

// The roles.
const (
	Plain Role = iota
	Base       // store.Entity
	ID         // store.ID
	Ref        // any store.Ref, which has the layout of an ID
)

// IsID reports whether values with the role are laid out as an ids.ID.
func (r Role) IsID() bool { return r == ID || r == Ref }

// A Shape describes one type. It never changes, and may refer to itself.
type Shape struct {
	Type        reflect.Type
	Kind        reflect.Kind
	Size        uintptr
	Role        Role
	PointerFree bool
	Flat        bool // assignment shares nothing that can change: the type has only numbers and strings
	Bases       int  // how many store.Entity values the type is or embeds

	Key    *Shape  // of a map
	Elem   *Shape  // of an array, slice or map
	Fields []Field // of a struct; none for an ID or Ref, and no mark for a Base
	// Own is the fields as people and saves see them: without blank ones, and with
	// those of embedded structs that hold the base or a sidecar in place of these.
	// See finish for their names.
	Own []Field
	// Flattened is the names of the structs whose fields Own has in their place.
	Flattened []string
	// Sidecars is the sidecar fields, through embedded structs, with offsets from this struct.
	Sidecars []Field
}

// A Field is one field of a struct.
type Field struct {
	Name     string
	Offset   uintptr
	Embedded bool
	Shape    *Shape
	Sidecar  *Shape // what the field points at, if it is a pointer tagged sidecar
	Tags     Tags
	TagErr   error
}

// HoldsBase reports whether f is the embedded field that is or holds store.Entity.
func (f *Field) HoldsBase() bool { return f.Embedded && f.Shape.Bases > 0 }

var cache = struct {
	sync.Mutex
	shapes     map[reflect.Type]*Shape
	unfinished []*Shape // structs without Own and Sidecars, which need the Fields of types that may still be being built
}{shapes: map[reflect.Type]*Shape{}}

// Of returns the shape of t.
func Of(t reflect.Type) *Shape {
	cache.Lock()
	defer cache.Unlock()
	s := build(t)
	for _, each := range cache.unfinished {
		each.finish()
	}
	cache.unfinished = nil
	return s
}

func build(t reflect.Type) *Shape {
	if s := cache.shapes[t]; s != nil {
		return s
	}
	s := &Shape{
		Type: t, Kind: t.Kind(), Size: t.Size(),
		Role: RoleOf(t), PointerFree: mem.PointerFree(t), Flat: isFlat(t), Bases: countBases(t),
	}
	cache.shapes[t] = s
	switch s.Kind {
	case reflect.Map:
		s.Key, s.Elem = build(t.Key()), build(t.Elem())
	case reflect.Array, reflect.Slice:
		s.Elem = build(t.Elem())
	case reflect.Struct:
		for f := range t.Fields() {
			if s.Role == Plain || f.IsExported() {
				s.Fields = append(s.Fields, buildField(f))
			}
		}
		cache.unfinished = append(cache.unfinished, s)
	}
	return s
}

// BaseOffset returns the offset of the store.Entity that the struct is or embeds.
func (s *Shape) BaseOffset() uintptr {
	for _, f := range s.Fields {
		if f.HoldsBase() {
			return f.Offset + f.Shape.BaseOffset()
		}
	}
	return 0
}

func buildField(f reflect.StructField) Field {
	field := Field{Name: f.Name, Offset: f.Offset, Embedded: f.Anonymous, Shape: build(f.Type)}
	field.Tags, field.TagErr = parseTags(f.Tag)
	if field.Tags.Sidecar && f.Type.Kind() == reflect.Pointer {
		field.Sidecar = build(f.Type.Elem())
	}
	return field
}

var storePath = strings.TrimSuffix(reflect.TypeFor[Shape]().PkgPath(), "internal/shape") + "store"

var roles = map[string]Role{"Entity": Base, "ID": ID, "Ref": Ref}

// RoleOf is the Role of the shape of t.
func RoleOf(t reflect.Type) Role {
	if t.PkgPath() != storePath {
		return Plain
	}
	return roles[BareName(t)]
}

func isFlat(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return t.Len() == 0 || isFlat(t.Elem())
	case reflect.Struct:
		for f := range t.Fields() {
			if !isFlat(f.Type) {
				return false
			}
		}
		return true
	default:
		return t.Kind() == reflect.String || mem.PointerFree(t)
	}
}

func countBases(t reflect.Type) (n int) {
	if RoleOf(t) == Base {
		return 1
	}
	if t.Kind() == reflect.Struct {
		for f := range t.Fields() {
			if f.Anonymous {
				n += countBases(f.Type)
			}
		}
	}
	return n
}

// BareName returns the name of t without package or type arguments: what a
// field that embeds it is called.
func BareName(t reflect.Type) string {
	name, _, _ := strings.Cut(t.Name(), "[")
	return name
}

// Walk calls visit for each struct field that a value of s can hold: through
// structs, arrays, slices, maps and sidecars, but through no other pointer. It
// looks inside a field only if visit returns true, and inside each type once.
// The path leads from s to the field.
func (s *Shape) Walk(visit func(path string, f *Field) bool) {
	s.walk("", map[*Shape]bool{}, visit)
}

func (s *Shape) walk(prefix string, seen map[*Shape]bool, visit func(string, *Field) bool) {
	if s == nil || seen[s] {
		return
	}
	seen[s] = true
	s.Key.walk(prefix, seen, visit)
	s.Elem.walk(prefix, seen, visit)
	for i := range s.Fields {
		if f := &s.Fields[i]; visit(prefix+f.Name, f) {
			f.Shape.walk(prefix+f.Name+".", seen, visit)
			f.Sidecar.walk(prefix+f.Name+".", seen, visit)
		}
	}
}

// Find returns the first shape for which match is true among s and the keys
// and elements it holds, or nil. It does not look into struct fields.
func (s *Shape) Find(match func(*Shape) bool) *Shape {
	// Only elements can lead back to s: a map's key cannot hold a map or slice.
	for seen := map[*Shape]bool{}; s != nil && !seen[s]; s = s.Elem {
		seen[s] = true
		if match(s) {
			return s
		}
		if found := s.Key.Find(match); found != nil {
			return found
		}
	}
	return nil
}
