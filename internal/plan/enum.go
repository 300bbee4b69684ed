package plan

import (
	"fmt"
	"regexp"
	"strings"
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

// ConstantName returns the Name of a value of an Enum, or nothing if the String method has made that up for a value that
// no constant has, as with "Class(7)", "3 gold" and "Fire|Ice".
func (v Value) ConstantName() string {
	name, _ := v.Name()
	if isIdentifier(name) {
		return name
	}
	if v.Uint() >= NamesTried || strings.Contains(name, "|") {
		return ""
	}
	// "Health potion" and "Tier 2" are names. What is made up differs from other such texts only in its numbers.
	if madeUp, _ := v.Type.unlikelyConstant().Name(); withoutNumbers(name) == withoutNumbers(madeUp) {
		return ""
	}
	return name
}

func isIdentifier(text string) bool {
	for i, r := range text {
		if !unicode.IsLetter(r) && r != '_' && (i == 0 || !unicode.IsDigit(r)) {
			return false
		}
	}
	return true
}

var numberInText = regexp.MustCompile(`0x[0-9a-fA-F]+|[0-9][0-9.,]*`)

func withoutNumbers(text string) string { return numberInText.ReplaceAllString(text, "") }

// unlikelyConstant returns the highest value of an integer type that Names asks.
func (t *Type) unlikelyConstant() Value {
	v := t.New()
	for n := uint64(NamesTried - 1); !v.setNatural(n); {
		n /= 2
	}
	return v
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
		if !v.setNatural(n) {
			break
		}
		if name, ok := v.Name(); ok {
			names = append(names, Named{n, name})
		}
	}
	return names
}
