package shape

import (
	"errors"
	"fmt"
	"iter"
	"reflect"

	"github.com/entities/entities/internal/mem"
)

// MaxDepth bounds how deeply slices, maps, and owning pointers and interfaces may nest, wherever the library follows them all.
const MaxDepth = 1000

// ErrTooDeep is the reason given for a value that passes MaxDepth.
var ErrTooDeep = fmt.Errorf("is nested more than %d deep, or contains itself; link such data by IDs or indexes", MaxDepth)

var errDiffer = errors.New("the values differ")

// A visit goes through two values of one type side by side: through the fields that
// are in its scope, arrays, slices, sidecars, columns and holders. A job about one value passes it twice.
// Sidecar and column fields are followed, so they must be ones that the store has set.
type visit struct {
	scope Scope
	after trait // if set, fields that hold none of these are passed over
	depth int
	job   job
}

// A job is called for each pair of values, and reports whether to go on into their parts.
// The entries of two maps do not lie side by side, so those are left to the job.
type job func(v visit, s *Shape, a, b mem.Addr) (goOn bool, err error)

func (v visit) value(s *Shape, a, b mem.Addr) error {
	if v.depth > MaxDepth && !s.PointerFree && s.Kind != reflect.String {
		return fmt.Errorf("a %v %w", s.Type, ErrTooDeep)
	}
	if goOn, err := v.job(v, s, a, b); !goOn || err != nil {
		return err
	}
	switch s.Kind {
	case reflect.Struct:
		return v.fields(s, a, b)
	case reflect.Array:
		return v.elements(s.Elem, a, b, s.Type.Len())
	case reflect.Slice:
		v.depth++
		return v.elements(s.Elem, mem.As[mem.Header](a).Addr, mem.As[mem.Header](b).Addr, mem.As[mem.Header](a).Len)
	case reflect.Pointer, reflect.Interface:
		if held, x := s.Held(a); held != nil { // a job goes on only into a Holder, and two only if they hold one type
			_, y := s.Held(b)
			v.depth++
			return v.value(held, x, y)
		}
	}
	return nil
}

func (v visit) fields(s *Shape, a, b mem.Addr) (err error) {
	for i := 0; i < len(s.Own) && err == nil; i++ {
		f := &s.Own[i]
		switch a, b := f.At(a), f.At(b); {
		case !f.In(v.scope), a == nil && b == nil, v.after != 0 && f.Value.holds[v.scope]&v.after == 0:
		case a == nil || b == nil:
			err = errDiffer
		default:
			err = v.value(f.Value, a, b)
		}
	}
	return err
}

func (v visit) elements(s *Shape, a, b mem.Addr, n int) (err error) {
	for i := uintptr(0); i < uintptr(n) && err == nil; i++ {
		err = v.value(s, mem.Add(a, i*s.Size), mem.Add(b, i*s.Size))
	}
	return err
}

// At returns the field's value in the struct at p, or nil for a sidecar that is not attached.
func (f *Field) At(p mem.Addr) mem.Addr {
	if f.Storage == Inline {
		return mem.Add(p, f.Offset)
	}
	return *mem.Field[mem.Addr](p, f.Offset)
}

// Declared returns the field itself in the struct at p. It can be set, even if it is unexported.
func (f *Field) Declared(p mem.Addr) reflect.Value {
	return mem.Value(f.Shape.Type, mem.Add(p, f.Offset))
}

// ValueIn returns the field's value in the struct at p, as At does. It can be set, even if the field is unexported.
func (f *Field) ValueIn(p mem.Addr) reflect.Value { return mem.Value(f.Value.Type, f.At(p)) }

// Standalone returns a copy of the value at p, or a zero value if p is nil, that has values of its own behind its column fields.
func (s *Shape) Standalone(p mem.Addr) mem.Addr {
	value := mem.Copy(s.Type, p)
	for _, f := range s.Columns {
		*mem.Field[mem.Addr](value, f.Offset) = mem.Copy(f.Value.Type, f.At(value))
	}
	return value
}

// Assign is assignment as it would be if the columns were inline: their values are copied, and the pointers in dst stay.
func (s *Shape) Assign(dst, src mem.Addr) {
	src = s.Standalone(src)
	for _, f := range s.Columns {
		f.ValueIn(dst).Set(f.ValueIn(src))
		f.Declared(src).Set(f.Declared(dst))
	}
	mem.Value(s.Type, dst).Set(mem.Value(s.Type, src))
}

// Entries yields a copy of each key and value of the map at p, good for that turn.
func (s *Shape) Entries(p mem.Addr) iter.Seq2[mem.Addr, mem.Addr] {
	return func(yield func(key, value mem.Addr) bool) {
		e, _ := s.spareEntries.Get().(*entry)
		if e == nil {
			e = &entry{key: reflect.New(s.Key.Type).Elem(), value: reflect.New(s.Elem.Type).Elem()}
		}
		each := &e.each
		each.Reset(mem.Value(s.Type, p))
		for each.Next() {
			e.key.SetIterKey(each)
			e.value.SetIterValue(each)
			if !yield(e.key.Addr().UnsafePointer(), e.value.Addr().UnsafePointer()) {
				break
			}
		}
		each.Reset(reflect.Value{})
		e.key.SetZero()
		e.value.SetZero()
		s.spareEntries.Put(e)
	}
}

