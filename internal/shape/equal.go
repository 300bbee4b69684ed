package shape

import (
	"bytes"
	"cmp"
	"hash/maphash"
	"reflect"
	"slices"

	"github.com/entities/entities/internal/mem"
)

// Equal reports whether two values agree in a scope. Floats are compared by their bits, and
// references by identity. A value that is nested too deeply equals no other. Once warm, Equal does not allocate.
func (s *Shape) Equal(scope Scope, a, b mem.Addr) bool {
	return visit{scope: scope, job: compare}.value(s, a, b) == nil
}

func sameBytes(a, b mem.Addr, n uintptr) bool {
	return bytes.Equal(mem.Slice[byte](a, int(n)), mem.Slice[byte](b, int(n)))
}

func compare(v visit, s *Shape, a, b mem.Addr) (goOn bool, err error) {
	if sameBytes(a, b, s.Size) {
		return false, nil
	}
	equal := false
	if s.Holder {
		x, _ := s.Held(a)
		if y, _ := s.Held(b); x != y {
			return false, errDiffer
		}
		return true, nil
	}
	switch s.Kind {
	case reflect.Struct, reflect.Array: // which may differ only in padding
		equal, goOn = s.Class != ID, true
	case reflect.Slice:
		x, y := mem.As[mem.Header](a), mem.As[mem.Header](b)
		equal = (x.Addr == nil) == (y.Addr == nil) && x.Len == y.Len
		goOn = equal && !sameBytes(x.Addr, y.Addr, uintptr(x.Len)*s.Elem.Size)
	case reflect.String:
		equal = *mem.As[string](a) == *mem.As[string](b)
	case reflect.Map:
		x, y := mem.Value(s.Type, a), mem.Value(s.Type, b)
		v.depth++
		equal = x.IsNil() == y.IsNil() && x.Len() == y.Len() && v.sameEntries(s, a, y)
	case reflect.Interface:
		x, y := mem.Value(s.Type, a), mem.Value(s.Type, b)
		equal = x.Comparable() && x.Equal(y)
	}
	if !equal {
		return false, errDiffer
	}
	return goOn, nil
}

// A listing has the entries of a map, to be found by the hash of a key. A lookup in
// the map itself would allocate, miss a NaN, and take 0 for -0.
type listing struct {
	keys, values reflect.Value // slices
	byHash       []hashed
}

type hashed struct {
	hash  uint64
	entry int // -1 once it is paired
}

func (s *Shape) list(m reflect.Value) *listing {
	l, _ := s.spareListings.Get().(*listing)
	if l == nil {
		l = &listing{keys: reflect.New(reflect.SliceOf(s.Key.Type)).Elem(), values: reflect.New(reflect.SliceOf(s.Elem.Type)).Elem()}
	}
	for _, slice := range [...]reflect.Value{l.keys, l.values} {
		slice.Grow(m.Len())
		slice.SetLen(m.Len())
	}
	each := m.MapRange() // declared in the loop, it would be copied on each turn, and so allocated
	for i := 0; each.Next(); i++ {
		l.keys.Index(i).SetIterKey(each)
		l.values.Index(i).SetIterValue(each)
		l.byHash = append(l.byHash, hashed{s.Key.hash(l.keys.Index(i).Addr().UnsafePointer()), i})
	}
	slices.SortFunc(l.byHash, func(a, b hashed) int { return cmp.Compare(a.hash, b.hash) })
	return l
}

func (s *Shape) putBack(l *listing) {
	for _, slice := range [...]reflect.Value{l.keys, l.values} {
		slice.Clear()
		slice.SetLen(0)
	}
	l.byHash = l.byHash[:0]
	s.spareListings.Put(l)
}

// sameEntries reports whether each entry of the map at a has an equal one of its own in b.
func (v visit) sameEntries(s *Shape, a mem.Addr, b reflect.Value) bool {
	l := s.list(b)
	defer s.putBack(l)
	for key, value := range s.Entries(a) {
		hash := s.Key.hash(key)
		i, _ := slices.BinarySearchFunc(l.byHash, hash, func(h hashed, hash uint64) int { return cmp.Compare(h.hash, hash) })
		for ; ; i++ {
			if i == len(l.byHash) || l.byHash[i].hash != hash {
				return false
			}
			k := l.byHash[i].entry
			if k >= 0 && v.value(s.Key, key, l.keys.Index(k).Addr().UnsafePointer()) == nil &&
				v.value(s.Elem, value, l.values.Index(k).Addr().UnsafePointer()) == nil {
				break
			}
		}
		l.byHash[i].entry = -1
	}
	return true
}

var seed = maphash.MakeSeed()

// hash returns the same for two keys of a map that are Equal.
func (s *Shape) hash(p mem.Addr) (sum uint64) {
	switch {
	case s.Kind == reflect.String:
		return maphash.String(seed, *mem.As[string](p))
	case s.Kind == reflect.Interface:
		if key := mem.Value(s.Type, p); key.Equal(key) { //nolint:gocritic // false for NaN, whose hash is random
			return maphash.Comparable(seed, key.Interface())
		}
	case s.Kind == reflect.Array && (!s.PointerFree || s.holds[Synced]&gaps != 0):
		for i := range uintptr(s.Type.Len()) {
			sum = 31*sum + s.Elem.hash(mem.Add(p, i*s.Elem.Size))
		}
	case s.Kind == reflect.Struct && (!s.PointerFree || s.holds[Synced]&gaps != 0):
		for i := range s.Own {
			if f := &s.Own[i]; f.In(Synced) { // which is in every scope
				sum = 31*sum + f.Shape.hash(mem.Add(p, f.Offset))
			}
		}
	default:
		return maphash.Bytes(seed, mem.Slice[byte](p, int(s.Size)))
	}
	return sum
}
