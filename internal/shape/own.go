package shape

import (
	"reflect"

	"github.com/entities/entities/internal/mem"
)

// The tag own gives a field a shape of its own, in which pointers and interfaces own what they hold:
// those that the field is, or has as elements. It does not reach into a struct, whose fields have their own tags.

// Owning returns the shape of a field of type t that is tagged own.
func Owning(t reflect.Type) *Shape { return lookUp(t, true) }

// canOwn reports whether the tag makes a difference to t.
func canOwn(t reflect.Type) bool {
	for seen := map[reflect.Type]bool{}; !seen[t]; t = t.Elem() {
		seen[t] = true
		if kind := t.Kind(); kind != reflect.Slice && kind != reflect.Array && kind != reflect.Map {
			return kind == reflect.Pointer || kind == reflect.Interface
		}
	}
	return false
}

// Held returns the shape and address of what the owning pointer or interface at p holds, or nils.
// Other interfaces may share an interface's value, so that may be written only after Unshare.
func (s *Shape) Held(p mem.Addr) (*Shape, mem.Addr) {
	first := *mem.As[mem.Addr](p)
	if first == nil {
		return nil, nil
	}
	if s.Kind == reflect.Pointer {
		return s.Elem, first
	}
	found, known := s.held.Load(first)
	if !known {
		found, _ = s.held.LoadOrStore(first, Owning(mem.Value(s.Type, p).Elem().Type()))
	}
	if held := found.(*Shape); !held.unboxed {
		return held, *dataWord(p)
	}
	return found.(*Shape), mem.Of(dataWord(p))
}

func dataWord(anInterface mem.Addr) *mem.Addr { return &mem.As[[2]mem.Addr](anInterface)[1] }

// isUnboxed reports whether an interface holds a t in its second word, and not behind it.
func isUnboxed(t reflect.Type) bool {
	if t.Size() != reflect.TypeFor[mem.Addr]().Size() || t.Kind() == reflect.Interface {
		return false
	}
	zero := reflect.Zero(t).Interface()
	return *dataWord(mem.Of(&zero)) == nil
}

// Owns reports whether a value of s can hold a field that is tagged own.
func (s *Shape) Owns() bool { return s.holds[Whole]&owned != 0 }

// CheckOwned returns the error that CopyOwned would.
func (s *Shape) CheckOwned(p mem.Addr) error {
	return s.eachOwned(p, (&Copier{checkOnly: true}).Survey)
}

// CopyOwned is Unshare for only those parts of a value that are or hold own fields.
func (s *Shape) CopyOwned(p mem.Addr) error { return s.eachOwned(p, new(Copier).Unshare) }

func (s *Shape) eachOwned(p mem.Addr, do func(*Shape, mem.Addr) error) error {
	return visit{after: owned, job: func(_ visit, s *Shape, p, _ mem.Addr) (bool, error) {
		if s.Kind == reflect.Struct || s.Kind == reflect.Array {
			return true, nil
		}
		return false, do(s, p)
	}}.value(s, p, p)
}
