// Package history keeps the recent values of a fragment for each entity, and interpolates between them. The server and
// the client both record the values as they are sent, with the same code, so the server can work out exactly what a
// client drew.
package history

import (
	"iter"
	"runtime"
	"slices"
	"sync/atomic"
	"weak"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/net/wire"
)

// A Filler supplies the values of one entity, as they are sent. Fill decodes the given leaves into a body.
type Filler interface {
	Fill(leaves []*wire.Leaf, in *wire.Body)
}

// News says that an entity has new values at a tick.
type News struct {
	ID      ids.ID
	Layout  *wire.Layout
	Changed wire.LeafSet // the leaves that may have changed; no other leaf has
	Values  Filler
	IsOff   bool
	// Tick is the tick of the new values. The entity had its old values until the tick StillUntil, and may have been
	// moving towards the new values since.
	Tick, StillUntil uint64
}

// A Recorder is a History of any fragment type.
type Recorder interface {
	// Meet announces a layout, before any entity with that layout is recorded. It panics if the history cannot record
	// such entities.
	Meet(l *wire.Layout)
	Record(news News)
	// End records that an entity is gone from the given tick on.
	End(id ids.ID, tick uint64)
	// Advance sets the newest tick, and drops the samples that are then out of reach.
	Advance(tick uint64)
	Clear()
	// Reach returns how many ticks the history keeps.
	Reach() uint64
}

// Recorders is all the histories of one server or client. It forwards calls to each of them. The zero Recorders is
// empty.
type Recorders struct {
	all   []*Handle
	reach atomic.Uint64 // peers read it, each on its own goroutine
}

// A Handle is the reference by which Recorders keeps a history alive. DropWith clears it.
type Handle struct{ recorder atomic.Pointer[Recorder] }

// DropWith arranges for the handle's history to be dropped from its Recorders once owner is garbage collected.
//
// The cleanup holds the handle by a weak pointer. A history refers to its world, and the world's hooks may well refer
// to the owner. So a strong pointer would keep the owner and the whole world alive for ever.
func DropWith[T any](owner *T, handle *Handle) {
	runtime.AddCleanup(owner, func(held weak.Pointer[Handle]) {
		if h := held.Value(); h != nil {
			h.recorder.Store(nil)
		}
	}, weak.Make(handle))
}

// Add adds a history.
func (s *Recorders) Add(r Recorder) *Handle {
	h := new(Handle)
	h.recorder.Store(&r)
	s.all = slices.DeleteFunc(s.all, func(h *Handle) bool { return h.recorder.Load() == nil })
	s.all = append(s.all, h)
	s.reach.Store(max(s.Reach(), r.Reach()))
	return h
}

// Reach returns how many ticks the longest history keeps, counting dropped histories too. It is 0 if none was added.
func (s *Recorders) Reach() uint64 { return s.reach.Load() }

// All yields the histories that have not been dropped.
func (s *Recorders) All() iter.Seq[Recorder] {
	return func(yield func(Recorder) bool) {
		for _, h := range s.all {
			if r := h.recorder.Load(); r != nil && !yield(*r) {
				return
			}
		}
	}
}

// End calls End on each history.
func (s *Recorders) End(id ids.ID, tick uint64) {
	for r := range s.All() {
		r.End(id, tick)
	}
}

// Advance calls Advance on each history.
func (s *Recorders) Advance(tick uint64) {
	for r := range s.All() {
		r.Advance(tick)
	}
}
