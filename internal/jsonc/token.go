// Package jsonc reads and prints JSON text. The input may have comments and trailing commas. The package knows nothing
// of Go types, and raises a fault for bad syntax.
//
// Package encoding/json cannot serve here. A Go string may hold any bytes, but encoding/json turns bytes that are not
// valid UTF-8 into U+FFFD, both when reading and when writing. This package represents such a byte by one of the
// escapes \udc80 to \udcff. For example, the byte 0xe9 is \udce9.
package jsonc

import (
	"fmt"

	"github.com/entities/entities/internal/fault"
)

// MaxNesting bounds how deeply lists and objects nest.
const MaxNesting = 10_000

// A Form is the kind of a token: one of the kinds of JSON value, or Key.
type Form uint8

// The forms.
const (
	Null Form = iota
	Bool
	Number
	String
	List
	Object
	Key // the name of an object's member; in a map with integer keys it spells a number
)

func (f Form) String() string {
	return [...]string{"null", "true or false", "a number", "a string", "a list", "an object", "a key"}[f]
}

// A Token is a scalar, a key, or the opening bracket of a list or an object.
//
// Keep it at four machine words, so that it is passed in registers. A fifth word would make a load a third slower.
type Token struct {
	Form Form
	Text string // of a scalar or a key; it may share memory with the reader's text, so clone it to keep it
	At   int    // the byte offset of the token in the text
}

// IsText reports whether t is a string or a key.
func (t Token) IsText() bool { return t.Form == String || t.Form == Key }

// Is reports whether t has the given form. A key also counts as a number and as a string.
func (t Token) Is(form Form) bool {
	return t.Form == form || t.Form == Key && (form == Number || form == String)
}

// Want returns t if t.Is(form), and otherwise raises a [WrongForm].
func (t Token) Want(form Form) Token {
	if !t.Is(form) {
		t.refuse(form)
	}
	return t
}

// IsTrue returns the value of a boolean token. It raises a fault for any other token.
func (t Token) IsTrue() bool { return t.Want(Bool).Text == "true" }

func (t Token) refuse(wanted Form) {
	if t.IsText() {
		fault.Check(WrongForm(fmt.Sprintf("expected %v, but found %v: %.40q", wanted, t.Form, t.Text)))
	}
	fault.Check(WrongForm(fmt.Sprintf("expected %v, but found %v", wanted, t.Form)))
}

// A WrongForm is the fault that Want raises.
type WrongForm string

func (w WrongForm) Error() string { return string(w) }
