package peer

import (
	"math"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/net/channel"
	"github.com/entities/entities/internal/net/wire"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/track"
	"github.com/entities/entities/internal/world"
)

// mail handles the messages of a connection, in both directions.
type mail struct {
	coder *wire.Messages

	letters []letter
	outbox  channel.Outbox

	receiver channel.Receiver // receives the client's acks that carry pieces
	inbox    channel.Inbox
	// owesAck is set if the next packet must say which of the acks with pieces have arrived. owesCount is set if it
	// must say how many reliable messages have been read.
	owesAck, owesCount bool
	// hasVerdict is set once the client has found that the enums in its inputs agree with the server's.
	hasVerdict bool
}

// A letter is an outgoing message that waits for the next tick. Its IDs can be translated only then, when it is known
// which entities the peer sees.
type letter struct {
	data  []byte
	room  channel.Reservation
	value plan.Value // a copy of the message, if it has IDs
	era   world.Era  // the era in which the game supplied the IDs
}

// add queues a message from the game, or raises a fault. It drops an unreliable message for which there is no room.
func (m *mail) add(message any, isReliable bool, v *visit) {
	value := m.coder.ValueOf(message)
	longest := func(id ids.ID) ids.ID { return ids.New(id.Index(), v.world.NextAlias(id)) }
	data, hasIDs := m.coder.Encode(value, math.MaxUint32, longest)
	m.coder.RefusePrivate(value.Type)
	l := letter{data: data, era: v.world.Source().Era()}
	if hasIDs {
		fault.Check(value.Unshare(plan.Sent))
		l.value = value
	}
	var hasRoom bool
	if l.room, hasRoom = m.outbox.Reserve(len(data), isReliable, v.now()); hasRoom {
		m.letters = append(m.letters, l)
	}
}

// post moves the letters to the outbox. It is called once in each tick, after the links have caught up with the sight.
func (m *mail) post(v *visit) {
	for _, l := range m.letters {
		if !l.value.Absent() {
			l.data, _ = m.coder.Encode(l.value, v.stamp, func(id ids.ID) ids.ID { return v.mention(id, l.era, l.room.IsReliable) })
		}
		m.outbox.Post(v.sender, l.data, l.room, v.world.Tick())
	}
	m.outbox.Expire(v.sender, v.now())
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

// maxAssembling bounds the memory of the inbox plus the messages of which only some pieces have arrived. A client sends
// its messages one after another, so few are incomplete at a time.
const maxAssembling = channel.MaxBacklog + channel.MaxBacklog/4

// takeAck processes the parts of an ack that concern messages. The ack's pieces must have passed
// channel.Receiver.Needs, and needed is the result of that call.
func (m *mail) takeAck(a *wire.Ack, needed int64, stamp wire.Stamp) {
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
		switch {
		case parcel[0] == wire.VerdictParcel:
			wire.CheckVerdict(parcel)
			m.hasVerdict = true
		case !channel.IsMessage(parcel):
			fault.Raise("the data is damaged: a parcel is of no known kind")
		default:
			// Decode the message now, only to find any fault. The inbox keeps the bytes and not the decoded value,
			// because the size of the bytes is bounded.
			if data := m.inbox.Add(parcel); data != nil {
				m.coder.Decode(data, stamp, func(id ids.ID) ids.ID { return id })
			}
		}
	}
}

func (m *mail) hasMessage() bool { return m.inbox.Reliable.Len()+m.inbox.Unreliable.Len() > 0 }

// pop removes and returns the next message, with its IDs translated. Reliable messages come first.
func (m *mail) pop(v *visit) any {
	queue := &m.inbox.Reliable
	if queue.Len() == 0 {
		queue = &m.inbox.Unreliable
	}
	return m.coder.Decode(m.inbox.Pop(queue).Data, v.stamp, v.mentions.meant)
}
