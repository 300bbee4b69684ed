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

// A classed is an error for which errors.Is also matches class. Its message does not include the text of class.
type classed struct {
	error
	class error
}

func (e classed) Unwrap() []error { return []error{e.error, e.class} }

// Classed returns an error that has the message of err, and wraps both err and class.
func Classed(class, err error) error { return classed{err, class} }

// RaiseAs is Raise for an error that also wraps class, such as ErrNewer.
func RaiseAs(class error, format string, args ...any) {
	Check(Classed(class, fmt.Errorf(format, args...)))
}

// Damaged is Raise for data that is cut short or corrupt.
func Damaged(format string, args ...any) { RaiseAs(ErrDamaged, format, args...) }

// AsDamage calls f. If f raises a fault, AsDamage raises it again with the class ErrDamaged, unless the fault already
// has one of the three classes.
func AsDamage(f func()) {
	err := Catch(f)
	if err != nil && !errors.Is(err, ErrDamaged) && !errors.Is(err, ErrNewer) && !errors.Is(err, ErrTooLarge) {
		err = Classed(ErrDamaged, err)
	}
	Check(err)
}
