package plan

import (
	"reflect"
	"sync"
	"sync/atomic"
)

// A Kind says how the library treats a type.
type Kind uint8

// The kinds.
const (
	Bool Kind = iota + 1
	Int
	Uint // an unsigned integer wider than a byte
	Byte
	Float32
	Float64
	Complex64
	Complex128
	String
	ID         // a reference to an entity, laid out as an ids.ID
	Time       // laid out as a time.Time
	Marshalled // stored as whatever its own methods marshal, and not field by field
	Array
	Slice
	Map
	Struct
	Pointer   // a pointer that owns what it points at, by the tag own
	Interface // an interface that owns what it holds, by the tag own
	Reference // any other pointer or interface, a func or a channel; its target is not part of the entity
)

// IsInteger reports whether k is a signed or an unsigned integer.
func (k Kind) IsInteger() bool { return k >= Int && k <= Byte }

// IsReal reports whether k is an integer or a float.
func (k Kind) IsReal() bool { return k >= Int && k <= Float64 }

// IsBasic reports whether k is a bool, a number or a string.
func (k Kind) IsBasic() bool { return k <= String }

// MayHaveVersion reports whether a type of this kind can be one of the user's structs, and so can have the tag v=.
func (k Kind) MayHaveVersion() bool { return k == Struct || k == Marshalled }

// IsOwner reports whether k is a pointer or an interface that owns what it holds.
func (k Kind) IsOwner() bool { return k == Pointer || k == Interface }

// CanBeNil reports whether a value of this kind can be nil.
func (k Kind) CanBeNil() bool { return k == Slice || k == Map || k.IsOwner() || k == Reference }

// Role identifies the types Entity, ID and Ref of package store, which this package cannot import. It is 0 for any
// other type.
type Role uint8

// The roles.
const (
	StoreEntity Role = iota + 1
	StoreID
	StoreRef
)

// A Type is the plan of one Go type. It never changes, and may refer to itself.
type Type struct {
	Kind        Kind
	Role        Role
	PointerFree bool
	Enum        bool // it is an integer with a String method, so its values may have names
	Duration    bool // it is time.Duration
	Size        uintptr
	Go          reflect.Type
	Bases       int // how many store.Entity values the type is or embeds

	// Structure is the plan that the type would have if it did not marshal itself. Unless Kind is Marshalled, it is
	// this same Type.
	Structure *Type
	Methods

	Len    int     // of an array
	Key    *Type   // of a map
	Elem   *Type   // of an array, a slice, a map or an owning pointer
	Fields []Field // of a struct, as declared; of a type with a Role, only the exported ones

	// The following fields describe a struct together with the structs that it embeds. Their paths and offsets count
	// from this struct.
	Tags       Tags     // the words for the whole type: from its base, or from a field named _ if it has no base
	All        []Field  // every field, each embedded struct before its contents
	Members    []Field  // the fields as people and saves see them; see listMembers
	Flattened  []string // the names and former names of the embedded structs that Members has flattened
	Sidecars   []Field
	Columns    []Field
	BaseOffset uintptr // the offset of store.Entity

	number      int // unique, counted from 0, so that a slice can serve as a map from types
	scoped      [scopes]scoped
	savedName   func() string
	versioned   func() []*Type
	holdsItself bool
	building    bool
	unboxed     bool      // see isUnboxed
	concretes   sync.Map  // of an Interface: the plan of each concrete type, by the interface's first word
	cursors     sync.Pool // of a Map: working memory for Entries
	listings    sync.Pool // of a Map: working memory for Equal
}

// scoped has the parts of a Type that depend on the scope.
type scoped struct {
	holds          trait
	stored, leaves []Field
	containers     []container // see listContainers
	shallow        bool
	refusal        atomic.Pointer[error] // the result of Check, once that has run
}

// WalkFields calls visit for each struct field that a value of t can hold: through structs, arrays, slices, maps,
// sidecars, columns and owning pointers, whether or not they marshal themselves. It looks inside a field only if visit
// returns true, and inside each type once. The path leads from t to the field.
func (t *Type) WalkFields(visit func(path string, f *Field) bool) {
	t.walkFields("", map[*Type]bool{}, visit)
}

func (t *Type) walkFields(prefix string, seen map[*Type]bool, visit func(string, *Field) bool) {
	if t == nil || seen[t] {
		return
	}
	seen[t] = true
	t.Key.walkFields(prefix, seen, visit)
	t.Elem.walkFields(prefix, seen, visit)
	for i := range t.Fields {
		f := &t.Fields[i]
		if visit(prefix+f.Name, f) {
			f.Type.walkFields(prefix+f.Name+".", seen, visit)
		}
	}
}

// Find returns the first type for which match is true, or nil. It tries t, and then the key and element types of t, at
// any depth. It does not look into the fields of a struct.
func (t *Type) Find(match func(*Type) bool) *Type {
	// Only elements can lead back to t: a map's key cannot hold a map or a slice.
	for seen := map[*Type]bool{}; t != nil && !seen[t]; t = t.Elem {
		seen[t] = true
		if match(t) {
			return t
		}
		if found := t.Key.Find(match); found != nil {
			return found
		}
	}
	return nil
}

// IsStruct reports whether t is a struct of the user's, whether or not it marshals itself.
func (t *Type) IsStruct() bool { return t.Structure.Kind == Struct }

// IsID reports whether t refers to an entity, whether or not it marshals itself.
func (t *Type) IsID() bool { return t.Structure.Kind == ID }

// Target returns the T of a store.Ref[T].
func (t *Type) Target() reflect.Type {
	get, _ := t.Go.MethodByName("Get") // reflect shows the type argument only in this method's result
	return get.Type.Out(0).Elem()
}

// Embeds reports whether t is the given entity type, or has it as a base at any depth.
func (t *Type) Embeds(base reflect.Type) bool {
	for i := range t.All {
		if f := &t.All[i]; f.HoldsBase() && f.Declared.Go == base {
			return true
		}
	}
	return t.Go == base
}
