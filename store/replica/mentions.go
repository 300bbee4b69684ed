package replica

import (
	"slices"

	"github.com/entities/entities/internal/ids"
)

// A mention is one reference in what the server has sent. Those to one entity are in a list, so that they can be set when
// it comes or goes.
type mention struct {
	id             ids.ID // remote
	previous, next *mention
	owner          *mirror
	blob           *blob // nil for the owner's parent
}

func (c *Client) addMention(m *mention) {
	m.next = c.mentions[m.id]
	if m.next != nil {
		m.next.previous = m
	}
	c.mentions[m.id] = m
}

func (c *Client) removeMention(m *mention) {
	if m.next != nil {
		m.next.previous = m.previous
	}
	switch {
	case m.previous != nil:
		m.previous.next = m.next
	case m.next != nil:
		c.mentions[m.id] = m.next
	default:
		delete(c.mentions, m.id)
	}
	*m = mention{}
}

func (c *Client) setMentions(owner *mirror, b *blob, named []ids.ID) {
	if slices.EqualFunc(b.mentions, named, func(m mention, id ids.ID) bool { return m.id == id }) {
		return
	}
	for i := range b.mentions {
		c.removeMention(&b.mentions[i])
	}
	if cap(b.mentions) < len(named) || cap(b.mentions) > 2*len(named)+1 {
		b.mentions = make([]mention, len(named))
	}
	b.mentions = b.mentions[:len(named)]
	for i, id := range named {
		b.mentions[i] = mention{id: id, owner: owner, blob: b}
		c.addMention(&b.mentions[i])
	}
}

func (c *Client) setParent(m *mirror, parent ids.ID) {
	if !m.parent.id.IsZero() {
		c.removeMention(&m.parent)
	}
	m.hasParent = !parent.IsZero()
	if m.hasParent {
		m.parent = mention{id: parent, owner: m}
		c.addMention(&m.parent)
	}
}

// manyMentions is the length above which a list of references, or of children, is put right once in a tick. To do that
// after each packet would be quadratic.
const manyMentions = 256

// updateReferrers follows the coming or going of an entity.
func (c *Client) updateReferrers(remote ids.ID) {
	for m := c.mentions[remote]; m != nil; m = m.next {
		switch {
		case m.blob == nil:
			c.schedule(m.owner, move)
		case len(m.blob.mentions) <= manyMentions:
			m.blob.isStale = true
			c.schedule(m.owner, rewriteStale)
		default:
			m.blob.isStale = true
			c.postpone(m.owner, 0)
		}
	}
}
