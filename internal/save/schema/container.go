package schema

import (
	"fmt"
	"reflect"

	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/shape"
)

// Deeper returns the depth inside the slice or map t, or raises a fault.
func (t *Type) Deeper(depth int) int {
	if depth >= shape.MaxDepth {
		Raise("a %v %w", t.Go.Type, shape.ErrTooDeep)
	}
	return depth + 1
}

// NewSidecar points the sidecar field at p at a new value, a copy of any that it had, and returns that.
func (t *Type) NewSidecar(p mem.Addr) mem.Addr {
	field := mem.As[mem.Addr](p)
	*field = mem.Copy(t.Elem.Go.Type, *field)
	return *field
}

// A MapFiller adds entries to a map.
type MapFiller struct{ m, key, value reflect.Value }

// NewMap puts an empty map of type t at p.
func (t *Type) NewMap(p mem.Addr) MapFiller {
	m := mem.Value(t.Go.Type, p)
	m.Set(reflect.MakeMap(t.Go.Type))
	return MapFiller{m, reflect.New(t.Key.Go.Type), reflect.New(t.Elem.Go.Type)}
}

// Put adds the entry that read makes of a zero key and value, or raises a fault if the key is there already.
func (f MapFiller) Put(read func(key, value mem.Addr)) {
	f.key.Elem().SetZero()
	f.value.Elem().SetZero()
	read(f.key.UnsafePointer(), f.value.UnsafePointer())
	before := f.m.Len()
	if f.m.SetMapIndex(f.key.Elem(), f.value.Elem()); f.m.Len() == before {
		Raise("duplicate key %.40q in a map; keep one of the two", fmt.Sprint(f.key.Elem()))
	}
}
