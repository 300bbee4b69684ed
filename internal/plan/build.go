package plan

import (
	"reflect"
	"strings"
	"sync"
	"time"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
)

// Of returns the plan of a Go type. The plan of an entity type always has the kind Struct, even if the type has
// marshalling methods.
func Of(t reflect.Type) *Type { return lookUp(t, false) }

// For is Of for a type that is known at compile time.
func For[T any]() *Type { return Of(reflect.TypeFor[T]()) }

// Owning returns the plan of a field of type t that is tagged own. In that plan, a pointer or an interface owns what it
// holds, whether it is the field itself or an element of a slice, an array or a map. The tag does not reach into a
// struct, whose fields have their own tags.
func Owning(t reflect.Type) *Type { return lookUp(t, true) }

// finished caches the results of lookUp, from reflect.Type to *Type. Element 0 is for Of, and element 1 for Owning.
var finished [2]sync.Map

func lookUp(t reflect.Type, owning bool) *Type {
	cache := &finished[0]
	if owning {
		cache = &finished[1]
	}
	if found, ok := cache.Load(t); ok {
		return found.(*Type)
	}
	planner.Lock()
	defer planner.Unlock()
	planned := planner.build(t, owning)
	planner.finish()
	if planned.Bases > 0 {
		planned = planned.Structure
	}
	cache.Store(t, planned)
	return planned
}

// A builder makes plans in two steps, since types may refer to each other. First build creates the plans of a type and
// of all its parts. Then finish works out what depends on those parts.
type builder struct {
	sync.Mutex
	built      map[typeKey]*Type
	count      int
	unfinished []*Type
}

type typeKey struct {
	typ    reflect.Type
	owning bool
}

var planner = builder{built: map[typeKey]*Type{}}

func (b *builder) build(goType reflect.Type, owning bool) *Type {
	key := typeKey{goType, owning && canOwn(goType)}
	if t := b.built[key]; t != nil {
		t.Structure.noteIfBuilding()
		return t
	}
	structure := b.newType(goType, kindOf(goType, key.owning))
	t := structure
	if marshalsItself(structure) {
		t = b.newType(goType, Marshalled)
		t.Structure = structure
	}
	b.built[key] = t
	structure.building = true
	b.addParts(t, key.owning)
	if t != structure {
		b.addParts(structure, key.owning)
	}
	structure.building = false
	return t
}

// noteIfBuilding is called when build meets t again. If t is still being built, the reference comes from inside t, so t
// is recursive.
func (t *Type) noteIfBuilding() {
	if t.building {
		t.holdsItself = true
	}
}

// marshalsItself reports whether values of t are stored through their own marshalling methods. It is false for the
// library's own types, such as IDs, and for times, because their methods keep less than the library stores.
func marshalsItself(t *Type) bool { return (t.HasBinary || t.HasText) && t.Role == 0 && t.Kind != Time }

func (b *builder) newType(goType reflect.Type, kind Kind) *Type {
	t := &Type{
		Kind:        kind,
		Role:        roleOf(goType),
		PointerFree: mem.PointerFree(goType),
		Size:        goType.Size(),
		Go:          goType,
		Bases:       countBases(goType),
		Methods:     methodsOf(goType),
		number:      b.count,
		unboxed:     isUnboxed(goType),
	}
	t.Structure = t
	t.Duration = goType == reflect.TypeFor[time.Duration]()
	t.Enum = kind.IsInteger() && t.HasString && !t.Duration
	t.versioned = sync.OnceValue(t.findVersioned)
	t.savedName = sync.OnceValue(t.makeSavedName)
	b.count++
	b.unfinished = append(b.unfinished, t)
	return t
}

func (b *builder) addParts(t *Type, owning bool) {
	switch t.Go.Kind() {
	case reflect.Map:
		t.Key = b.build(t.Go.Key(), false)
		t.Elem = b.build(t.Go.Elem(), owning)
	case reflect.Array:
		t.Len = t.Go.Len()
		t.Elem = b.build(t.Go.Elem(), owning)
	case reflect.Slice:
		t.Elem = b.build(t.Go.Elem(), owning)
	case reflect.Pointer:
		if owning {
			t.Elem = b.build(t.Go.Elem(), true)
		}
	case reflect.Struct:
		for f := range t.Go.Fields() {
			if t.Role == 0 || f.IsExported() {
				t.Fields = append(t.Fields, b.buildField(t, f))
			}
		}
	}
}

// finish completes the new plans, with all that can be worked out only once every part has been built.
func (b *builder) finish() {
	for _, t := range b.unfinished {
		t.listFields()
	}
	findTraits(b.unfinished)
	for _, t := range b.unfinished {
		for scope := range scopes {
			t.listStored(scope)
		}
	}
	b.unfinished = nil
}

var basicKinds = map[reflect.Kind]Kind{
	reflect.Bool: Bool, reflect.String: String,
	reflect.Int: Int, reflect.Int8: Int, reflect.Int16: Int, reflect.Int32: Int, reflect.Int64: Int,
	reflect.Uint: Uint, reflect.Uint16: Uint, reflect.Uint32: Uint, reflect.Uint64: Uint, reflect.Uintptr: Uint,
	reflect.Uint8:   Byte,
	reflect.Float32: Float32, reflect.Float64: Float64, reflect.Complex64: Complex64, reflect.Complex128: Complex128,
	reflect.Array: Array, reflect.Slice: Slice, reflect.Map: Map, reflect.Struct: Struct,
}

// kindOf returns the kind of t by its structure alone, ignoring any marshalling methods.
func kindOf(t reflect.Type, owning bool) Kind {
	switch {
	case isID(t):
		return ID
	case t.Kind() == reflect.Struct && t.ConvertibleTo(reflect.TypeFor[time.Time]()):
		return Time
	case owning && t.Kind() == reflect.Pointer:
		return Pointer
	case owning && t.Kind() == reflect.Interface:
		return Interface
	case basicKinds[t.Kind()] != 0:
		return basicKinds[t.Kind()]
	}
	return Reference
}

// canOwn reports whether the tag own makes a difference to t.
func canOwn(t reflect.Type) bool {
	for seen := map[reflect.Type]bool{}; !seen[t]; t = t.Elem() {
		seen[t] = true
		if kind := t.Kind(); kind != reflect.Slice && kind != reflect.Array && kind != reflect.Map {
			return kind == reflect.Pointer || kind == reflect.Interface
		}
	}
	return false
}

var (
	storePath = strings.TrimSuffix(reflect.TypeFor[Kind]().PkgPath(), "internal/plan") + "store"
	roles     = map[string]Role{"Entity": StoreEntity, "ID": StoreID, "Ref": StoreRef}
)

func roleOf(t reflect.Type) Role {
	if t.PkgPath() != storePath {
		return 0
	}
	return roles[BareName(t)]
}

// isID reports whether t is store.ID, a store.Ref, or a type defined from either, as in "type Target store.ID".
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
