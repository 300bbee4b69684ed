package plan

import (
	"reflect"

	"github.com/entities/entities/internal/mem"
)

// Held returns what an owning pointer or interface holds, which is Absent for nil.
// Other interfaces may share an interface's value, so that may be written only after Unshare.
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

// Hold makes an interface hold a copy of a value by assignment.
func (v Value) Hold(concrete Value) { v.Reflect().Set(concrete.Reflect()) }

// dataWord returns the second word of an interface. The first depends only on the type that it holds.
func dataWord(anInterface mem.Addr) *mem.Addr { return &mem.As[[2]mem.Addr](anInterface)[1] }

// isUnboxed reports whether an interface holds a t in its second word, and not behind it. A zero value shows
// which: if it is boxed that word points at it, and otherwise it is the nil that the value consists of.
func isUnboxed(t reflect.Type) bool {
	if t.Size() != mem.WordSize || t.Kind() == reflect.Interface {
		return false
	}
	zero := reflect.Zero(t).Interface()
	return *dataWord(mem.Of(&zero)) == nil
}
