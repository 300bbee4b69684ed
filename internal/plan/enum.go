package plan

import (
	"fmt"
)

// Name returns the result of the value's String method. The result ok is false if there is no such method, or if the
// method panics, as one that indexes a list of names does for a value out of range.
func (v Value) Name() (name string, ok bool) {
	if !v.Type.HasString {
		return "", false
	}
	defer func() { _ = recover() }()
	return v.Pointer().(fmt.Stringer).String(), true
}

// setNatural sets an integer of any kind, and reports whether the number fits.
func (v Value) setNatural(n uint64) bool {
	return v.SetUint(n) && (v.Type.Structure.Kind != Int || v.Int() >= 0)
}

// A Named is a value of an integer type, with its Name.
type Named struct {
	Number uint64
	Name   string
}

// NamesTried is how many numbers Names tries: those from 0 to NamesTried-1.
const NamesTried = 1024

// Names returns the values of an integer type that are below NamesTried and have a Name, in ascending order. It calls
// the String method again on each call, since the method's results may change.
func (t *Type) Names() (names []Named) {
	if !t.HasString || !t.Structure.Kind.IsInteger() {
		return nil
	}
	v := t.New()
	for n := range uint64(NamesTried) {
		if !v.setNatural(n) {
			break
		}
		if name, ok := v.Name(); ok {
			names = append(names, Named{n, name})
		}
	}
	return names
}
