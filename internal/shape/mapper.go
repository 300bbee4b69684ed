package shape

import (
	"reflect"
	"slices"

	"github.com/entities/entities/internal/mem"
)

// A mapper turns the maps of one type into flat ones and back. It is for one goroutine at a time.
type mapper interface {
	len(p mem.Addr) int
	// flatten copies the entries of the map at p into flat, which has room for just those.
	flatten(p mem.Addr, flat *flatMap)
	// inflate puts a new map at p.
	inflate(p mem.Addr, flat flatMap)
	// forget keeps the mapper from holding anything alive.
	forget()
}

func newMapper(s *Shape) mapper {
	for _, known := range plainMappers {
		if s.Type.ConvertibleTo(known.typ) {
			return known.mapper
		}
	}
	m := &anyMapper{typ: s.Type}
	m.whole = mem.Value(s.Type, mem.Of(&m.word))
	m.keys, m.values = mem.Value(reflect.SliceOf(s.Key.Type), mem.Of(&m.keyList)), mem.Value(reflect.SliceOf(s.Elem.Type), mem.Of(&m.valueList))
	return m
}

// plainMappers are for maps of the usual predeclared types. Compiled code copies those a third faster than package reflect.
var plainMappers = slices.Concat(mappersFrom[string](), mappersFrom[int](), mappersFrom[int32](), mappersFrom[uint32](), mappersFrom[uint64]())

type typedMapper struct {
	typ reflect.Type
	mapper
}

func mappersFrom[K comparable]() []typedMapper {
	return []typedMapper{
		mapperOf[K, bool](), mapperOf[K, int](), mapperOf[K, int32](), mapperOf[K, float32](), mapperOf[K, float64](), mapperOf[K, string](),
	}
}

func mapperOf[K comparable, V any]() typedMapper {
	return typedMapper{reflect.TypeFor[map[K]V](), plainMapper[K, V]{}}
}

type plainMapper[K comparable, V any] struct{}

func (plainMapper[K, V]) len(p mem.Addr) int { return len(*mem.As[map[K]V](p)) }

func (plainMapper[K, V]) flatten(p mem.Addr, flat *flatMap) {
	keys, values, i := mem.Slice[K](flat.keys, flat.len), mem.Slice[V](flat.values, flat.len), 0
	for key, value := range *mem.As[map[K]V](p) {
		keys[i], values[i] = key, value
		i++
	}
}

func (plainMapper[K, V]) inflate(p mem.Addr, flat flatMap) {
	m, values := make(map[K]V, flat.len), mem.Slice[V](flat.values, flat.len)
	for i, key := range mem.Slice[K](flat.keys, flat.len) {
		m[key] = values[i]
	}
	*mem.As[map[K]V](p) = m
}

func (plainMapper[K, V]) forget() {}

// An anyMapper uses package reflect. That is slow to make a value from an address, so its values are made once and aimed anew.
type anyMapper struct {
	typ                reflect.Type
	word               mem.Addr
	keyList, valueList mem.Header
	whole              reflect.Value // word
	keys, values       reflect.Value // the two lists
	each               reflect.MapIter
}

func (m *anyMapper) aim(flat flatMap) {
	m.keyList, m.valueList = mem.Header{Addr: flat.keys, Len: flat.len, Cap: flat.len}, mem.Header{Addr: flat.values, Len: flat.len, Cap: flat.len}
}

func (m *anyMapper) len(p mem.Addr) int {
	m.word = *mem.As[mem.Addr](p)
	return m.whole.Len()
}

func (m *anyMapper) flatten(p mem.Addr, flat *flatMap) {
	m.word = *mem.As[mem.Addr](p)
	m.aim(*flat)
	m.each.Reset(m.whole)
	for i := range flat.len {
		m.each.Next()
		m.keys.Index(i).SetIterKey(&m.each)
		m.values.Index(i).SetIterValue(&m.each)
	}
}

func (m *anyMapper) inflate(p mem.Addr, flat flatMap) {
	fresh := reflect.MakeMapWithSize(m.typ, flat.len)
	m.aim(flat)
	for i := range flat.len {
		fresh.SetMapIndex(m.keys.Index(i), m.values.Index(i))
	}
	*mem.As[mem.Addr](p) = fresh.UnsafePointer()
}

func (m *anyMapper) forget() {
	m.word = nil
	m.aim(flatMap{})
	m.each.Reset(reflect.Value{})
}
