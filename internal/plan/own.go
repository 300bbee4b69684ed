package plan

import (
	"reflect"

	"github.com/entities/entities/internal/mem"
)

// Held returns the value that an owning pointer or interface holds. The result is Absent if v is nil. Copies of an
// interface share the value that it holds, so that value may be written only after Unshare.
func (v Value) Held() Value {
	first := *v.word()
	if v.Type.Kind == Pointer || first == nil {
		return Value{v.Type.Elem, first}
	}
	found, known := v.Type.concretes.Load(first)
	if !known {
		found, _ = v.Type.concretes.LoadOrStore(first, Owning(v.Reflect().Elem().Type()))
	}
	concrete := found.(*Type)
	if concrete.unboxed {
		return Value{concrete, mem.Of(dataWord(v.at))}
	}
	return Value{concrete, *dataWord(v.at)}
}

// Hold makes the interface v hold a shallow copy of concrete.
func (v Value) Hold(concrete Value) { v.Reflect().Set(concrete.Reflect()) }

// dataWord returns the second word of an interface, which has the value or its address. The first word identifies the
// concrete type.
func dataWord(anInterface mem.Addr) *mem.Addr { return &mem.As[[2]mem.Addr](anInterface)[1] }

// isUnboxed reports whether an interface stores a value of type t directly in its data word, as it does a pointer or a
// map, instead of pointing at a boxed copy. Storing a zero value shows which: the data word of a boxed value is not
// nil, while an unboxed zero value is itself nil.
func isUnboxed(t reflect.Type) bool {
	if t.Size() != mem.WordSize || t.Kind() == reflect.Interface {
		return false
	}
	zero := reflect.Zero(t).Interface()
	return *dataWord(mem.Of(&zero)) == nil
}
