package snapshot

import (
	"errors"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/save/notes"
)

// The errors of every call that reads a file or a diff wrap one of these where it applies, so that a menu can tell the
// player why a slot does not open. Any other error is of the file system, or says that the game's types do not fit.
var (
	// ErrDamaged says that the data is cut short or corrupt, or is no save at all.
	ErrDamaged = fault.ErrDamaged
	// ErrNewer says that the format, or the version of a type, is from a later build.
	ErrNewer = fault.ErrNewer
	// ErrTooLarge says that the data passes a limit, such as that of [MaxBytes].
	ErrTooLarge = fault.ErrTooLarge
)

// ErrOutOfStep is wrapped by the error of an [Apply] whose diff is against a state
// that the replica does not hold. A full diff, one from nil, recovers.
var ErrOutOfStep = notes.ErrOutOfStep

// attemptRead is fault.Attempt for a reader, to which a value that is nested too deep is a file past a limit.
func attemptRead(op string, read func()) error {
	err := fault.Attempt(op, read)
	if errors.Is(err, plan.ErrTooDeep) {
		return fault.Classed(ErrTooLarge, err)
	}
	return err
}
