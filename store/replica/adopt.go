package replica

import (
	"math"

	"github.com/entities/entities/internal/track"
)

// adopt makes a record that has been read its mirror's.
func (c *Client) adopt(a *parsedRecord, packet, tick uint64) {
	m := a.mirror
	if m == nil {
		m = c.mirrorFor(a.slot)
	}
	if packet <= m.packet {
		return
	}
	m.packet = packet
	switch a.recordKind {
	case wholeRecord:
		c.adoptIdentity(m, &c.parser.identities[a.identity], tick)
	case hiddenRecord, diedRecord:
		c.vacate(m, a.recordKind == diedRecord, tick)
	}
	stillUntil := max(m.tick, c.complete, c.parser.header.settled, a.restUntil)
	m.span = uint8(min(tick-min(stillUntil, tick), math.MaxUint8))
	m.tick = max(m.tick, tick)
	if !m.isShown() {
		return
	}
	var todo chore
	words := m.words()
	for _, w := range c.parser.words[a.firstWord:a.endWord] {
		if words[w.index] != w.bits {
			words[w.index] = w.bits
			todo = rewrite
		}
	}
	for i := a.firstBlob; i < a.endBlob; i++ {
		todo |= c.adoptBlob(m, &c.parser.blobs[i])
	}
	if a.view != 0 || a.recordKind == wholeRecord {
		todo |= c.adoptView(m, &c.parser.views[a.view])
	}
	c.schedule(m, todo)
}

func (c *Client) mirrorFor(slot uint32) *mirror {
	m := c.mirrors.get(slot)
	if m == nil {
		m = c.mirrors.add(slot)
		c.held += mirrorBytes
	}
	return m
}

func (m *mirror) is(w *identity) bool { return m.generation == w.generation && m.birth == w.birth }

func (c *Client) adoptIdentity(m *mirror, w *identity, tick uint64) {
	if m.generation != 0 && (!m.is(w) || w.layout == nil || w.layout.table == nil) {
		c.vacate(m, !m.is(w), tick)
	}
	if m.layout != w.layout || m.generation == 0 {
		c.dropValues(m)
		m.layout = w.layout
		m.shapedAt = m.packet
		c.held += m.layout.bytes()
		if m.isShown() {
			m.row = m.layout.words.Take()
			m.layout.strings.Take()
			m.blobs = make([]blob, len(m.layout.blobs))
			c.schedule(m, rewrite)
		}
	}
	m.generation = w.generation
	m.birth = w.birth
	c.held += int64(len(w.label) - len(m.label))
	m.label = w.label
	if w.isOwned != c.owned[m] {
		c.schedule(m, rewrite)
	}
	delete(c.owned, m)
	if w.isOwned {
		c.owned[m] = true
	}
	if w.isOff != m.isOff {
		m.isOff = w.isOff
		c.schedule(m, toggle)
	}
	if w.ticket.n != 0 {
		c.meetExpected(m, w.ticket)
	}
}

func (c *Client) adoptBlob(m *mirror, news *newBlob) chore {
	b := &m.blobs[news.leaf.index]
	b.data = track.Fitted(append(b.data[:0], news.data...), len(news.data))
	b.isStale = true
	if news.leaf.isText {
		m.strings()[news.leaf.textIndex] = string(b.data)
	}
	c.held += news.cost - b.cost
	b.cost = news.cost
	if !news.leaf.isPersonal {
		return rewrite
	}
	c.setReferences(m, b, c.parser.references[news.firstReference:news.endReference])
	return rewriteStale // unless the revision of its view says that there is more to it
}

func (c *Client) adoptView(m *mirror, news *newView) (todo chore) {
	if news.packet != m.viewRevision {
		m.viewRevision = news.packet
		todo = rewrite
	}
	if news.parent != m.parent.id || news.rank != m.rank {
		c.setParent(m, news.parent)
		m.rank = news.rank
		todo |= move
	}
	return todo
}
