package plan

import (
	"iter"
	"reflect"
)

// MapLen returns the number of entries in a map.
func (v Value) MapLen() int { return v.Reflect().Len() }

// Entries yields a copy of each key and value of a map. The copies are valid only during that iteration. Entries reuses
// its working memory, so it usually does not allocate.
func (v Value) Entries() iter.Seq2[Value, Value] {
	return func(yield func(key, value Value) bool) {
		c := v.Type.takeCursor()
		c.each.Reset(v.Reflect())
		for c.each.Next() {
			c.key.SetIterKey(&c.each)
			c.value.SetIterValue(&c.each)
			key := v.Type.Key.At(c.key.Addr().UnsafePointer())
			value := v.Type.Elem.At(c.value.Addr().UnsafePointer())
			if !yield(key, value) {
				break
			}
		}
		v.Type.putCursor(c)
	}
}

// A cursor is the working memory of Entries.
type cursor struct {
	key, value reflect.Value
	each       reflect.MapIter
}

func (t *Type) takeCursor() *cursor {
	if c, ok := t.cursors.Get().(*cursor); ok {
		return c
	}
	return &cursor{key: reflect.New(t.Key.Go).Elem(), value: reflect.New(t.Elem.Go).Elem()}
}

func (t *Type) putCursor(c *cursor) {
	c.each.Reset(reflect.Value{})
	c.key.SetZero()
	c.value.SetZero()
	t.cursors.Put(c)
}

// MakeMap replaces a map with an empty one that has room for about n entries. A map is one pointer, which this sets.
func (v Value) MakeMap(n int) { *v.word() = reflect.MakeMapWithSize(v.Type.Go, n).UnsafePointer() }

// Get copies the map's value for key to into, and reports whether the map has that key.
func (v Value) Get(key, into Value) bool {
	found := v.Reflect().MapIndex(key.Reflect())
	if found.IsValid() {
		into.Reflect().Set(found)
	}
	return found.IsValid()
}

// Put copies an entry into a map, and reports whether the key was new.
func (v Value) Put(key, value Value) bool {
	m := v.Reflect()
	before := m.Len()
	m.SetMapIndex(key.Reflect(), value.Reflect())
	return m.Len() > before
}

// IsUnequalKey reports whether v, a map key, is not equal to itself, as with a NaN. A map can hold any number of such
// keys.
func (v Value) IsUnequalKey() bool {
	key := v.Reflect()
	return v.Type.HoldsFloats() && !key.Equal(key) //nolint:gocritic // the comparison with itself is the point
}
