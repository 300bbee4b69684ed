package plan

import (
	"cmp"
	"hash/maphash"
	"reflect"
	"slices"
)

// A listing is a copy of a map's entries, sorted by the hash of their keys, for Equal to look keys up in. A lookup in
// the map itself would allocate, would never find a NaN, and would treat 0 and -0 as the same key.
type listing struct {
	keys, values Value // slices
	byHash       []hashedEntry
	hash         maphash.Hash
}

type hashedEntry struct {
	hash  uint64
	index int // -1 once it is paired
}

// sameEntries reports whether each entry of the map a can be paired with a different, equal entry of the map b.
func (w walk) sameEntries(a, b Value) bool {
	l := w.list(b)
	defer l.release(b.Type)
	for key, value := range a.Entries() {
		if !l.pair(w, key, value) {
			return false
		}
	}
	return true
}

func (w walk) list(m Value) *listing {
	l, ok := m.Type.listings.Get().(*listing)
	if !ok {
		l = &listing{keys: m.Type.Key.newSlice(), values: m.Type.Elem.newSlice()}
	}
	for key, value := range m.Entries() {
		l.keys.Append().Assign(key)
		l.values.Append().Assign(value)
		l.byHash = append(l.byHash, hashedEntry{l.hashOf(w.scope, key), len(l.byHash)})
	}
	slices.SortFunc(l.byHash, func(a, b hashedEntry) int { return cmp.Compare(a.hash, b.hash) })
	return l
}

// newSlice returns a nil slice of t, with just enough of a plan for its elements to be reached.
func (t *Type) newSlice() Value {
	slice := &Type{Kind: Slice, Go: reflect.SliceOf(t.Go), Elem: t}
	slice.Structure = slice
	return slice.New()
}

func (l *listing) release(of *Type) {
	for _, slice := range [...]Value{l.keys, l.values} {
		slice.Reflect().Clear()
		slice.header().Len = 0
	}
	l.byHash = l.byHash[:0]
	of.listings.Put(l)
}

// pair finds an entry that equals the given one and is not yet paired, and reports whether there was one.
func (l *listing) pair(w walk, key, value Value) bool {
	hash := l.hashOf(w.scope, key)
	byHash := func(e hashedEntry, hash uint64) int { return cmp.Compare(e.hash, hash) }
	first, _ := slices.BinarySearchFunc(l.byHash, hash, byHash)
	for i := first; i < len(l.byHash) && l.byHash[i].hash == hash; i++ {
		index := l.byHash[i].index
		if index < 0 || w.value(key, l.keys.List().At(index)) != nil {
			continue
		}
		if w.value(value, l.values.List().At(index)) == nil {
			l.byHash[i].index = -1
			return true
		}
	}
	return false
}

// hashOf returns the hash of a key. Keys that are Equal have the same hash.
func (l *listing) hashOf(scope Scope, key Value) uint64 {
	l.hash.Reset()
	_ = walk{scope: scope, job: l}.value(key, key) // a key that is too deep equals no other anyway
	return l.hash.Sum64()
}

func (l *listing) visit(w walk, v, _ Value) (descend bool, err error) {
	switch t := v.Type; {
	case t.PointerFree && !t.holds(w.scope, gaps|comparedByValue):
		_, err = l.hash.Write(v.bytes())
	case t.Kind == String:
		_, err = l.hash.WriteString(*v.Text())
	case t.Kind == Time:
		maphash.WriteComparable(&l.hash, MomentOf(*v.Time()))
	case t.Kind == Marshalled:
		data, _ := v.marshalledForm()
		_, err = l.hash.Write(data)
	case t.Kind == Reference:
		if key := v.Reflect(); key.Comparable() && key.Equal(key) { //nolint:gocritic // a NaN's hash is random
			maphash.WriteComparable(&l.hash, key.Interface())
		}
	default:
		descend = true
	}
	return descend, err
}
