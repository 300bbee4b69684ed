package plan

import (
	"reflect"

	"github.com/entities/entities/internal/mem"
)

// A flatMap is the entries of a map, in any order.
type flatMap struct{ keys, values List }

// flat returns what a map in an arena is. The word of such a map points at a flatMap. The collector follows any pointer
// by the type of its target, and only inflate and the walks over an arena read that word.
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
	if v.Type.Elem.Deep(w.scope) { // the arena is only read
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

// A mapper shows the maps of one type, and their flat entries, to package reflect. That is slow to make a value from
// an address, so its values are made once and aimed anew.
type mapper struct {
	word               mem.Addr
	keyList, valueList mem.Header
	whole              reflect.Value // word
	keys, values       reflect.Value // the two lists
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

// forget keeps the mapper from holding anything alive.
func (m *mapper) forget() {
	m.word = nil
	m.aim(List{}, List{})
	m.each.Reset(reflect.Value{})
}
