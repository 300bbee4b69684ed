package client

import (
	"cmp"
	"math"
	"slices"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/world"
)

// A placer sets the parents of entities, and keeps children in the order of their ranks. Children that the client's
// game has added itself keep their positions.
type placer struct {
	world    *world.World
	mirrors  *mirrors
	unsorted []*mirror // parents whose children need sorting
	unplaced []*mirror // entities whose new parent is still their descendant; they wait for more records

	// Working memory.
	children []ids.ID
	places   []int
	ranked   []*mirror
}

// place gives a live entity the parent that it has on the server, or no parent if the client lacks that entity. If the
// parent is new or hasMoved is set, place also puts the entity in order among its siblings.
func (p *placer) place(m *mirror, hasMoved bool) {
	parent := p.mirrors.localOf(m.rest.parent.id)
	if p.world.Parent(m.local) == parent && (!hasMoved || parent.IsZero()) {
		return
	}
	if p.world.SetParent(m.local, parent) != nil {
		_ = p.world.SetParent(m.local, ids.ID{}) // removing the parent cannot fail
		if m.pending&inUnplaced == 0 {
			m.pending |= inUnplaced
			p.unplaced = append(p.unplaced, m)
		}
		return
	}
	if parent.IsZero() {
		return
	}
	above := p.mirrors.bySlot.get(m.rest.parent.id.Index())
	switch {
	case m.rest.rank > above.rest.topRank:
		p.world.MoveBefore(m.local, ids.ID{})
	case m.rest.rank < above.rest.bottomRank:
		_ = p.world.MoveChild(m.local, 0) // cannot fail
	case above.pending&reorder == 0:
		above.pending |= reorder
		p.sortLater(above)
	}
	noteRank(above, m)
}

func forgetRanks(parent *mirror) {
	parent.rest.bottomRank, parent.rest.topRank = math.MaxInt64, math.MinInt64
}

func noteRank(parent, child *mirror) {
	parent.rest.bottomRank = min(parent.rest.bottomRank, child.rest.rank)
	parent.rest.topRank = max(parent.rest.topRank, child.rest.rank)
}

// sortLater schedules the children of parent to be sorted by finish.
func (p *placer) sortLater(parent *mirror) { p.unsorted = append(p.unsorted, parent) }

// finish is called after a packet's entities have been placed. It retries the unplaced entities, and sorts children.
// Sorting manyReferences children or more is postponed to a tick boundary.
func (p *placer) finish(atTickBoundary bool, postpone func(*mirror, task)) {
	waiting := p.unplaced
	p.unplaced = nil
	for _, m := range waiting {
		m.pending &^= inUnplaced
		if p.world.Alive(m.local) {
			p.place(m, false)
		}
	}
	for _, m := range p.unsorted {
		m.pending &^= reorder
		if !p.world.Alive(m.local) {
			continue
		}
		p.children = p.world.AppendChildren(p.children[:0], m.local, manyReferences)
		if len(p.children) == manyReferences && !atTickBoundary {
			postpone(m, reorder)
		} else {
			p.sortChildren(m)
		}
	}
	clear(p.unsorted)
	p.unsorted = p.unsorted[:0]
}

func (p *placer) sortChildren(parent *mirror) {
	p.children = p.world.AppendChildren(p.children[:0], parent.local, ids.MaxSlots)
	p.places, p.ranked = p.places[:0], p.ranked[:0]
	for at, child := range p.children {
		if m := p.mirrors.byLocal[child]; m != nil && m.rest.parent.id == parent.remote() {
			p.places = append(p.places, at)
			p.ranked = append(p.ranked, m)
		}
	}
	slices.SortFunc(p.ranked, func(a, b *mirror) int { return cmp.Or(cmp.Compare(a.rest.rank, b.rest.rank), bySlot(a, b)) })
	forgetRanks(parent)
	for i, m := range p.ranked {
		p.children[p.places[i]] = m.local
		noteRank(parent, m)
	}
	for _, child := range p.children {
		p.world.MoveBefore(child, ids.ID{})
	}
}
