package snapshot

import (
	"fmt"
	"iter"
	"strings"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/save/write"
	"github.com/entities/entities/internal/world"
	"github.com/entities/entities/store"
)

// A Difference is one thing in which two worlds disagree, with what each has as text.
//
// For a value, Path reads as Knight.Saddle.Bags[1], and for a whole entity it is the type's name. "none" stands for
// what one side lacks. The other paths are "children" and, with the zero ID, "order of Knight", "order of the Saddle
// pool", "next IDs", "retired slots", "compacted", "version of Knight", "fields of Knight", "hash" and "error".
// "nosave types that use up IDs" comes first, with the names of those, if they are the likely cause of the rest.
type Difference struct {
	ID         store.ID
	Path, A, B string
}

// String returns the difference on one line.
func (d Difference) String() string {
	text := fmt.Sprintf("%s: %s against %s", d.Path, d.A, d.B)
	if d.ID != (store.ID{}) {
		text = d.ID.String() + " " + text
	}
	return text
}

// Compare yields the differences between two worlds: nothing exactly if their hashes are equal. It yields one for each
// leaf that differs, by type and row, and then those outside the entities. If a world cannot be hashed, it yields one
// difference whose Path is "error", with the error as that world's text. It only reads the worlds, when the loop
// begins.
func Compare(a, b *store.World) iter.Seq[Difference] {
	return func(yield func(Difference) bool) {
		var found []write.Difference // all at once, so that the loop's body may change the worlds
		err := fault.Catch(func() { found = write.Compare((*world.World)(a), (*world.World)(b)) })
		if err != nil {
			found = []write.Difference{{Path: "error", A: whyNoHash(a), B: whyNoHash(b)}}
		}
		for _, d := range found {
			if !yield(publicDifference(d)) {
				return
			}
		}
	}
}

func publicDifference(d write.Difference) Difference {
	return Difference{store.ID(d.ID), d.Path, d.A, d.B}
}

func whyNoHash(w *store.World) string {
	if _, err := Hash(w); err != nil {
		return err.Error()
	}
	return ""
}

// CheckReplay finds what keeps a game from rolling back: state outside the world, the order of a map, the time of day.
// It flushes w, runs step, rolls back, and runs step again. If the two outcomes differ, the error names the first few
// differences. It leaves w one step on, unless w cannot be captured to begin with. It panics where Flush would.
func CheckReplay(w *store.World, step func()) error {
	const op, listed = "snapshot.CheckReplay", 10
	(*world.World)(w).MustBeIdle(op)
	w.Flush()
	var before, first State
	if err := before.Capture(w); err != nil {
		return fmt.Errorf("%s: %w", op, err)
	}
	step()
	err := first.Capture(w)
	if err == nil {
		err = before.Restore(w)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", op, err)
	}
	step()

	var found []write.Difference
	err = fault.Attempt(op, func() {
		first.capture.Read(func(outcome *world.Contents) { found = write.CompareContents(outcome, (*world.World)(w)) })
	})
	if err != nil || found == nil {
		return err
	}
	var lines strings.Builder
	for _, d := range found[:min(len(found), listed)] {
		fmt.Fprintf(&lines, "\n\t%.300s", publicDifference(d))
	}
	if len(found) > listed {
		fmt.Fprintf(&lines, "\n\tand %d more", len(found)-listed)
	}
	return fmt.Errorf("%s: the step had another outcome when it was replayed; "+
		"keep all that it depends on in the world, outside nosave fields, "+
		"and let nothing depend on the order of a map. The first run against the second:%s", op, &lines)
}
