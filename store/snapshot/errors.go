package snapshot

import (
	"errors"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/save/notes"
)

// A call that reads a file or a diff wraps one of these errors where one applies, so that a menu can tell the player
// why a save slot does not open. Any other error either comes from the file system, or says that the game's types do
// not fit the data.
var (
	// ErrDamaged says that the data is truncated or corrupt, or is not a save at all.
	ErrDamaged = fault.ErrDamaged
	// ErrNewer says that the format, or the version of a type, is from a later build.
	ErrNewer = fault.ErrNewer
	// ErrTooLarge says that the data exceeds a limit, such as the limit set by [MaxBytes].
	ErrTooLarge = fault.ErrTooLarge
)

// ErrOutOfStep is wrapped by the error of [Apply] if the diff starts from a state that the replica is not in. To
// recover, send a full diff, which [Diff] writes when from is nil.
var ErrOutOfStep = notes.ErrOutOfStep

// attemptRead is fault.Attempt for code that reads a file. It reports a value that is nested too deeply as ErrTooLarge,
// since the file has exceeded a limit.
func attemptRead(op string, read func()) error {
	err := fault.Attempt(op, read)
	if errors.Is(err, plan.ErrTooDeep) {
		return fault.Classed(ErrTooLarge, err)
	}
	return err
}
