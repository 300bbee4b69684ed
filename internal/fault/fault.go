// Package fault carries errors out of deeply recursive encoders and decoders, which would otherwise have to test for
// one after every byte. A fault is a panic of a type of its own. It never leaves the library: each public function
// that can meet one turns it into an error, with [Attempt].
package fault

import (
	"fmt"
)

type raised struct{ error }

// Raise ends the call that Catch, Within or Attempt is watching, with the given error.
func Raise(format string, args ...any) { panic(raised{fmt.Errorf(format, args...)}) }

// New returns a value that raises a fault when it is passed to panic. Unlike Raise, that costs a small function none
// of its chance to be inlined.
func New(err error) error { return raised{err} }

// Check raises err, unless it is nil.
func Check(err error) {
	if err != nil {
		panic(raised{err})
	}
}

// Must returns v, or raises err.
func Must[T any](v T, err error) T {
	Check(err)
	return v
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
