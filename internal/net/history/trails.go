package history

import (
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
)

// trails holds the samples of each entity, as a linked list from the newest sample back.
//
// Every moment from newest-reach on can be looked up. So the last sample at or before that moment is kept, and so is
// the trail of any entity that ended after that moment.
type trails[F any] struct {
	reach, newest uint64 // in ticks

	living  []trail[F]          // by slot
	past    map[ids.ID]trail[F] // the trails of the entities that have ended
	endings mem.Queue[ending]   // when each entity in past ended, oldest first
	// earlier is a ring buffer of the samples that a newer sample has replaced. With one ring, recording writes to
	// memory sequentially, whereas a list for each entity would scatter the writes. Samples are numbered from 1, and
	// the numbers from first to next-1 are in use.
	earlier     []sample[F]
	first, next uint64
	marks       mem.Queue[mark]
}

// A trail is the newest sample of one entity, which is the head of the entity's list.
type trail[F any] struct {
	id ids.ID
	sample[F]
}

type sample[F any] struct {
	tick     uint64
	previous uint64 // the number in trails.earlier of the entity's previous sample, or 0
	// span is for how many ticks the entity may have been moving from the previous sample to this sample. With tick 10
	// and span 2, the value is interpolated between the ticks 8 and 10. A span of 0 means that the entity has no value
	// from tick on.
	span  uint32
	value F
}

// A mark records what trails.next was when a tick began. Every sample with a lower number had been replaced by then, so
// those samples can be dropped once the tick is out of reach.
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

// around sets *at to the entity's last sample at or before moment, and reports whether the entity had a value then. If
// the entity was moving, around also sets *next to the following sample, and share is the fraction of the way from *at
// to *next. Otherwise share is 0 or less.
func (h *trails[F]) around(id ids.ID, moment float64, at, next *F) (share float64, ok bool) {
	if !(moment >= max(0, float64(h.newest)-float64(h.reach))) { // negated, so that a NaN is refused too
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

// set gives an entity a value from tick on. span is as in sample, and must be at least 1.
func (h *trails[F]) set(id ids.ID, tick uint64, span uint32, value *F) {
	t := h.ofLiving(id)
	if t == nil {
		h.living = mem.Lengthen(h.living, int(id.Index())+1)
		t = &h.living[id.Index()]
		h.end(t.id, tick) // ends the slot's previous entity, if any, which the game has despawned
		t.id = id
	}
	h.add(t, tick, span).value = *value
}

// pause records that an entity has no value from tick on.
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

// isLastOfItsID reports whether no entity has had e.id since the ending e. A load or a rollback can reuse an ID.
func (h *trails[F]) isLastOfItsID(e ending) bool {
	return h.past[e.id].tick == e.tick && h.ofLiving(e.id) == nil
}

// add returns the trail's sample for tick, so that the caller can set its value. If the newest sample is of an earlier
// tick, add first moves it to the ring.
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
		// if the ticks differ, a later entity with the same ID has ended too, and must be kept.
		if e := h.endings.Pop(); h.past[e.id].tick == e.tick {
			delete(h.past, e.id)
		}
	}
	h.marks.Push(mark{tick, h.next})
	for h.marks.First().tick+h.reach <= tick {
		h.first = h.marks.Pop().next
	}
}
