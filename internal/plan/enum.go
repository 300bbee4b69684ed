package plan

import (
	"fmt"
	"unicode"
)

// Name returns the result of the value's String method, and whether there is one. A method that panics, as one does
// that indexes a list of names, gives none.
func (v Value) Name() (name string, ok bool) {
	if !v.Type.HasString {
		return "", false
	}
	defer func() { _ = recover() }()
	return v.pointer().(fmt.Stringer).String(), true
}

// Identifier returns the Name of a value of an Enum if that is a Go identifier, and otherwise nothing. Any other, such
// as "Class(7)" or "Fire|Ice", is what a String method makes up for a value that no constant has.
func (v Value) Identifier() string {
	name, _ := v.Name()
	for i, r := range name {
		if !unicode.IsLetter(r) && r != '_' && (i == 0 || !unicode.IsDigit(r)) {
			return ""
		}
	}
	return name
}

// A Named is a value of an integer type, with its Name.
type Named struct {
	Number uint64
	Name   string
}

// NamesTried is how many numbers Names asks for their name, from 0 on.
const NamesTried = 1024

// Names returns the small values of an integer type that have a name, in order. It asks the type anew on each call,
// since what a String method says may change.
func (t *Type) Names() (names []Named) {
	if !t.HasString || !t.Structure.Kind.IsInteger() {
		return nil
	}
	v := t.New()
	for n := range uint64(NamesTried) {
		fits := v.SetUint(n) && (t.Structure.Kind != Int || v.Int() >= 0)
		if !fits {
			break
		}
		if name, ok := v.Name(); ok {
			names = append(names, Named{n, name})
		}
	}
	return names
}
