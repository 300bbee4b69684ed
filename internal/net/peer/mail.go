package peer

import (
	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/net/channel"
	"github.com/entities/entities/internal/net/wire"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/track"
)

// mail is the messages of a connection, in both directions.
type mail struct {
	coder  *wire.Messages
	sender *channel.Sender

	letters []letter
	outbox  channel.Outbox

	receiver channel.Receiver // of the acks that have pieces
	inbox    channel.Inbox
	// The next packet is to say which of those have come, and how many messages have been read.
	owesAck, owesCount bool
}

// A letter is a message that waits for the next tick, at which it is known what the peer sees.
type letter struct {
	data       []byte
	value      plan.Value // a copy, if it has IDs
	isReliable bool
}

// add takes a message from the game, or raises a fault.
func (m *mail) add(message any, isReliable bool) {
	v, hasIDs := m.coder.ValueOf(message), false
	l := letter{isReliable: isReliable}
	l.data = m.coder.Encode(v, func(id ids.ID) ids.ID {
		hasIDs = true
		return id
	})
	if hasIDs {
		fault.Check(v.Unshare(plan.Sent))
		l.value = v
	}
	m.outbox.Reserve(len(l.data))
	m.letters = append(m.letters, l)
}

// post is called once in each tick, when the sight is settled.
func (m *mail) post(mention func(id ids.ID, isReliable bool) ids.ID, tick uint64) {
	for _, l := range m.letters {
		reserved := len(l.data)
		if !l.value.Absent() {
			l.data = m.coder.Encode(l.value, func(id ids.ID) ids.ID { return mention(id, l.isReliable) })
		}
		m.outbox.Post(m.sender, l.data, reserved, tick, l.isReliable)
	}
	clear(m.letters)
	m.letters = track.Fitted(m.letters[:0], len(m.letters))
}

func (m *mail) addTo(h *wire.Header) {
	if m.outbox.HasUnread() {
		h.Sections |= wire.HasUnread
		h.Horizon = m.outbox.Horizon(h.Tick)
		h.Posted = m.outbox.Posted()
	}
	if m.owesCount {
		h.Sections |= wire.HasRead
		h.Read = m.inbox.Read
	}
	if m.owesAck {
		h.Sections |= wire.HasAck
		h.Ack = &m.receiver.Ack
	}
	m.owesAck, m.owesCount = false, false
}

// maxAssembling bounds the messages of which a peer has only some pieces. A client sends them one after the other.
const maxAssembling = channel.MaxBacklog + channel.MaxBacklog/4

// takeAck takes what an ack says of messages. Its pieces have been checked, and need so much memory.
func (m *mail) takeAck(a *wire.Ack, needed int64) {
	m.outbox.TakeRead(a.Read)
	m.owesCount = m.owesCount || a.Sections.Has(wire.HasUnread)
	m.owesAck = m.owesAck || a.Sections.Has(wire.HasPieces)
	if !a.Sections.Has(wire.HasPieces) || m.receiver.Has(a.Number) {
		return
	}
	for int64(m.inbox.Bytes())+m.receiver.Bytes()+needed > maxAssembling {
		if m.inbox.Unreliable.Len() == 0 {
			fault.RaiseAs(fault.ErrTooLarge, "the client has begun more messages than it may")
		}
		m.inbox.Pop(&m.inbox.Unreliable)
	}
	m.receiver.Take(a.Number, a.Number)
	for _, parcel := range m.receiver.Assemble(nil, a.Floor, a.Pieces) {
		if !channel.IsMessage(parcel) {
			fault.Raise("the data is damaged: a parcel is of no known kind")
		}
		if data := m.inbox.Add(parcel); data != nil {
			// This finds any fault now. It is the bytes that are kept, since their size is bounded.
			m.coder.Decode(data, func(id ids.ID) ids.ID { return id })
		}
	}
}

func (m *mail) hasMessage() bool { return m.inbox.Reliable.Len()+m.inbox.Unreliable.Len() > 0 }

// pop returns the next message, with its IDs translated. The reliable ones come first.
func (m *mail) pop(translate func(ids.ID) ids.ID) any {
	queue := &m.inbox.Reliable
	if queue.Len() == 0 {
		queue = &m.inbox.Unreliable
	}
	return m.coder.Decode(m.inbox.Pop(queue).Data, translate)
}
