package replica

import (
	"slices"

	"github.com/entities/entities/internal/ids"
)

// A reference is one ID in what the server has sent. Those to one entity are in a list, so that they can be set when
// it comes or goes.
type reference struct {
	id             ids.ID // remote
	previous, next *reference
	owner          *mirror
	blob           *blob // nil for the owner's parent
}

func (c *Client) addReference(m *reference) {
	m.next = c.references[m.id]
	if m.next != nil {
		m.next.previous = m
	}
	c.references[m.id] = m
}

func (c *Client) removeReference(m *reference) {
	if m.next != nil {
		m.next.previous = m.previous
	}
	switch {
	case m.previous != nil:
		m.previous.next = m.next
	case m.next != nil:
		c.references[m.id] = m.next
	default:
		delete(c.references, m.id)
	}
	*m = reference{}
}

func (c *Client) setReferences(owner *mirror, b *blob, named []ids.ID) {
	if slices.EqualFunc(b.references, named, func(m reference, id ids.ID) bool { return m.id == id }) {
		return
	}
	for i := range b.references {
		c.removeReference(&b.references[i])
	}
	if cap(b.references) < len(named) || cap(b.references) > 2*len(named)+1 {
		b.references = make([]reference, len(named))
	}
	b.references = b.references[:len(named)]
	for i, id := range named {
		b.references[i] = reference{id: id, owner: owner, blob: b}
		c.addReference(&b.references[i])
	}
}

func (c *Client) setParent(m *mirror, parent ids.ID) {
	if !m.parent.id.IsZero() {
		c.removeReference(&m.parent)
	}
	m.hasParent = !parent.IsZero()
	if m.hasParent {
		m.parent = reference{id: parent, owner: m}
		c.addReference(&m.parent)
	}
}

// manyReferences is the length above which a list of references, or of children, is put right once in a tick. To do
// that after each packet would be quadratic.
const manyReferences = 256

// updateReferrers follows the coming or going of an entity.
func (c *Client) updateReferrers(remote ids.ID) {
	for m := c.references[remote]; m != nil; m = m.next {
		switch {
		case m.blob == nil:
			c.schedule(m.owner, move)
		case len(m.blob.references) <= manyReferences:
			m.blob.isStale = true
			c.schedule(m.owner, rewriteStale)
		default:
			m.blob.isStale = true
			c.postpone(m.owner, 0)
		}
	}
}
