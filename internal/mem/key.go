package mem

import (
	"reflect"
	"unsafe"
)

// Key identifies a compiled type. It is a number rather than a pointer so that
// storing one does not make what lies beside it escape to the heap.
type Key uintptr

// KeyOf returns the key of T, which is never zero.
func KeyOf[T any]() Key {
	var boxed any = (*T)(nil)
	// An interface's first word is the address of its type's descriptor.
	return *(*Key)(unsafe.Pointer(&boxed))
}

// Type returns the type that k identifies.
func (k Key) Type() reflect.Type {
	var boxed any
	// This undoes KeyOf. A compiled type's descriptor is static data, so it has
	// neither moved nor been collected while its address was a number.
	*(*Key)(unsafe.Pointer(&boxed)) = k
	return reflect.TypeOf(boxed).Elem()
}
