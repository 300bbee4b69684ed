package shape

import (
	"bytes"
	"cmp"
	"reflect"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
)

// EachID calls found for every ID in the value at p, those in the keys of maps too.
func (s *Shape) EachID(p mem.Addr, found func(ids.ID)) error {
	return visit{after: anID, job: func(v visit, s *Shape, p, _ mem.Addr) (bool, error) {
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
