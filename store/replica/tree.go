package replica

import (
	"cmp"
	"math"
	"slices"

	"github.com/entities/entities/internal/ids"
)

// place gives a live entity the parent that it has on the server, if that is here. If its rank is new, or its parent
// is, it also gets its place among the children.
func (c *Client) place(m *mirror, hasMoved bool) {
	parent := c.localOf(m.parent.id)
	if c.w.Parent(m.local) == parent && (!hasMoved || parent.IsZero()) {
		return
	}
	if c.w.SetParent(m.local, parent) != nil {
		_ = c.w.SetParent(m.local, ids.ID{}) // which cannot fail
		if m.todo&inUnplaced == 0 {
			m.todo |= inUnplaced
			c.unplaced = append(c.unplaced, m)
		}
		return
	}
	if parent.IsZero() {
		return
	}
	above := c.mirrors.get(m.parent.id.Index())
	switch {
	case m.rank > above.topRank:
		c.w.MoveBefore(m.local, ids.ID{})
	case m.rank < above.bottomRank:
		_ = c.w.MoveChild(m.local, 0) // which cannot fail
	case above.todo&reorder == 0:
		above.todo |= reorder
		c.unsorted = append(c.unsorted, above)
	}
	above.noteRank(m.rank)
}

func (m *mirror) forgetRanks() { m.bottomRank, m.topRank = math.MaxInt64, math.MinInt64 }

// noteRank is given the rank of a child.
func (m *mirror) noteRank(rank int64) {
	m.bottomRank = min(m.bottomRank, rank)
	m.topRank = max(m.topRank, rank)
}

// retryUnplaced follows changes to the tree.
func (c *Client) retryUnplaced() {
	waiting := c.unplaced
	c.unplaced = nil
	for _, m := range waiting {
		m.todo &^= inUnplaced
		if c.w.Alive(m.local) {
			c.place(m, false)
		}
	}
}

// sortChildren puts the children that have come out of turn in the order of their ranks.
func (c *Client) sortChildren(atTickBoundary bool) {
	for _, m := range c.unsorted {
		m.todo &^= reorder
		if !c.w.Alive(m.local) {
			continue
		}
		c.children = c.w.AppendChildren(c.children[:0], m.local, manyReferences)
		if len(c.children) == manyReferences && !atTickBoundary {
			c.postpone(m, reorder)
		} else {
			c.sortChildrenOf(m)
		}
	}
	clear(c.unsorted)
	c.unsorted = c.unsorted[:0]
}

// sortChildrenOf leaves those that the game has put there in their places.
func (c *Client) sortChildrenOf(parent *mirror) {
	c.children = c.w.AppendChildren(c.children[:0], parent.local, ids.MaxSlots)
	var places []int
	var ranked []*mirror
	for at, child := range c.children {
		if m := c.byLocal[child]; m != nil && m.parent.id == parent.remote() {
			places = append(places, at)
			ranked = append(ranked, m)
		}
	}
	slices.SortFunc(ranked, func(a, b *mirror) int { return cmp.Or(cmp.Compare(a.rank, b.rank), bySlot(a, b)) })
	parent.forgetRanks()
	for i, m := range ranked {
		c.children[places[i]] = m.local
		parent.noteRank(m.rank)
	}
	for _, child := range c.children {
		c.w.MoveBefore(child, ids.ID{})
	}
}

// releaseChildren keeps those that the peer still sees from dying with an entity that it does not.
func (c *Client) releaseChildren(local ids.ID) {
	c.children = c.w.AppendChildren(c.children[:0], local, ids.MaxSlots)
	for _, child := range c.children {
		if c.byLocal[child] != nil {
			_ = c.w.SetParent(child, ids.ID{}) // which cannot fail
		}
	}
}
