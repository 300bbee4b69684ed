// Package mem handles values whose type is known only at run time, looks things up by type, and keeps buffers for
// reuse.
//
// Most of the library's uses of package unsafe go through this package. Each function states what its caller must
// guarantee. The callers get the sizes, offsets and layouts for that from package reflect.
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

// Add returns the address offset bytes after p. The result must lie within p's allocation. Unlike in C, it may not
// point just past the end.
func Add(p Addr, offset uintptr) Addr { return unsafe.Add(p, offset) }

// Field returns the F that lies offset bytes into the value at p. The offset
// must come from a reflect.StructField of type F, reached without crossing a pointer.
func Field[F any](p Addr, offset uintptr) *F { return (*F)(unsafe.Add(p, offset)) }

// Slice returns the n values of type T that begin at p, with no spare capacity.
// They must lie in one allocation.
func Slice[T any](p Addr, n int) []T { return unsafe.Slice((*T)(p), n) }

// Cast reinterprets list as a []To that shares its memory and has no spare capacity. To and From must have the same
// layout.
func Cast[To, From any](list []From) []To { return Slice[To](Addr(unsafe.SliceData(list)), len(list)) }

// Inline calls f. It is a way to have a long function inlined: the compiler's inlining budget for a closure that is
// called once is ten times its budget for a function, so such a function wraps its body in Inline.
func Inline[T any](f func() T) T { return f() }

// Header has the layout of a slice, so a *Header can stand in for a *[]T.
type Header struct {
	Addr     Addr
	Len, Cap int
}

// PlainlyDiffer is a quick test of whether the first bytes of *a and *b differ. It compares at most 16 bytes, in whole
// groups of 4: the first 8 bytes of a 10-byte value, and nothing of a 3-byte value. So false does not mean that the
// values are equal. The size of T is a constant, so the body compiles to a comparison or two.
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

// Untyped converts a function that compares two *T into a function that compares two Addrs. The conversion is safe
// because a *T is passed exactly as any other pointer is. The result must be called only with addresses of Ts.
func Untyped[T any](compare func(a, b *T) int) func(a, b Addr) int {
	return *(*func(a, b Addr) int)(unsafe.Pointer(&compare))
}

// SameBytes reports whether two lists are equal, by comparing their bytes. T must have no padding and no pointers. It
// is many times faster than a loop over the elements.
func SameBytes[T comparable](a, b []T) bool {
	size := int(unsafe.Sizeof(*new(T)))
	return bytes.Equal(Slice[byte](Addr(unsafe.SliceData(a)), size*len(a)), Slice[byte](Addr(unsafe.SliceData(b)), size*len(b)))
}
