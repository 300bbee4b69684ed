package schema

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
)

// A fault carries an error out of a deeply recursive encoder or decoder, which
// would otherwise have to test for one after every byte.
type raised struct{ error }

// Raise ends the call that Catch or Within is watching, with the given error.
func Raise(format string, args ...any) { panic(raised{fmt.Errorf(format, args...)}) }

// NewFault returns a value that raises a fault when passed to panic.
func NewFault(message string) error { return raised{errors.New(message)} }

// Check raises err, unless it is nil.
func Check(err error) {
	if err != nil {
		panic(raised{err})
	}
}

// Catch calls f, and returns what it raises. Any other panic goes on.
func Catch(f func()) (err error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case raised:
			err = r.error
		default:
			panic(r)
		}
	}()
	f()
	return nil
}

// Within calls f, and puts where it happened before anything that f raises.
func Within(where func() string, f func()) {
	if err := Catch(f); err != nil {
		Raise("%s: %w", where(), err)
	}
}

// Attempt calls f, and returns the fault that it raises as an error of the operation op.
func Attempt(op string, f func()) error {
	if err := Catch(f); err != nil {
		return fmt.Errorf("%s: %w", op, shown{err})
	}
	return nil
}

// A shown error is fit for a terminal or a log, even if a type's own method has put a whole file into it.
type shown struct{ error }

func (s shown) Unwrap() error { return s.error }

func (s shown) Error() string {
	const keep = 450
	text := s.error.Error()
	if len(text) > 2*keep {
		text = text[:keep] + " … " + text[len(text)-keep:]
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return unicode.ReplacementChar
	}, text)
}
