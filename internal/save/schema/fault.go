package schema

import (
	"errors"
	"fmt"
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
