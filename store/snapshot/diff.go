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

// Diff writes what turns a replica that holds from into one that holds to, without
// the types and fields tagged nosync or nosave. Its size follows what changed, field
// by field; its cost follows the size of the states. If from is nil, or was never
// captured, the diff is full and applies to any replica. Diff only reads the states.
//
// The copy is exact, and step= rounds nothing. If a type there has a field tagged private, Diff fails unless it is
// given [Private], which is the one option that it acts on. For clients that may not know everything, use package
// replica.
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

// Private says whether [Diff] includes the fields tagged private: yes for a standby server, and no for a spectator,
// whose copy has zero there. After a change of that choice, send a full diff.
func Private(include bool) Option {
	return newOption("Private", func(set *option.Set) {
		set.Privacy = option.OmitPrivate
		if include {
			set.Privacy = option.IncludePrivate
		}
	})
}

// Apply reads one diff, and nothing past it, so that diffs can follow each other
// on a connection. At the very end of src its error wraps [io.EOF].
//
// The replica then has the sender's entities, with the same IDs and in the same order. Its own nosync fields and
// sidecars stay, except in a slice or map that has changed, and a full diff zeroes them all. Any other change to it, a
// spawn included, puts it out of step, and so do types that differ from the sender's: such a replica takes only full
// diffs.
func Apply(src io.Reader, replica *store.World, options ...Option) error {
	inside := (*world.World)(replica)
	return replace("snapshot.Apply", inside, inside, options, func(l *read.Loader) (*world.Contents, level.Labels) {
		return l.ReadDiff(save.NewInput(src)), level.Labels{}
	})
}
