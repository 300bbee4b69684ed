package snapshot

import (
	"errors"
	"io"

	"github.com/entities/entities/internal/capture"
	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/save/write"
	"github.com/entities/entities/internal/world"
	"github.com/entities/entities/store"
)

// A State is a copy of a world in memory, for rollback and for [Diff]. The zero
// State is ready to Capture, and one State can be reused for ever. It must not be copied.
//
// It shares no slice, map, column, sidecar or own value with the world, except that fields tagged
// nosave are copied as they are, so a shared image survives a rollback. Types
// tagged nosave are kept too.
//
// If two fields shared a map, an own pointer or part of a slice at the capture, they share the restored one. A shared
// slice keeps its spare capacity, up to its length or 4 KB, whichever is more, since that decides whether an append ends
// the sharing. Any other slice comes back without spare capacity.
//
// Once warm, Capture does not allocate, unless a type marshals itself and holds pointers. Restore allocates only the
// slices, maps and own values, which are new each time.
type State struct {
	capture  capture.Capture
	captured bool
}

var errEmptyState = errors.New("the State holds nothing; call Capture first")

// Capture makes s a copy of w. It fails if w holds a value that cannot be saved, and then s is as it was.
func (s *State) Capture(w *store.World) error {
	return fault.Attempt("snapshot.State.Capture", func() {
		s.capture.Take((*world.World)(w))
		s.captured = true
	})
}

// Restore replaces the contents of w, which may be any world, with a copy of s.
// It only reads s, which can be restored again.
func (s *State) Restore(w *store.World) error {
	const op = "snapshot.State.Restore"
	(*world.World)(w).MustBeIdle(op)
	return fault.Attempt(op, func() {
		s.mustBeCaptured()
		s.capture.Open(func(own *world.Contents) { (*world.World)(w).Replace(op, own) })
	})
}

// Hash returns what [Hash] would have for the world when it was captured. It only reads s.
func (s *State) Hash() (hash uint64, err error) {
	err = fault.Attempt("snapshot.State.Hash", func() {
		s.mustBeCaptured()
		s.capture.Read(func(contents *world.Contents) { hash = write.HashContents(contents) })
	})
	return hash, err
}

// Save writes what [Save] would have when s was captured. It only reads s, so it may run on another goroutine while the
// game goes on. Until it returns, s must not capture again.
func (s *State) Save(dst io.Writer) error {
	return writeSave("snapshot.State.Save", s.read, write.Binary, func(data []byte) { writeAll(dst, data) })
}

// SaveFile is [SaveFile] for what s has captured, and may run beside the game as [State.Save] may.
func (s *State) SaveFile(path string) error { return saveFile("snapshot.State.SaveFile", path, s.read) }

func (s *State) read(use func(write.Source)) {
	s.mustBeCaptured()
	s.capture.Read(func(contents *world.Contents) { use(write.Source{Contents: contents}) })
}

func (s *State) mustBeCaptured() {
	if s == nil || !s.captured {
		fault.Check(errEmptyState)
	}
}
