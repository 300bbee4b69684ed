// Package fault carries errors out of deeply recursive encoders and decoders, which would otherwise have to check for
// an error after every byte. A fault is a panic whose value has a private type, and to raise a fault is to panic with
// such a value. A fault never leaves the library: each public function that can meet a fault turns it into an error,
// with [Attempt].
package fault

import (
	"fmt"
)

type raised struct{ error }

// Raise raises a fault whose error is formatted as by fmt.Errorf. The nearest enclosing Catch, Within or Attempt
// receives it.
func Raise(format string, args ...any) { panic(raised{fmt.Errorf(format, args...)}) }

// New returns a value that raises a fault when it is passed to panic. A small function can use panic(New(err)) and
// still be inlined, where a call of Raise could make it too costly to inline.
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

// Catch calls f, and returns the error of the fault that f raises, or nil. Any other panic continues.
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

// Within calls f. If f raises a fault, Within raises it again with the result of where in front of its message.
func Within(where func() string, f func()) {
	if err := Catch(f); err != nil {
		Raise("%s: %w", where(), err)
	}
}

// Attempt calls f, and returns the fault that f raises as an error, or nil. The message begins with op, the name of the
// public operation, and is made safe to print.
func Attempt(op string, f func()) error {
	if err := Catch(f); err != nil {
		return fmt.Errorf("%s: %w", op, shown{err})
	}
	return nil
}
