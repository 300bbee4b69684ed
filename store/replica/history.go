package replica

import (
	"reflect"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/world"
	"github.com/entities/entities/store"
)

// An End is a [*Server] or a [*Client].
type End interface{ remember(recorder) }

// A recorder is a History, whatever its type.
type recorder interface {
	// meet is told of a layout before any of its entities. It panics if the history cannot record those.
	meet(l *layout)
	// record is told that an entity has new values at a tick, in some leaves at most. It had its old ones until
	// another.
	record(id ids.ID, l *layout, changed leafSet, values filler, tick, stillUntil uint64)
	// end is told that an entity is gone at a tick.
	end(id ids.ID, tick uint64)
	// advance is told of the newest tick.
	advance(tick uint64)
	clear()
}

// A filler sets leaves to the values that are sent.
type filler interface {
	fill(leaves []*leaf, in *body)
}

// A History has the last values of one fragment, for each entity, as they are sent. A client draws by it, and a server
// finds by it what a client saw. It is read as a watcher is, by one goroutine at a time, and not during an Update or a
// Receive.
type History[F any] struct {
	typ           *plan.Type
	ticks, newest uint64

	trails  []trail[F]          // by slot
	past    map[ids.ID]trail[F] // of the entities that are gone
	endings mem.Queue[ending]
	// earlier has the samples that others have followed, in a ring. So recording writes to memory in order, where a
	// list for each entity would be scattered. Those from first up to next are in use; they are numbered from 1.
	earlier     []sample[F]
	first, next uint64
	marks       mem.Queue[mark]

	benches         map[*layout]*bench
	lastLayout      *layout
	lastBench       *bench
	blended, target *F // working memory
}

// A trail is the newest sample of one entity.
type trail[F any] struct {
	id ids.ID
	sample[F]
}

type sample[F any] struct {
	tick     uint64
	previous uint64 // its number in earlier, or 0
	// span is how many ticks before its own the entity may have begun to move from the previous sample. It is 0 if from
	// this tick on there is no value.
	span  uint32
	value F
}

// A mark says that the samples before one had been followed by the time that a tick came.
type mark struct{ tick, next uint64 }

type ending struct {
	id   ids.ID
	tick uint64
}

// Remember returns a history that keeps so many ticks. It records by itself from now on, in the server's Update or the
// client's Receive. F is a fragment or an entity type. Remember panics unless ticks is above 0, or if F is a
// pointer or an interface. Update and Receive panic at an entity that has F more than once.
func Remember[F any](end End, ticks int) *History[F] {
	if ticks < 1 {
		world.Panicf("replica.Remember[%v](%d): pass the number of ticks to keep, such as 64", reflect.TypeFor[F](), ticks)
	}
	world.MustBeFragment("replica.Remember", reflect.TypeFor[F]())
	h := &History[F]{typ: plan.For[F](), ticks: uint64(ticks), blended: new(F), target: new(F)}
	h.clear()
	end.remember(h)
	return h
}

// At returns an entity's F at a moment, which is in the server's ticks. The ID is of the history's own end. At reports
// false for a moment at which that end did not have the entity or its F, or which is no longer kept.
//
// Between two ticks, floats are blended in a straight line, and all else is as at the earlier tick. If F has a method
// Lerp(to F, t float64) F, that is used instead: for angles and teleports. An entity that stood still is not shown
// moving before it did. After the newest tick, At gives that tick's value.
func (h *History[F]) At(id store.ID, moment float64) (value F, ok bool) {
	if !(moment >= max(0, float64(h.newest)-float64(h.ticks))) {
		return value, false
	}
	newest := h.trailOf(ids.ID(id)).sample
	var next *sample[F]
	s := &newest
	for float64(s.tick) > moment {
		if s.previous < h.first {
			return value, false
		}
		next, s = s, h.numbered(s.previous)
	}
	if s.span == 0 {
		return value, false
	}
	*h.blended = s.value
	h.isolate(h.blended)
	if next != nil && next.span > 0 {
		*h.target = next.value
		h.blend(1 - (float64(next.tick)-moment)/float64(next.span))
	}
	return *h.blended, true
}

// trailOf returns the trail of an entity, or a zero one.
func (h *History[F]) trailOf(id ids.ID) trail[F] {
	if slot := uint(id.Index()); slot < uint(len(h.trails)) && h.trails[slot].id == id {
		return h.trails[slot]
	}
	return h.past[id]
}

func (h *History[F]) numbered(n uint64) *sample[F] { return &h.earlier[n&uint64(len(h.earlier)-1)] }

// isolate has a copy share nothing with its sample.
func (h *History[F]) isolate(f *F) {
	if !h.typ.SelfContained() {
		copied, _ := h.typ.At(mem.Of(f)).Clone() // it was decoded, so it is a tree
		*f = *mem.As[F](copied.Addr())
	}
}

func (h *History[F]) blend(share float64) {
	if share <= 0 {
		return
	}
	if own, hasLerp := any(h.blended).(interface{ Lerp(F, float64) F }); hasLerp {
		h.isolate(h.target)
		*h.blended = own.Lerp(*h.target, share)
		return
	}
	h.typ.At(mem.Of(h.blended)).Blend(h.typ.At(mem.Of(h.target)), share)
}
