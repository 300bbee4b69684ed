package mem

import (
	"reflect"
	"slices"
)

// A Type allocates, copies and clears runs of one Go type, with the write
// barriers that the type needs. It is not safe for concurrent use.
type Type struct {
	Size uintptr

	slice       reflect.Type
	pointerFree bool
	pointers    []uintptr // the offsets of a value's pointers; nil if there are more than fewPointers

	// Package reflect allocates each time that it makes a slice from an address. So dstValue and srcValue are made
	// once, as views of the headers dst and src, and each use only sets those headers.
	dst, src           Header
	dstValue, srcValue reflect.Value
}

// NewType returns a Type for values of t.
func NewType(t reflect.Type) *Type {
	m := &Type{Size: t.Size(), slice: reflect.SliceOf(t), pointerFree: PointerFree(t)}
	if pointers := appendPointers(nil, t, 0); len(pointers) <= fewPointers {
		m.pointers = pointers
	}
	m.dstValue = Value(m.slice, Of(&m.dst))
	m.srcValue = Value(m.slice, Of(&m.src))
	return m
}

const fewPointers = 16

// appendPointers appends the offsets of the pointer words in a value of type t that lies at offset. The list may be
// incomplete once it is longer than fewPointers.
func appendPointers(list []uintptr, t reflect.Type, offset uintptr) []uintptr {
	switch {
	case PointerFree(t):
	case t.Kind() == reflect.Struct:
		for f := range t.Fields() {
			list = appendPointers(list, f.Type, offset+f.Offset)
		}
	case t.Kind() == reflect.Array:
		for i := 0; i < t.Len() && len(list) <= fewPointers; i++ {
			list = appendPointers(list, t.Elem(), offset+uintptr(i)*t.Elem().Size())
		}
	case t.Kind() == reflect.Interface:
		list = append(list, offset, offset+WordSize)
	default:
		list = append(list, offset)
	}
	return list
}

// Alloc allocates n adjacent zero values, and returns the address of the first.
func (m *Type) Alloc(n int) Addr { return reflect.MakeSlice(m.slice, n, n).UnsafePointer() }

// Copy assigns n values.
func (m *Type) Copy(dst, src Addr, n int) {
	if m.pointerFree || n == 1 && m.pointers != nil {
		// Assign the pointers first, as pointers, so that they get their write barriers. Copying the bytes is then
		// safe, because it changes no pointer. This is several times faster than package reflect.
		for _, offset := range m.pointers {
			*Field[Addr](dst, offset) = *Field[Addr](src, offset)
		}
		copy(m.bytes(dst, n), m.bytes(src, n))
		return
	}
	m.dst, m.src = Header{dst, n, n}, Header{src, n, n}
	reflect.Copy(m.dstValue, m.srcValue)
	m.dst, m.src = Header{}, Header{}
}

// Clear zeroes n values.
func (m *Type) Clear(p Addr, n int) {
	if m.pointerFree {
		clear(m.bytes(p, n))
		return
	}
	m.dst = Header{p, n, n}
	m.dstValue.Clear()
	m.dst = Header{}
}

// IsZero reports whether every byte of the value at p is zero.
func (m *Type) IsZero(p Addr) bool {
	return !slices.ContainsFunc(m.bytes(p, 1), func(b byte) bool { return b != 0 })
}

// bytes returns the memory of n values at p. Any of the bytes may be read, but a pointer must never be changed through
// them, since that would skip the write barrier.
func (m *Type) bytes(p Addr, n int) []byte { return Slice[byte](p, n*int(m.Size)) }

// Value returns the value of type t at p as a reflect.Value. The result is settable, even if p is the address of an
// unexported field.
func Value(t reflect.Type, p Addr) reflect.Value { return reflect.NewAt(t, p).Elem() }

// Copy allocates a value of type t, assigns the value at p to it, and returns its address. If p is nil, the new value
// is zero.
func Copy(t reflect.Type, p Addr) Addr {
	value := reflect.New(t)
	if p != nil {
		value.Elem().Set(Value(t, p))
	}
	return value.UnsafePointer()
}

// CloneSlice replaces the slice of type t at p with a copy that has the given capacity. The arguments elementSize and
// pointerFree describe the slice's element type.
func CloneSlice(t reflect.Type, p Addr, capacity int, elementSize uintptr, pointerFree bool) {
	h := As[Header](p)
	var fresh Addr
	if size := capacity * int(elementSize); pointerFree && size > 0 {
		// Elements without pointers can lie in any aligned memory. That saves the second allocation that
		// reflect.MakeSlice makes.
		fresh = Of(&make([]uint64, (size+7)/8)[0])
		copy(Slice[byte](fresh, size), Slice[byte](h.Addr, h.Len*int(elementSize)))
	} else {
		slice := reflect.MakeSlice(t, h.Len, capacity)
		reflect.Copy(slice, Value(t, p))
		fresh = slice.UnsafePointer()
	}
	*h = Header{fresh, h.Len, capacity}
}

// PointerFree reports whether a value of type t holds nothing that the garbage collector follows. It lists the kinds
// that are known to be safe, so that any other kind counts as a pointer.
func PointerFree(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Bool,
		reflect.Int, reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64,
		reflect.Uint, reflect.Uint8, reflect.Uint16, reflect.Uint32, reflect.Uint64, reflect.Uintptr,
		reflect.Float32, reflect.Float64, reflect.Complex64, reflect.Complex128:
		return true
	case reflect.Array:
		return t.Len() == 0 || PointerFree(t.Elem())
	case reflect.Struct:
		for f := range t.Fields() {
			if !PointerFree(f.Type) {
				return false
			}
		}
		return true
	default:
		return false
	}
}
