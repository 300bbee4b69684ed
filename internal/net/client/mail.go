package client

import (
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/net/channel"
	"github.com/entities/entities/internal/net/wire"
)

// mail handles the messages of a connection, in both directions. An incoming message is decoded (released) as soon as
// it has nothing more to wait for, and not when the game reads it. The reason is that the client eventually forgets
// which entities the server's IDs stood for.
type mail struct {
	coder     *wire.Messages
	outbox    channel.Outbox
	inbox     channel.Inbox
	owesCount bool // the peer is waiting to hear how many messages have been read

	released int      // how many messages at the front of inbox.Reliable have been decoded
	awaited  []ids.ID // the IDs in the next reliable message whose entities may not have arrived
	isParsed bool     // awaited has been filled in for the next reliable message
}

func (m *mail) dropIncoming() { *m = mail{coder: m.coder, outbox: m.outbox} }

// send queues a message from the game, or raises a fault. It drops an unreliable message for which there is no room.
func (m *mail) send(c *connection, message any, v *visit, isReliable bool) {
	data, _ := m.coder.Encode(m.coder.ValueOf(message), v.stamp, v.mirrors.mentionOf)
	if room, hasRoom := m.outbox.Reserve(len(data), isReliable, c.acks); hasRoom {
		m.outbox.Post(&c.sender, data, room, 0)
	}
}

func (m *mail) addTo(a *wire.Ack) {
	if m.outbox.HasUnread() {
		a.Sections |= wire.HasUnread
	}
	if m.owesCount {
		a.Sections |= wire.HasRead
		a.Read = m.inbox.Read
	}
	m.owesCount = false
}

// takeHeader is the part of connection.takeHeader that is about messages.
func (m *mail) takeHeader(h *wire.Header) (horizon uint64) {
	m.outbox.TakeRead(h.Read)
	m.owesCount = m.owesCount || h.Sections.Has(wire.HasUnread)
	horizon = h.Horizon
	if m.inbox.Arrived() >= h.Posted { // every message has arrived, although the peer does not know that yet
		horizon = h.Tick
	}
	if waiting := m.inbox.Reliable.All()[m.released:]; len(waiting) > 0 {
		return min(horizon, waiting[0].Tick)
	}
	return horizon
}

// hasWaiting reports whether release may have something to do.
func (m *mail) hasWaiting() bool {
	return m.inbox.Reliable.Len() > m.released || m.inbox.Unreliable.Len() > 0
}

// release decodes the messages that have nothing more to wait for. The world must be up to date.
func (m *mail) release(v *visit) {
	for reliable := m.inbox.Reliable.All(); m.released < len(reliable) && m.isReady(&reliable[m.released], v); m.released++ {
		reliable[m.released].Value = m.coder.Decode(reliable[m.released].Data, v.stamp, v.mirrors.mentioned)
		m.isParsed = false
	}
	unreliable := m.inbox.Unreliable.All()
	for i := len(unreliable) - 1; i >= 0 && !unreliable[i].IsDecoded; i-- {
		unreliable[i].Value = m.coder.Decode(unreliable[i].Data, v.stamp, v.mirrors.mentioned)
		unreliable[i].IsDecoded = true
	}
}

// isReady reports whether each entity that the next reliable message names has arrived as of its tick, or has gone.
func (m *mail) isReady(next *channel.Message, v *visit) bool {
	if next.Tick <= v.progress.complete {
		return true
	}
	if !m.isParsed {
		m.isParsed = true
		m.awaited = m.awaited[:0]
		m.coder.Decode(next.Data, v.stamp, func(id ids.ID) ids.ID {
			m.awaited = append(m.awaited, id)
			return id
		})
	}
	for ; len(m.awaited) > 0; m.awaited = m.awaited[:len(m.awaited)-1] {
		if slot := v.mirrors.bySlot.get(m.awaited[len(m.awaited)-1].Index()); slot == nil || slot.tick < next.Tick {
			return false
		}
	}
	return true
}

// pop removes and returns the next decoded message, if there is one. The value is nil for a skipped message.
func (m *mail) pop() (value any, ok bool) {
	switch in := &m.inbox; {
	case m.released > 0:
		m.released--
		return in.Pop(&in.Reliable).Value, true
	case in.Unreliable.Len() > 0 && in.Unreliable.First().IsDecoded:
		return in.Pop(&in.Unreliable).Value, true
	}
	return nil, false
}
