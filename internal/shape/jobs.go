package shape

import (
	"bytes"
	"cmp"
	"reflect"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
)

// Unshare turns the value at p, a copy made by assignment, into one that shares no
// slice or map in the scope. After an error the value is still valid, but partly shared.
func (s *Shape) Unshare(scope Scope, p mem.Addr) error {
	return visit{scope: scope, job: unshare}.value(s, p, p)
}

func unshare(v visit, s *Shape, p, _ mem.Addr) (goOn bool, err error) {
	switch {
	case !s.Deep(v.scope):
		return false, nil
	case s.isOpaque(v.scope):
		return false, s.remake(v.scope, p)
	case s.Kind != reflect.Slice && s.Kind != reflect.Map:
		return true, nil
	}
	old := mem.Value(s.Type, p)
	if old.IsNil() {
		return false, nil
	}
	if s.Kind == reflect.Slice {
		fresh := reflect.MakeSlice(s.Type, old.Len(), old.Len())
		reflect.Copy(fresh, old)
		old.Set(fresh)
		return s.Elem.Deep(v.scope), nil
	}
	v.depth++
	fresh := reflect.MakeMapWithSize(s.Type, old.Len())
	for key, value := range s.Entries(p) {
		if err := v.value(s.Elem, value, value); err != nil {
			return false, err
		}
		fresh.SetMapIndex(mem.Value(s.Key.Type, key), mem.Value(s.Elem.Type, value))
	}
	old.Set(fresh)
	return false, nil
}

// EachID calls found for every ID in the value at p, those in the keys of maps too.
func (s *Shape) EachID(p mem.Addr, found func(ids.ID)) error {
	return visit{job: func(v visit, s *Shape, p, _ mem.Addr) (bool, error) {
		switch {
		case s.Class == ID:
			found(*mem.As[ids.ID](p))
			return false, nil
		case s.Kind == reflect.Map && s.holds[Whole]&anID != 0:
			v.depth++
			for key, value := range s.Entries(p) {
				if err := cmp.Or(v.value(s.Key, key, key), v.value(s.Elem, value, value)); err != nil {
					return false, err
				}
			}
		}
		return s.holds[Whole]&anID != 0, nil
	}}.value(s, p, p)
}

// Equal reports whether two values agree in a scope. Floats are compared by their
// bits, and references by identity. A value that is nested too deeply equals no other.
func (s *Shape) Equal(scope Scope, a, b mem.Addr) bool {
	return visit{scope: scope, job: compare}.value(s, a, b) == nil
}

func compare(v visit, s *Shape, a, b mem.Addr) (goOn bool, err error) {
	if bytes.Equal(mem.Slice[byte](a, int(s.Size)), mem.Slice[byte](b, int(s.Size))) {
		return false, nil
	}
	equal := false
	switch x, y := mem.Value(s.Type, a), mem.Value(s.Type, b); s.Kind {
	case reflect.Struct, reflect.Array: // which may differ only in padding
		equal, goOn = s.Class != ID, true
	case reflect.Slice:
		equal, goOn = x.IsNil() == y.IsNil() && x.Len() == y.Len(), true
	case reflect.Map:
		v.depth++
		equal = x.IsNil() == y.IsNil() && x.Len() == y.Len() && v.sameEntries(s, a, y)
	case reflect.String, reflect.Interface:
		equal = x.Comparable() && x.Equal(y)
	}
	if !equal {
		return false, errDiffer
	}
	return goOn, nil
}

// sameEntries reports whether each entry of the map at a is in b too. A NaN key is found in no map.
func (v visit) sameEntries(s *Shape, a mem.Addr, b reflect.Value) bool {
	other := reflect.New(s.Elem.Type)
	for key, value := range s.Entries(a) {
		found := b.MapIndex(mem.Value(s.Key.Type, key))
		if !found.IsValid() {
			return false
		}
		other.Elem().Set(found)
		if v.value(s.Elem, value, other.UnsafePointer()) != nil {
			return false
		}
	}
	return true
}
