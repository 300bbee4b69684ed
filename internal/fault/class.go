package fault

import (
	"errors"
	"fmt"
)

// These are the classes of error that a caller can tell apart with errors.Is.
var (
	ErrDamaged  = errors.New("the data is damaged")
	ErrNewer    = errors.New("the data is from a later build")
	ErrTooLarge = errors.New("larger than the limit; raise that with snapshot.MaxBytes")
)

// A classed error also passes for its class, whose text it does not repeat.
type classed struct {
	error
	class error
}

func (e classed) Unwrap() []error { return []error{e.error, e.class} }

// Classed returns an error that reads as err does, and wraps both err and class.
func Classed(class, err error) error { return classed{err, class} }

// RaiseAs is Raise for an error of a class.
func RaiseAs(class error, format string, args ...any) {
	Check(Classed(class, fmt.Errorf(format, args...)))
}

// Damaged is Raise for data that is cut short or corrupt.
func Damaged(format string, args ...any) { RaiseAs(ErrDamaged, format, args...) }

// AsDamage calls f, and gives whatever f raises the class ErrDamaged, unless that has one of the classes already.
func AsDamage(f func()) {
	err := Catch(f)
	if err != nil && !errors.Is(err, ErrDamaged) && !errors.Is(err, ErrNewer) && !errors.Is(err, ErrTooLarge) {
		err = Classed(ErrDamaged, err)
	}
	Check(err)
}
