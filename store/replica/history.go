package replica

import (
	"iter"
	"reflect"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/net/history"
	"github.com/entities/entities/internal/world"
	"github.com/entities/entities/store"
)

// An End is a [*Server] or a [*Client].
type End interface {
	remember(history.Recorder) *history.Handle
}

func (s *Server) remember(r history.Recorder) *history.Handle { return s.world.Remember(r) }
func (c *Client) remember(r history.Recorder) *history.Handle { return c.in.Remember(r) }

// A History has the last values of one fragment, for each entity, as they are sent. A client draws by it, and a server
// finds by it what a client saw. It is read as a watcher is, by one goroutine at a time, and not during an Update or a
// Receive.
type History[F any] struct{ in *history.History[F] }

// Remember returns a history that keeps so many ticks. It records by itself from now on, in the server's Update or the
// client's Receive, until the game drops it. F is a fragment or an entity type.
//
// Remember panics unless ticks is above 0, or if F is a pointer or an interface. Update and Receive panic at an entity
// that has F more than once.
func Remember[F any](end End, ticks int) *History[F] {
	if ticks < 1 {
		world.Panicf("replica.Remember[%v](%d): pass the number of ticks to keep, such as 64", reflect.TypeFor[F](), ticks)
	}
	world.MustBeFragment("replica.Remember", reflect.TypeFor[F]())
	h := &History[F]{history.New[F](ticks)}
	history.DropWith(h, end.remember(h.in))
	return h
}

// At returns an entity's F at a moment, which is in the server's ticks. The ID is of the history's own end. At reports
// false for a moment at which that end did not have the entity or its F, at which the entity was off, or which is
// no longer kept.
//
// Between two ticks, floats are blended in a straight line, and all else is as at the earlier tick. If F has a method
// Lerp(to F, t float64) F, that is used instead: for angles and teleports. An entity that stood still is not shown
// moving before it did. After the newest tick, At gives that tick's value.
func (h *History[F]) At(id store.ID, moment float64) (value F, ok bool) {
	return h.in.At(ids.ID(id), moment)
}

// All yields each entity for which At is true at a moment, with its F. That includes those that have died or left sight
// since, which no query would find. The order is reproducible: the living by their slots, and then the others as they
// went.
func (h *History[F]) All(moment float64) iter.Seq2[store.ID, F] {
	return func(yield func(store.ID, F) bool) {
		for id := range h.in.IDs {
			if value, ok := h.in.At(id, moment); ok && !yield(store.ID(id), value) {
				return
			}
		}
	}
}
