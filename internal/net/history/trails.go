package history

import (
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
)

// trails has the samples of each entity, from the newest back.
//
// Every moment from newest-reach on is covered: the last sample at or before it is kept, as is the trail of an entity
// that ended after it.
type trails[F any] struct {
	reach, newest uint64 // in ticks

	living  []trail[F]          // by slot
	past    map[ids.ID]trail[F] // of the entities that are gone
	endings mem.Queue[ending]   // of those, in order
	// earlier has the samples that others have followed, in a ring. So recording writes to memory in order, where a
	// list for each entity would be scattered. Those from first up to next are in use; they are numbered from 1.
	earlier     []sample[F]
	first, next uint64
	marks       mem.Queue[mark]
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

func newTrails[F any](reach uint64) trails[F] {
	return trails[F]{reach: reach, past: map[ids.ID]trail[F]{}, first: 1, next: 1}
}

// ofLiving returns the trail of an entity that has not ended, or nil.
func (h *trails[F]) ofLiving(id ids.ID) *trail[F] {
	if slot := uint(id.Index()); slot < uint(len(h.living)) && h.living[slot].id == id && !id.IsZero() {
		return &h.living[slot]
	}
	return nil
}

// around sets at to an entity's value as of a moment, and reports whether there is one. If the entity was moving, it
// also sets next to the value that followed, and returns what share of the way there it had come.
func (h *trails[F]) around(id ids.ID, moment float64, at, next *F) (share float64, ok bool) {
	if !(moment >= max(0, float64(h.newest)-float64(h.reach))) { // which a NaN is not
		return 0, false
	}
	var newest sample[F]
	if t := h.ofLiving(id); t != nil {
		newest = t.sample
	} else {
		newest = h.past[id].sample
	}
	var later *sample[F]
	s := &newest
	for float64(s.tick) > moment {
		if s.previous < h.first {
			return 0, false
		}
		later, s = s, h.numbered(s.previous)
	}
	*at = s.value
	if later != nil && later.span > 0 {
		*next = later.value
		share = 1 - (float64(later.tick)-moment)/float64(later.span)
	}
	return share, s.span > 0
}

func (h *trails[F]) numbered(n uint64) *sample[F] { return &h.earlier[n&uint64(len(h.earlier)-1)] }

// set gives an entity a value from a tick on. It may have been moving there for so many ticks, which are at least 1.
func (h *trails[F]) set(id ids.ID, tick uint64, span uint32, value *F) {
	t := h.ofLiving(id)
	if t == nil {
		h.living = mem.Lengthen(h.living, int(id.Index())+1)
		t = &h.living[id.Index()]
		h.end(t.id, tick) // which the game has despawned
		t.id = id
	}
	h.add(t, tick, span).value = *value
}

// pause has an entity be without a value from a tick on.
func (h *trails[F]) pause(id ids.ID, tick uint64) {
	if t := h.ofLiving(id); t != nil && t.span > 0 {
		h.add(t, tick, 0)
	}
}

func (h *trails[F]) end(id ids.ID, tick uint64) {
	if t := h.ofLiving(id); t != nil {
		if e := (ending{id, h.add(t, tick, 0).tick}); h.past[id].tick != e.tick {
			h.endings.Push(e)
		}
		h.past[id] = *t
		*t = trail[F]{}
	}
}

// isLastOfItsID reports whether no entity has had the ID of an ending since, as one may after a load or a rollback.
func (h *trails[F]) isLastOfItsID(e ending) bool {
	return h.past[e.id].tick == e.tick && h.ofLiving(e.id) == nil
}

// add returns the sample of a tick, for its value to be set.
func (h *trails[F]) add(t *trail[F], tick uint64, span uint32) *sample[F] {
	s := &t.sample
	switch {
	case s.tick >= tick && span > 0 && s.span > 0:
		return s
	case s.tick >= tick:
	case s.tick > 0:
		if h.next-h.first == uint64(len(h.earlier)) {
			h.grow()
		}
		*h.numbered(h.next) = *s
		s.previous = h.next
		h.next++
	}
	s.tick = max(s.tick, tick)
	s.span = span
	return s
}

func (h *trails[F]) grow() {
	old := *h
	h.earlier = make([]sample[F], max(16, 2*len(old.earlier)))
	for n := h.first; n < h.next; n++ {
		*h.numbered(n) = *old.numbered(n)
	}
}

func (h *trails[F]) advance(tick uint64) {
	if tick == h.newest {
		return
	}
	h.newest = tick
	for h.endings.Len() > 0 && h.endings.First().tick+h.reach <= tick {
		if e := h.endings.Pop(); h.past[e.id].tick == e.tick { // or else a later entity with that ID has ended too
			delete(h.past, e.id)
		}
	}
	h.marks.Push(mark{tick, h.next})
	for h.marks.First().tick+h.reach <= tick {
		h.first = h.marks.Pop().next
	}
}
