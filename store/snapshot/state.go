package snapshot

import (
	"errors"

	"github.com/entities/entities/internal/save/image"
	"github.com/entities/entities/internal/save/schema"
	"github.com/entities/entities/internal/world"
	"github.com/entities/entities/store"
)

// A State is a copy of a world in memory, for rollback and for [Diff]. The zero
// State is ready to Capture, and one State can be reused for ever. It must not be copied.
//
// It shares no slice, map or sidecar with the world, except that fields tagged
// nosave are copied as they are, so a shared image survives a rollback. Types
// tagged nosave are kept too. Fields that held the same map, or overlapping
// slices, do so again after Restore. Once warm, Capture and Restore do not allocate,
// unless the types hold slices or maps.
type State struct {
	img      image.Image
	view     world.Contents
	captured bool
	shared   bool // some of its slices or maps are the same
}

var errEmptyState = errors.New("the State holds nothing; call Capture first")

// Capture makes s a copy of w. It fails if w holds a value that cannot be saved, and then s is as it was.
func (s *State) Capture(w *store.World) error {
	return attempt("snapshot.State.Capture", func() {
		(*world.World)(w).View(&s.view)
		defer s.view.Drop()
		for _, t := range s.view.Tables {
			schema.Of(t.Shape(), schema.Save)
		}
		s.shared = image.Unshared(&s.view, true, s.img.CopyFrom)
		s.captured = true
	})
}

// Restore replaces the contents of w, which may be any world, with a copy of s.
// It only reads s, which can be restored again.
func (s *State) Restore(w *store.World) error {
	const op = "snapshot.State.Restore"
	(*world.World)(w).MustBeIdle(op)
	return attempt(op, func() {
		if !s.captured {
			schema.Check(errEmptyState)
		}
		image.Unshared(&s.img.Contents, s.shared, func(own *world.Contents) { (*world.World)(w).Replace(op, own) })
	})
}
