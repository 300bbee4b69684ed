package plan

import (
	"reflect"

	"github.com/entities/entities/internal/mem"
)

// A List is Len values of one type that lie side by side in memory.
type List struct {
	Elem  *Type
	Len   int
	first mem.Addr
}

// List returns the elements of an array or a slice.
func (v Value) List() List {
	if v.Type.Structure.Kind == Array {
		return List{v.Type.Elem, v.Type.Len, v.at}
	}
	return List{v.Type.Elem, v.header().Len, v.header().Addr}
}

func (v Value) header() *mem.Header { return mem.As[mem.Header](v.at) }

// At returns an element. The index must be less than Len.
func (l List) At(i int) Value { return Value{l.Elem, mem.Add(l.first, uintptr(i)*l.Elem.Size)} }

// Bytes returns the memory of the elements. It may be written only if they are free of pointers.
func (l List) Bytes() []byte { return mem.Slice[byte](l.first, l.Len*int(l.Elem.Size)) }

func (l List) reflect() reflect.Value { return reflect.SliceAt(l.Elem.Go, l.first, l.Len) }

// CopyFrom assigns as many elements as both lists have, and returns how many that is.
func (l List) CopyFrom(src List) int { return reflect.Copy(l.reflect(), src.reflect()) }

// MakeSlice replaces a slice with a new one of n zero elements, and returns those.
func (v Value) MakeSlice(n int) List {
	*v.header() = mem.Header{Addr: reflect.MakeSlice(v.Type.Go, n, n).UnsafePointer(), Len: n, Cap: n}
	return v.List()
}

// Append adds a zero element to a slice that MakeSlice has made, and returns the element.
func (v Value) Append() Value {
	h := v.header()
	if h.Len == h.Cap {
		v.Reflect().Grow(1)
	}
	h.Len++
	return v.List().At(h.Len - 1)
}
