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

// A Difference is one thing in which two worlds disagree. ID is the entity concerned, and Path says what differs. A and
// B show, as text, what the first and the second world have there; "none" means that the world lacks it.
//
// For a difference in one entity, Path is one of these:
//
//   - the path of a value, such as Knight.Saddle.Bags[1];
//   - the name of the entity's type, if one world lacks the entity or gives it another type;
//   - "children" or "disabled".
//
// For any other difference ID is zero, and Path is like one of these: "order of Knight", "order of the Saddle pool",
// "next IDs", "retired slots", "compacted", "version of Knight", "fields of Knight", "hash" and "error".
//
// Entities of a type tagged nosave are not compared, but they do use up IDs. If that is the likely cause of the other
// differences, the first difference has the Path "nosave types that use up IDs", and A and B list those types.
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

// Compare yields the differences between two worlds. It yields nothing if and only if their hashes are equal. It yields
// one Difference for each leaf value (such as a number or a string) that differs, ordered by entity type and row. The
// differences that lie outside the entities follow.
//
// If a world cannot be hashed, Compare yields a single Difference whose Path is "error", with that world's error
// message in A or B. Compare only reads the worlds, and does all its reading when the loop begins.
func Compare(a, b *store.World) iter.Seq[Difference] {
	return func(yield func(Difference) bool) {
		var found []write.Difference // collected up front, so that the loop's body may change the worlds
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

// CheckReplay tests whether a step of the game gives the same result after a rollback. It catches a step that depends
// on state outside the world, on the iteration order of a map, or on the time of day.
//
// CheckReplay flushes w, runs step, rolls back, and runs step again. If the two outcomes differ, the error lists the
// first few differences. Afterwards w has advanced by one step, unless w could not be captured at the start.
// CheckReplay panics wherever Flush would.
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
