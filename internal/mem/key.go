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
	// An interface's first word is the address of its type's descriptor. Read as a pointer, it needs no memory.
	return Key(*(*unsafe.Pointer)(unsafe.Pointer(&boxed)))
}

// KeyOfType is KeyOf for a type that is known only at run time. If package reflect has made the type, it keeps the
// descriptor for good.
func KeyOfType(t reflect.Type) Key {
	boxed := reflect.Zero(reflect.PointerTo(t)).Interface()
	return *(*Key)(unsafe.Pointer(&boxed)) // as in KeyOf
}

// Box returns p as an interface that holds a pointer to the type that k identifies.
func (k Key) Box(p Addr) any {
	words := struct {
		descriptor Key
		pointer    Addr
	}{k, p}
	return *(*any)(unsafe.Pointer(&words)) // the two words of an interface
}

// Type returns the type that k identifies. A descriptor is never moved or collected, so it is still where it was when
// its address became a number.
func (k Key) Type() reflect.Type { return reflect.TypeOf(k.Box(nil)).Elem() }
