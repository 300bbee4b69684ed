// Package jsonc reads and prints the text of JSON files. What it reads may have comments and trailing commas. It knows
// nothing of Go types, and raises a fault for bad syntax.
//
// Package encoding/json cannot serve here: it turns bytes that are not UTF-8 into U+FFFD, in both directions, and a Go
// string may hold any bytes. Here such a byte is one of the escapes \udc80 to \udcff.
package jsonc

import (
	"fmt"

	"github.com/entities/entities/internal/fault"
)

// MaxNesting bounds how deeply lists and objects nest.
const MaxNesting = 10_000

// A Form is one of the forms of a JSON value, or Key.
type Form uint8

// The forms.
const (
	Null Form = iota
	Bool
	Number
	String
	List
	Object
	Key // the name of an object's member, which may stand for a number
)

func (f Form) String() string {
	return [...]string{"null", "true or false", "a number", "a string", "a list", "an object", "a key"}[f]
}

// A Token is a scalar, a key, or the opening of a list or an object. At four words it is passed in registers; a fifth
// would add a third to the time of a load.
type Token struct {
	Form Form
	Text string // of a scalar or a key; it may be part of the reader's text, so clone it to keep it
	At   int    // its offset
}

// IsText reports whether t is a string or a key.
func (t Token) IsText() bool { return t.Form == String || t.Form == Key }

// Is reports whether t has the given form. A key passes for a number or a string.
func (t Token) Is(form Form) bool {
	return t.Form == form || t.Form == Key && (form == Number || form == String)
}

// Want returns t, or raises a fault unless it Is of the given form.
func (t Token) Want(form Form) Token {
	if !t.Is(form) {
		t.refuse(form)
	}
	return t
}

// IsTrue returns the value of t, or raises a fault unless it is true or false.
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
