package replica

import (
	"cmp"
	"slices"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/net/form"
)

// rankAmong returns where a mirror is, or belongs, among its siblings.
func rankAmong(siblings []*mirror, m *mirror) int {
	i, _ := slices.BinarySearchFunc(siblings, m, func(a, b *mirror) int {
		return cmp.Or(cmp.Compare(a.head.Rank, b.head.Rank), cmp.Compare(a.slot, b.slot))
	})
	return i
}

// setHead replaces that of a mirror, and with it the mirror's place among the children.
func (c *Client) setHead(m *mirror, head form.Head) {
	c.held += head.Size - m.head.Size
	if m.head.Parent == head.Parent && m.head.Rank == head.Rank {
		m.head = head
		return
	}
	if siblings := c.children[m.head.Parent]; len(siblings) > 1 {
		i := rankAmong(siblings, m)
		c.children[m.head.Parent] = slices.Delete(siblings, i, i+1)
	} else {
		delete(c.children, m.head.Parent)
	}
	if m.head, m.moved = head, true; !head.Parent.IsZero() {
		siblings := c.children[head.Parent]
		c.children[head.Parent] = slices.Insert(siblings, rankAmong(siblings, m), m)
	}
}

// place gives a live entity the parent that it has on the server, if that is here, and its place among the children.
func (c *Client) place(m *mirror) {
	var parent ids.ID
	if !m.head.Parent.IsZero() {
		parent = c.localOf(m.head.Parent)
	}
	if c.w.Parent(m.local) == parent && !m.moved {
		return
	}
	if c.w.SetParent(m.local, parent) != nil {
		_ = c.w.SetParent(m.local, ids.ID{}) // which cannot fail
		if m.ownExtras(); !m.unplaced {
			m.unplaced, c.unplaced = true, append(c.unplaced, m)
		}
		return
	}
	if m.moved = false; !parent.IsZero() {
		c.w.MoveBefore(m.local, c.nextSibling(m, parent))
	}
}

// nextSibling returns the entity that a mirror's goes before, or zero.
func (c *Client) nextSibling(m *mirror, parent ids.ID) ids.ID {
	siblings := c.children[m.head.Parent]
	for _, next := range siblings[rankAmong(siblings, m)+1:] {
		if !next.moved && c.w.Parent(next.local) == parent && c.w.Alive(next.local) {
			return next.local
		}
	}
	return ids.ID{}
}

// gatherChildren places those that have come before their parent. It goes backwards, so that each finds its next sibling at once.
func (c *Client) gatherChildren(parent *mirror) {
	for _, child := range slices.Backward(c.children[parent.remote()]) {
		if c.w.Alive(child.local) {
			c.place(child)
		}
	}
}

// releaseChildren keeps those that the peer still sees from dying with an entity that it does not.
func (c *Client) releaseChildren(local ids.ID) {
	c.inbox.children = c.w.AppendChildren(c.inbox.children[:0], local, ids.MaxSlots)
	for _, child := range c.inbox.children {
		if c.byLocal[child] != nil {
			_ = c.w.SetParent(child, ids.ID{}) // which cannot fail
		}
	}
}

// retryUnplaced follows changes to the tree.
func (c *Client) retryUnplaced() {
	waiting := c.unplaced
	c.unplaced = nil
	for _, m := range waiting {
		if m.unplaced = false; c.w.Alive(m.local) {
			c.place(m)
		}
	}
}
