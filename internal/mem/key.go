package mem

import (
	"reflect"
	"unsafe"
)

// Key identifies a Go type, by the address of a type descriptor. It is a number rather than a pointer so that storing a
// Key does not make the values beside it escape to the heap.
type Key uintptr

// KeyOf returns the key of T, which is never zero.
func KeyOf[T any]() Key {
	var boxed any = (*T)(nil)
	// An interface's first word is the address of its type's descriptor. Reading that word as a pointer lets the
	// compiler avoid putting boxed in memory.
	return Key(*(*unsafe.Pointer)(unsafe.Pointer(&boxed)))
}

// KeyOfType is KeyOf for a type that is known only at run time. The key stays valid even for a type that package
// reflect has made, because package reflect never frees such a descriptor.
func KeyOfType(t reflect.Type) Key {
	boxed := reflect.Zero(reflect.PointerTo(t)).Interface()
	return *(*Key)(unsafe.Pointer(&boxed)) // as in KeyOf
}

// Box returns p as an interface value that holds a *T, where T is the type that k identifies.
func (k Key) Box(p Addr) any {
	words := struct {
		descriptor Key
		pointer    Addr
	}{k, p}
	return *(*any)(unsafe.Pointer(&words)) // the two words of an interface
}

// Type returns the type that k identifies. Turning the number back into an address is safe because a type descriptor is
// never moved or collected.
func (k Key) Type() reflect.Type { return reflect.TypeOf(k.Box(nil)).Elem() }
