// Package shape holds the rules about the user's types: what each field is, where
// its value lies, what it is called, and when it is left out. It also copies,
// compares and searches values by those rules. A type is inspected once.
package shape

import (
	"encoding"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
)

// A Class says what the library takes a type for.
type Class uint8

// The classes.
const (
	Plain      Class = iota // what its structure says
	ID                      // a reference to an entity, laid out as an ids.ID
	Time                    // laid out as a time.Time
	Marshalled              // saved by methods of its own
)

// Role marks the types of package store, which this package cannot import.
type Role uint8

// The roles.
const (
	StoreEntity Role = iota + 1
	StoreID
	StoreRef
)

// A Shape describes one type. It never changes, and may refer to itself.
type Shape struct {
	Type        reflect.Type
	Kind        reflect.Kind
	Size        uintptr
	Class       Class
	Role        Role
	PointerFree bool
	Bases       int // how many store.Entity values the type is or embeds

	HasBinary, HasText   bool // whether it marshals and unmarshals itself in that form
	Standard             bool // it does, and is from the standard library
	ReadsText, ReadsJSON bool // whether it has UnmarshalText, or UnmarshalJSON, with or without their counterparts

	Holder bool // it is a pointer or an interface that owns what it holds

	Key    *Shape  // of a map
	Elem   *Shape  // of an array, slice, map or owning pointer
	Fields []Field // of a struct, as declared; of a type with a Role, only the exported ones

	// The rest is about a struct together with those that it embeds. Paths and offsets count from this struct.
	Tags      Tags     // the words that describe the whole type: on its base, or if it has none on a blank field
	All       []Field  // every field, each embedded struct before its contents
	Own       []Field  // the fields as people and saves see them; see listOwn
	Flattened []string // the names, present and former, of the structs whose fields Own has in their place
	Sidecars  []Field
	Columns   []Field
	Base      uintptr // the offset of store.Entity

	number                      int // of its own, from 0 on
	holds                       [scopes]trait
	simple                      [scopes]bool // see listContainers
	containers                  [scopes][]placedContainer
	unboxed                     bool
	held                        sync.Map  // of a Holder: the shape that goes with an interface's first word
	spareEntries, spareListings sync.Pool // working memory for the values of a map
}

var cache = struct {
	sync.Mutex
	shapes map[cacheKey]*Shape
	fresh  []*Shape // built, but waiting for the types that they refer to
}{shapes: map[cacheKey]*Shape{}}

type cacheKey struct {
	typ    reflect.Type
	owning bool
}

// Of returns the shape of t.
func Of(t reflect.Type) *Shape { return lookUp(t, false) }

func lookUp(t reflect.Type, owning bool) *Shape {
	cache.Lock()
	defer cache.Unlock()
	s := build(t, owning)
	for _, fresh := range cache.fresh {
		fresh.listFields()
	}
	findTraits(cache.fresh)
	cache.fresh = nil
	return s
}

func build(t reflect.Type, owning bool) *Shape {
	owning = owning && canOwn(t)
	if s := cache.shapes[cacheKey{t, owning}]; s != nil {
		return s
	}
	s := &Shape{Type: t, Kind: t.Kind(), Size: t.Size(), Role: roleOf(t), PointerFree: mem.PointerFree(t), Bases: countBases(t)}
	s.HasBinary, s.HasText = marshals[binaryMarshaler](t), marshals[textMarshaler](t)
	s.ReadsText, s.ReadsJSON = marshals[encoding.TextUnmarshaler](t), marshals[jsonUnmarshaler](t)
	s.Standard = (s.HasBinary || s.HasText) && slices.Contains(standardPackages, t.PkgPath())
	switch {
	case isID(t):
		s.Class = ID
	case s.Kind == reflect.Struct && t.ConvertibleTo(reflect.TypeFor[time.Time]()):
		s.Class = Time
	case s.HasBinary, s.HasText:
		s.Class = Marshalled
	}
	s.Holder, s.unboxed = owning && (s.Kind == reflect.Pointer || s.Kind == reflect.Interface), isUnboxed(t)
	s.number = len(cache.shapes)
	cache.shapes[cacheKey{t, owning}] = s
	switch s.Kind {
	case reflect.Map:
		s.Key, s.Elem = build(t.Key(), false), build(t.Elem(), owning)
	case reflect.Array, reflect.Slice:
		s.Elem = build(t.Elem(), owning)
	case reflect.Pointer:
		if owning {
			s.Elem = build(t.Elem(), true)
		}
	case reflect.Struct:
		for f := range t.Fields() {
			if s.Role == 0 || f.IsExported() {
				s.Fields = append(s.Fields, buildField(s, f))
			}
		}
	}
	cache.fresh = append(cache.fresh, s)
	return s
}

var storePath = strings.TrimSuffix(reflect.TypeFor[Shape]().PkgPath(), "internal/shape") + "store"

func roleOf(t reflect.Type) Role {
	if t.PkgPath() != storePath {
		return 0
	}
	return map[string]Role{"Entity": StoreEntity, "ID": StoreID, "Ref": StoreRef}[BareName(t)]
}

// isID reports whether t is store.ID, a store.Ref, or a type declared from either, which has the same fields.
func isID(t reflect.Type) bool {
	if t.Kind() != reflect.Struct {
		return false
	}
	isRef := t.NumField() == 1 && t.Field(0).PkgPath == storePath && roleOf(t.Field(0).Type) == StoreID
	return isRef || t.ConvertibleTo(reflect.TypeFor[ids.ID]())
}

func countBases(t reflect.Type) (n int) {
	if roleOf(t) == StoreEntity {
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
// structs, arrays, slices, maps, sidecars, columns and owning pointers, but through no other. It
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
			f.Value.walk(prefix+f.Name+".", seen, visit)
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

// Target returns the T of a store.Ref[T].
func (s *Shape) Target() reflect.Type {
	get, _ := s.Type.MethodByName("Get") // its result is the only trace of the type argument
	return get.Type.Out(0).Elem()
}
