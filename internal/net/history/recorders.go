// Package history keeps the last values of a fragment for each entity, and blends them. Both ends record the values as
// they are sent, by the same code, so a server can tell just what a client drew.
package history

import (
	"iter"
	"slices"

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
}

// Recorders is all the histories of one end, which it tells as one. The zero Recorders has none.
type Recorders struct{ all []Recorder }

// Add adds a history.
func (s *Recorders) Add(r Recorder) { s.all = append(s.all, r) }

// Any reports whether there is a history.
func (s *Recorders) Any() bool { return len(s.all) > 0 }

// All yields the histories.
func (s *Recorders) All() iter.Seq[Recorder] { return slices.Values(s.all) }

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
