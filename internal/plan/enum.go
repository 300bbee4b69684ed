package plan

import (
	"fmt"
	"math/bits"
	"strconv"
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

// ConstantName returns the Name of a value of an Enum, or nothing if the String method has made that up for a value
// that no constant has, as with "Class(7)", "3 gold" and "Fire|Ice".
//
// An identifier is always a name. Any other text, such as "Iron key", is one only if String looks its texts up in a
// table. That shows in the numbers that no constant is likely to have: a table treats all of them alike.
func (v Value) ConstantName() string {
	name, _ := v.Name()
	if isIdentifier(name) {
		return name
	}
	if !v.isTried() {
		return ""
	}
	ones, zeros := v.Type.unlikelyConstants()
	fallback := ones.nameWithoutNumber()
	isTable := fallback == zeros.nameWithoutNumber()
	isFallback := v.nameWithoutNumber() == fallback && fallback != name
	if !isTable || isFallback || v.joinsItsBits(name) {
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

// isTried reports whether an integer is one of those that Names asks.
func (v Value) isTried() bool { return v.Uint() < NamesTried && v.Type.New().setNatural(v.Uint()) }

// unlikelyConstants returns two of the highest values that Names asks, whose low bits are all ones and all zeros. So a
// set of flags gives them different texts.
func (t *Type) unlikelyConstants() (ones, zeros Value) {
	ones, zeros = t.New(), t.New()
	highest := uint64(NamesTried - 1)
	for !ones.setNatural(highest) {
		highest /= 2
	}
	zeros.SetUint(highest - highest/4)
	return ones, zeros
}

// nameWithoutNumber returns the Name of an integer, with a mark in place of the integer's own digits.
func (v Value) nameWithoutNumber() string {
	name, _ := v.Name()
	return strings.Replace(name, strconv.FormatUint(v.Uint(), 10), "\x00", 1)
}

// joinsItsBits reports whether an integer has several bits, and the Name of each is part of a text.
func (v Value) joinsItsBits(text string) bool {
	bit := v.Type.New()
	for rest := v.Uint(); rest != 0; rest &= rest - 1 {
		bit.SetUint(rest & -rest)
		if name, _ := bit.Name(); name == "" || !strings.Contains(text, name) {
			return false
		}
	}
	return bits.OnesCount64(v.Uint()) > 1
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
