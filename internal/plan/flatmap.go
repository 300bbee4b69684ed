package plan

import (
	"reflect"

	"github.com/entities/entities/internal/mem"
)

// A flatMap holds the entries of a map as two parallel lists, in any order.
type flatMap struct{ keys, values List }

// flat returns the flatMap that stands in for a map in an arena. The map variable holds a pointer to the flatMap. That
// is safe because the garbage collector scans an object by the type that it was allocated with, and only inflate and
// the walks over an arena read the variable.
func (v Value) flat() *flatMap { return *mem.As[*flatMap](v.at) }

// flatten replaces a map with a copy in the arena.
func (c *Copier) flatten(w walk, v Value) error {
	m := c.mapperOf(v.Type)
	m.word = *v.word()
	flat := c.Into.newFlatMap(v.Type, m.whole.Len())
	m.aim(flat.keys, flat.values)
	m.each.Reset(m.whole)
	for i := range flat.keys.Len {
		m.each.Next()
		m.keys.Index(i).SetIterKey(&m.each)
		m.values.Index(i).SetIterValue(&m.each)
	}
	*v.word() = mem.Of(flat)
	if !v.Type.Elem.Deep(w.scope) {
		return nil
	}
	return w.elements(flat.values, flat.values)
}

// inflate replaces a map in an arena with a real one.
func (c *Copier) inflate(w walk, v Value) (err error) {
	flat := v.flat()
	values := flat.values
	if v.Type.Elem.Deep(w.scope) { // unshare a copy, as the arena must not change
		values = c.newList(values.Elem, values.Len)
		c.assign(values, flat.values)
		err = w.elements(values, values)
	}
	m := c.mapperOf(v.Type)
	m.aim(flat.keys, values)
	fresh := reflect.MakeMapWithSize(v.Type.Go, values.Len)
	for i := range values.Len {
		fresh.SetMapIndex(m.keys.Index(i), m.values.Index(i))
	}
	*v.word() = fresh.UnsafePointer()
	return err
}

// A mapper gives package reflect access to the maps of one type, and to their flat entries. Making a reflect.Value from
// an address is slow. So a mapper makes its reflect.Values once, as views of its own fields, and each use only sets
// those fields.
type mapper struct {
	word               mem.Addr
	keyList, valueList mem.Header
	whole              reflect.Value // a view of word, as a map
	keys, values       reflect.Value // views of keyList and valueList, as slices
	each               reflect.MapIter
}

func (c *Copier) mapperOf(t *Type) *mapper {
	if t.number < len(c.mappers) && c.mappers[t.number] != nil {
		return c.mappers[t.number]
	}
	m := new(mapper)
	m.whole = mem.Value(t.Go, mem.Of(&m.word))
	m.keys = mem.Value(reflect.SliceOf(t.Key.Go), mem.Of(&m.keyList))
	m.values = mem.Value(reflect.SliceOf(t.Elem.Go), mem.Of(&m.valueList))
	c.mappers = mem.Lengthen(c.mappers, t.number+1)
	c.mappers[t.number] = m
	return m
}

func (m *mapper) aim(keys, values List) {
	m.keyList = mem.Header{Addr: keys.first, Len: keys.Len, Cap: keys.Len}
	m.valueList = mem.Header{Addr: values.first, Len: values.Len, Cap: values.Len}
}

// forget drops the mapper's pointers, so that it keeps no garbage alive.
func (m *mapper) forget() {
	m.word = nil
	m.aim(List{}, List{})
	m.each.Reset(reflect.Value{})
}