type entry struct {
	key, value reflect.Value
	each       reflect.MapIter
}

// A trait is something that a value may hold at some depth. A visit passes over the values that lack what it is after.
type trait uint8

const (
	container trait = 1 << iota // a slice, a map or a Holder
	reference                   // a pointer, interface, func or channel: what is behind it is not the value's own
	opaque                      // a type that marshals itself and holds a reference, so that only its methods can copy it
	anID
	owned    // a Holder
	indirect // a sidecar or a column
	aFloat
	gaps // padding or a blank field, whose bytes mean nothing

	deep = container | opaque // what assignment does not copy
)

// findTraits fills in holds. Types may refer to each other, so it goes round until nothing is added.
func findTraits(shapes []*Shape) {
	for changed := true; changed; {
		changed = false
		for _, s := range shapes {
			for scope := range scopes {
				found := s.traits(scope)
				changed, s.holds[scope] = changed || found != s.holds[scope], found
			}
		}
	}
	for _, s := range shapes {
		for scope := range scopes {
			s.containers[scope], s.simple[scope] = s.listContainers(nil, scope, 0)
		}
	}
}

// A placedContainer is a slice or a map at an offset in a struct.
type placedContainer struct {
	shape  *Shape
	offset uintptr
}

// listContainers appends the slices and maps in a struct. It reports whether the struct is simple: whether those
// are all that is Deep in it, and hold nothing Deep themselves. A Copier then needs no visit, which would take as long as the copy.
func (s *Shape) listContainers(list []placedContainer, scope Scope, offset uintptr) (_ []placedContainer, simple bool) {
	switch {
	case !s.Deep(scope):
		return list, true
	case s.isOpaque(scope):
		return nil, false
	case s.Kind == reflect.Slice, s.Kind == reflect.Map:
		return append(list, placedContainer{s, offset}), !s.Elem.Deep(scope)
	}
	for _, f := range s.Own {
		if f.In(scope) && f.Value.Deep(scope) {
			if list, simple = f.Shape.listContainers(list, scope, offset+f.Offset); !simple || f.Storage != Inline {
				return nil, false
			}
		}
	}
	return list, s.Kind == reflect.Struct
}

func (s *Shape) traits(scope Scope) (found trait) {
	switch s.Kind {
	case reflect.Map:
		found = container | s.Key.holds[scope] | s.Elem.holds[scope]
	case reflect.Slice:
		found = container | s.Elem.holds[scope]
	case reflect.Array:
		found = s.Elem.holds[scope]
	case reflect.Pointer, reflect.Interface, reflect.Func, reflect.Chan, reflect.UnsafePointer:
		found = reference
	case reflect.Float32, reflect.Float64, reflect.Complex64, reflect.Complex128:
		found = aFloat
	}
	if s.Holder && s.Kind == reflect.Pointer {
		found = container | owned | s.Elem.holds[scope]
	} else if s.Holder {
		found = container | owned | anID | aFloat // for all that is known
	}
	var covered uintptr
	for i := range s.Own {
		if f := &s.Own[i]; f.In(scope) {
			found, covered = found|f.Value.holds[scope], covered+f.Shape.Size
		}
	}
	if len(s.Sidecars)+len(s.Columns) > 0 {
		found |= indirect
	}
	if s.Kind == reflect.Struct && s.Class != ID && covered != s.Size {
		found |= gaps
	}
	if s.Class == ID {
		found |= anID
	}
	if s.isOpaque(scope) {
		found |= opaque
	}
	return found
}

// isOpaque is false in the Whole scope, where a copy shares what is behind references, and
// for the standard library's types, which never change what is behind theirs.
func (s *Shape) isOpaque(scope Scope) bool {
	return scope != Whole && s.Class == Marshalled && s.Bases == 0 && !s.Standard && s.holds[scope]&reference != 0
}

// SelfContained reports whether two values with the same bytes are Equal, even if one is a copy made long ago.
func (s *Shape) SelfContained() bool { return s.holds[Whole]&(container|indirect) == 0 }

// Dense reports whether two values are Equal only if they have the same bytes.
func (s *Shape) Dense() bool { return s.PointerFree && s.holds[Whole]&gaps == 0 }

// Deep reports whether Unshare has anything to do in a value of s.
func (s *Shape) Deep(scope Scope) bool { return s.holds[scope]&deep != 0 }

// HoldsIDs reports whether a value of s can hold an ID.
func (s *Shape) HoldsIDs(scope Scope) bool { return s.holds[scope]&anID != 0 }

// HoldsFloats reports whether a value of s can hold a float or a complex number.
func (s *Shape) HoldsFloats() bool { return s.holds[Whole]&aFloat != 0 }
