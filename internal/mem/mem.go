// Package mem handles values whose type is known only at run time, looks things
// up by type, and keeps buffers for reuse.
//
// It is the library's main door to package unsafe. Each function states what
// its caller must guarantee; the callers get those facts from package reflect.
package mem

import (
	"bytes"
	"unsafe"
)

// Addr is the address of a value. The garbage collector follows it.
type Addr = unsafe.Pointer

// WordSize is the size of an Addr in bytes.
const WordSize = unsafe.Sizeof(uintptr(0))

// Of returns the address of *p.
func Of[T any](p *T) Addr { return Addr(p) }

// As returns the T at p. The memory there must have T's layout.
func As[T any](p Addr) *T { return (*T)(p) }

// Add returns the address offset bytes after p. The result must lie within
// p's allocation: not even one past its end.
func Add(p Addr, offset uintptr) Addr { return unsafe.Add(p, offset) }

// Field returns the F that lies offset bytes into the value at p. The offset
// must come from a reflect.StructField of type F, reached without crossing a pointer.
func Field[F any](p Addr, offset uintptr) *F { return (*F)(unsafe.Add(p, offset)) }

// Slice returns the n values of type T that begin at p, with no spare capacity.
// They must lie in one allocation.
func Slice[T any](p Addr, n int) []T { return unsafe.Slice((*T)(p), n) }

// Cast returns a list as one of a type with the same layout, and no spare capacity.
func Cast[To, From any](list []From) []To { return Slice[To](Addr(unsafe.SliceData(list)), len(list)) }

// Inline calls f. The compiler allows a closure that is called once ten times
// the size that it allows a function, so this gets a longer body inlined.
func Inline[T any](f func() T) T { return f() }

// Header has the layout of a slice, so a *Header can stand in for a *[]T.
type Header struct {
	Addr     Addr
	Len, Cap int
}

// PlainlyDiffer reports whether two values differ in their first 16 bytes, or in as many whole fours as they have. The
// size is a constant, so this leaves a comparison or two.
func PlainlyDiffer[T any](a, b *T) bool {
	return Inline(func() bool {
		p, q := unsafe.Pointer(a), unsafe.Pointer(b)
		switch size := unsafe.Sizeof(*a); {
		case size >= 16:
			return *(*[16]byte)(p) != *(*[16]byte)(q)
		case size >= 12:
			return *(*[12]byte)(p) != *(*[12]byte)(q)
		case size >= 8:
			return *(*[8]byte)(p) != *(*[8]byte)(q)
		case size >= 4:
			return *(*[4]byte)(p) != *(*[4]byte)(q)
		}
		return false
	})
}

// Untyped returns a comparison of two Ts as one of their addresses. It holds because a *T is passed exactly as any
// other pointer is. The result must be given only addresses of Ts.
func Untyped[T any](compare func(a, b *T) int) func(a, b Addr) int {
	return *(*func(a, b Addr) int)(unsafe.Pointer(&compare))
}

// SameBytes reports whether two lists of values without padding or pointers are equal. It is many times faster than a
// loop.
func SameBytes[T comparable](a, b []T) bool {
	size := int(unsafe.Sizeof(*new(T)))
	return bytes.Equal(Slice[byte](Addr(unsafe.SliceData(a)), size*len(a)), Slice[byte](Addr(unsafe.SliceData(b)), size*len(b)))
}
