// Package history keeps the last values of a fragment for each entity, and blends them. Both ends record the values as
// they are sent, by the same code, so a server can tell just what a client drew.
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

// A Filler sets leaves to the values that are sent of one entity.
type Filler interface {
	Fill(leaves []*wire.Leaf, in *wire.Body)
}

// News says that an entity has new values at a tick.
type News struct {
	ID      ids.ID
	Layout  *wire.Layout
	Changed wire.LeafSet // at most these leaves have
	Values  Filler
	IsOff   bool
	// The entity had its old values until the tick StillUntil, and may have been moving since.
	Tick, StillUntil uint64
}

// A Recorder is a History, whatever its type.
type Recorder interface {
	// Meet is told of a layout before any of its entities. It panics if the history cannot record those.
	Meet(l *wire.Layout)
	Record(news News)
	// End is told that an entity is gone at a tick.
	End(id ids.ID, tick uint64)
	// Advance is told of the newest tick.
	Advance(tick uint64)
	Clear()
	// Reach returns how many ticks it keeps.
	Reach() uint64
}

// Recorders is all the histories of one end, which it tells as one. The zero Recorders has none.
type Recorders struct {
	all   []*Handle
	reach atomic.Uint64 // peers read it, each on its own goroutine
}

// A Handle is an end's hold on a history.
type Handle struct{ recorder atomic.Pointer[Recorder] }

// DropWith has an end let go of a history once the game can no longer reach its owner.
//
// The cleanup holds the handle weakly. A history refers to its world, whose hooks may well refer to the owner, so a
// strong hold would keep the owner and all of that world alive for ever.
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

// Reach returns that of the longest history that was ever added, or 0.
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

// End tells each history.
func (s *Recorders) End(id ids.ID, tick uint64) {
	for r := range s.All() {
		r.End(id, tick)
	}
}

// Advance tells each history.
func (s *Recorders) Advance(tick uint64) {
	for r := range s.All() {
		r.Advance(tick)
	}
}
