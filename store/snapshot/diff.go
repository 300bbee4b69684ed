package snapshot

import (
	"io"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/level"
	"github.com/entities/entities/internal/save"
	"github.com/entities/entities/internal/save/option"
	"github.com/entities/entities/internal/save/read"
	"github.com/entities/entities/internal/save/write"
	"github.com/entities/entities/internal/world"
	"github.com/entities/entities/store"
)

// Diff writes the changes between two states. [Apply] uses them to turn a replica (a world that is a copy of the
// sender's) from the state from into the state to. Types and fields tagged nosync or nosave are left out. If from is
// nil, or was never captured, the result is a full diff, which applies to any replica. Diff only reads the states.
//
// The size of a diff is proportional to what has changed, field by field. The time to make it is proportional to the
// size of the states.
//
// The copy is exact: the tag step= rounds nothing here. If a type in the diff has a field tagged private, Diff fails
// unless the option [Private] says what to do with it. Diff ignores all other options. For clients that must not know
// everything, use package replica.
func Diff(dst io.Writer, from, to *State, options ...Option) error {
	privacy := option.Gather("snapshot.Diff", options).Privacy
	return fault.Attempt("snapshot.Diff", func() {
		to.mustBeCaptured()
		to.capture.Read(func(next *world.Contents) {
			against := func(base *world.Contents) { writeAll(dst, write.Diff(base, next, privacy)) }
			if from != nil && from.captured {
				from.capture.Read(against)
			} else {
				against(nil)
			}
		})
	})
}

// Private says whether [Diff] includes the fields tagged private. Pass true for a standby server, and false for a
// spectator, in whose copy those fields are then zero. After changing this choice, send a full diff.
func Private(include bool) Option {
	return newOption("Private", func(set *option.Set) {
		set.Privacy = option.OmitPrivate
		if include {
			set.Privacy = option.IncludePrivate
		}
	})
}

// Apply reads one diff from src and applies it to replica. It reads no byte past the diff, so diffs can follow each
// other on one connection. If src ends before a diff begins, the error wraps [io.EOF].
//
// The replica then has the sender's entities, with the same IDs and in the same order. Fields and sidecars tagged
// nosync belong to the replica, and keep their values. There are two exceptions: nosync fields inside a slice or a map
// that has changed are lost, and a full diff zeroes everything tagged nosync.
//
// Any other change to the replica, including a spawn, puts it out of step (see [ErrOutOfStep]). A replica whose types
// differ from the sender's is also out of step. A replica that is out of step accepts only full diffs.
func Apply(src io.Reader, replica *store.World, options ...Option) error {
	inside := (*world.World)(replica)
	return replace("snapshot.Apply", inside, inside, options, func(l *read.Loader) (*world.Contents, level.Labels) {
		return l.ReadDiff(save.NewInput(src)), level.Labels{}
	})
}
