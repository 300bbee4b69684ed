package replica

import (
	"math"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/world"
)

// This file has how a History records.

// A bench is an entity outside any world, in which the leaves of a part are put together.
type bench struct {
	*part
	body   body
	header *world.Header
}

func (h *History[F]) meet(l *layout) { h.benchOf(l) }

func (h *History[F]) benchOf(l *layout) *bench {
	if l != h.lastLayout {
		b := h.benches[l]
		if b == nil {
			entity := l.table.Plan().New()
			b = &bench{part: l.partOf("replica.Remember", h.typ), header: world.HeaderOf(entity)}
			b.body.outside(entity)
			h.benches[l] = b
		}
		h.lastLayout, h.lastBench = l, b
	}
	return h.lastBench
}

func (h *History[F]) record(id ids.ID, l *layout, changed leafSet, values filler, tick, stillUntil uint64) {
	b := h.benchOf(l)
	if changed != allLeaves && changed&b.set == 0 {
		return
	}
	values.fill(b.leaves, &b.body)
	b.header.Set(id)
	f := mem.As[F](b.in(&b.body))
	if f == nil {
		if h.trailOf(id).span > 0 {
			h.add(h.ensureTrail(id, tick), tick, 0)
		}
		return
	}
	moving := max(tick-min(stillUntil, tick), 1) // ticks
	s := h.add(h.ensureTrail(id, tick), tick, uint32(min(moving, math.MaxUint32)))
	s.value = *f
	if len(h.typ.Columns) > 0 { // whose values the bench will use again
		s.value = *mem.As[F](h.typ.At(mem.Of(f)).Standalone().Addr())
	}
}

// ensureTrail returns the trail of an entity which is there at a tick.
func (h *History[F]) ensureTrail(id ids.ID, tick uint64) *trail[F] {
	slot := int(id.Index())
	if slot < len(h.trails) && h.trails[slot].id == id {
		return &h.trails[slot]
	}
	h.trails = mem.Lengthen(h.trails, slot+1)
	t := &h.trails[slot]
	h.end(t.id, tick) // which the game has despawned
	t.id = id
	return t
}

// add returns the sample of a tick, for its value to be set.
func (h *History[F]) add(t *trail[F], tick uint64, span uint32) *sample[F] {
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

func (h *History[F]) grow() {
	old := *h
	h.earlier = make([]sample[F], max(16, 2*len(old.earlier)))
	for n := h.first; n < h.next; n++ {
		*h.numbered(n) = *old.numbered(n)
	}
}

func (h *History[F]) end(id ids.ID, tick uint64) {
	slot := int(id.Index())
	if id.IsZero() || slot >= len(h.trails) || h.trails[slot].id != id {
		return
	}
	t := &h.trails[slot]
	h.endings.Push(ending{id, h.add(t, tick, 0).tick})
	h.past[id] = *t
	*t = trail[F]{}
}

func (h *History[F]) advance(tick uint64) {
	if tick == h.newest {
		return
	}
	h.newest = tick
	for h.endings.Len() > 0 && h.endings.First().tick+h.ticks <= tick {
		if e := h.endings.Pop(); h.past[e.id].tick == e.tick { // or else a later entity with that ID has ended too
			delete(h.past, e.id)
		}
	}
	h.marks.Push(mark{tick, h.next})
	for h.marks.First().tick+h.ticks <= tick {
		h.first = h.marks.Pop().next
	}
}

func (h *History[F]) clear() {
	*h = History[F]{typ: h.typ, ticks: h.ticks, blended: h.blended, target: h.target, first: 1, next: 1}
	h.past = map[ids.ID]trail[F]{}
	h.benches = map[*layout]*bench{}
}
