package replica

import (
	"iter"
	"reflect"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/net/history"
	"github.com/entities/entities/internal/world"
	"github.com/entities/entities/store"
)

// An End is one end of a connection: a [*Server] or a [*Client].
type End interface {
	remember(history.Recorder) *history.Handle
}

func (s *Server) remember(r history.Recorder) *history.Handle { return s.world.Remember(r) }
func (c *Client) remember(r history.Recorder) *history.Handle { return c.in.Remember(r) }

// A History holds the recent values of the fragment F for each entity, in the form in which they are sent. A client
// uses a History to draw entities between two ticks. A server uses one for lag compensation, to find out what a client
// saw.
//
// As with a watcher, only one goroutine may read a History at a time. It must not be read during [Server.Update] or
// [Client.Receive].
type History[F any] struct{ in *history.History[F] }

// Remember returns a history of F that covers the given number of ticks. F is a fragment or an entity type. The history
// records automatically, in the server's Update or the client's Receive, for as long as the game keeps a reference to
// it.
//
// Remember panics if ticks is less than 1, or if F is a pointer or an interface. Update and Receive panic if they meet
// an entity that has F more than once.
func Remember[F any](end End, ticks int) *History[F] {
	if ticks < 1 {
		world.Panicf("replica.Remember[%v](%d): pass the number of ticks to keep, such as 64", reflect.TypeFor[F](), ticks)
	}
	world.MustBeFragment("replica.Remember", reflect.TypeFor[F]())
	h := &History[F]{history.New[F](ticks)}
	history.DropWith(h, end.remember(h.in))
	return h
}

// At returns an entity's F at a moment, which is a time in the server's ticks. Pass a server's ID to a server's
// history, and a local ID to a client's history. At reports false if, at that moment, the history's end did not have
// the entity or its F, or the entity was off. It also reports false for a moment that is older than the history keeps.
//
// Between two ticks, floats are interpolated linearly, and everything else has its value from the earlier tick. If F
// has a method Lerp(to F, t float64) F, At calls that method instead, which suits angles and teleports. If an entity
// stood still and then moved, the interpolation does not show it moving any earlier than it did. For a moment after the
// newest tick, At returns the value at the newest tick.
func (h *History[F]) At(id store.ID, moment float64) (value F, ok bool) {
	return h.in.At(ids.ID(id), moment)
}

// All yields each entity for which At reports true at the moment, with its F. That includes entities that have since
// died or left sight, which no query would find. The order is reproducible: first the living entities in the order of
// their slots, and then the others in the order in which they died or left.
func (h *History[F]) All(moment float64) iter.Seq2[store.ID, F] {
	return func(yield func(store.ID, F) bool) {
		for id := range h.in.IDs {
			if value, ok := h.in.At(id, moment); ok && !yield(store.ID(id), value) {
				return
			}
		}
	}
}
