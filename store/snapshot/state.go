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

// A State is a copy of a world in memory, for rollback and for [Diff]. The zero State is ready for Capture, and a State
// can be reused any number of times. A State must not be copied.
//
// The copy is deep: a State shares no slice, map, column, sidecar or own value with the world. The exception is fields
// tagged nosave, which are copied shallowly, so that a pointer to a shared image survives a rollback. Unlike a save, a
// State also keeps the entities of types tagged nosave.
//
// If two fields shared a map, an own pointer or part of a slice at the capture, they share it again after Restore. A
// shared slice also keeps its spare capacity, because the capacity decides whether an append ends the sharing. The
// spare capacity that is kept is at most the slice's length or 4 KB, whichever is more. A slice that was not shared is
// restored without spare capacity.
//
// Once a reused State has grown to fit the world, Capture does not allocate, unless a type marshals itself and holds
// pointers. Restore allocates only the slices, maps and own values, which it makes anew each time.
type State struct {
	capture  capture.Capture
	captured bool
}

var errEmptyState = errors.New("the State holds nothing; call Capture first")

// Capture makes s a copy of w. If w holds a value that cannot be saved, Capture fails and leaves s unchanged.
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

// Hash returns what the function [Hash] would have returned for the world at the time of the capture. It only reads s.
func (s *State) Hash() (hash uint64, err error) {
	err = fault.Attempt("snapshot.State.Hash", func() {
		s.mustBeCaptured()
		s.capture.Read(func(contents *world.Contents) { hash = write.HashContents(contents) })
	})
	return hash, err
}

// Save writes what the function [Save] would have written at the time of the capture. It only reads s, so it may run on
// another goroutine while the game goes on. Do not call Capture on s until Save has returned.
func (s *State) Save(dst io.Writer) error {
	return writeSave("snapshot.State.Save", s.read, write.Binary, func(data []byte) { writeAll(dst, data) })
}

// SaveFile is like the function [SaveFile], but saves the world that s has captured. Like [State.Save], it may run on
// another goroutine while the game goes on.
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
