package replica

import (
	"errors"
	"iter"

	"github.com/entities/entities/internal/channel"
	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/track"
)

// mail is what a peer needs only if there are messages.
type mail struct {
	postOffice
	letters  []letter
	receiver channel.Receiver // of the acks that have pieces
	owesAck  bool
}

// A letter is a message that waits for the next tick, at which it is known what the peer sees.
type letter struct {
	data       []byte
	value      plan.Value // a copy, if it has IDs
	isReliable bool
}

func (p *Peer) post() *mail {
	if p.mail == nil {
		p.mail = new(mail)
		p.mail.init(p.server.options)
	}
	return p.mail
}

// Send has a copy of a message yielded by [Client.Messages] once, in the order sent. Both ends name its type with
// [snapshot.Types]. It belongs to the next tick that the peer sends, and waits on the client for the entities that it
// names. An ID is sent as zero unless the peer sees that entity then, or has in the last 128 ticks.
//
// The error wraps [ErrBacklog] if there is no room, and [ErrTooLarge] for a message of over 64 KiB.
func (p *Peer) Send(message any) error { return p.sendMessage("replica.Peer.Send", message, true) }

// SendUnreliable is Send for a message that is sent once and waits for nothing. It may be lost, but is never repeated,
// or yielded after a later one of its kind.
func (p *Peer) SendUnreliable(message any) error {
	return p.sendMessage("replica.Peer.SendUnreliable", message, false)
}

func (p *Peer) sendMessage(op string, message any, isReliable bool) error {
	if p.server == nil {
		return nil
	}
	return fault.Attempt(op, func() {
		m, l := p.post(), letter{isReliable: isReliable}
		v, hasIDs := m.copyOf(message), false
		l.data = m.encode(v, func(id ids.ID) ids.ID {
			hasIDs = true
			return id
		})
		if hasIDs {
			fault.Check(v.Unshare(plan.Sent))
			l.value = v
		}
		m.reserve(l.data)
		m.letters = append(m.letters, l)
	})
}

// postLetters is called once in each tick, when the sight is settled.
func (p *Peer) postLetters() {
	m := p.mail
	for _, l := range m.letters {
		reserved := len(l.data)
		if !l.value.Absent() {
			l.data = m.encode(l.value, func(id ids.ID) ids.ID {
				if i := p.ofSeen(id); i >= 0 && l.isReliable {
					p.markDirty(i) // a record of this tick, even an empty one, is what the client waits for
				}
				return p.ifKnown(id)
			})
		}
		m.outbox.Post(&p.sender, l.data, reserved, p.server.tick, l.isReliable)
	}
	clear(m.letters)
	m.letters = track.Fitted(m.letters[:0], len(m.letters))
}

func (m *mail) addTo(h *header) {
	if m.outbox.HasUnread() {
		h.sections |= hasUnread
		h.horizon = m.outbox.Horizon(h.tick)
	}
	if m.isAsked {
		h.sections |= hasRead
		h.read = m.inbox.Read
	}
	if m.owesAck {
		h.sections |= hasAck
		h.ack = &m.receiver.Ack
	}
	m.isAsked, m.owesAck = false, false
}

// maxAssembling bounds the messages of which a peer has only some pieces. A client sends them one after the other.
const maxAssembling = channel.MaxBacklog + channel.MaxBacklog/4

// takePieces takes the pieces of the ack with a number, which have been checked.
func (m *mail) takePieces(number, floor uint64, pieces []byte, needs int64) {
	m.owesAck = true
	if m.receiver.Has(number) {
		return
	}
	if int64(m.inbox.Bytes())+m.receiver.Bytes()+needs > maxAssembling {
		for m.inbox.Unreliable.Len() > 0 {
			m.inbox.Pop(&m.inbox.Unreliable)
		}
	}
	if int64(m.inbox.Bytes())+m.receiver.Bytes()+needs > maxAssembling {
		fault.Check(fault.Classed(ErrTooLarge, errors.New("the client has begun more messages than it may")))
	}
	m.receiver.Take(number, number)
	for _, parcel := range m.receiver.Assemble(nil, floor, pieces) {
		if !channel.IsMessage(parcel) {
			fault.Raise("the data is damaged: a parcel is of no known kind")
		}
		if data := m.take(parcel); data != nil {
			m.decode(data, sameID) // to find any fault now. The bytes are kept, whose size is bounded
		}
	}
}

// Messages yields those that the client has sent, and removes them: the reliable ones, and then the others. What a
// break leaves comes next time. An ID in one is zero unless the peer sees that entity, or has in the last 128 ticks.
// All else in it is as the client pleases, so check it.
func (p *Peer) Messages() iter.Seq[any] {
	return func(yield func(any) bool) {
		for p.mail != nil && p.failure == nil {
			m := p.mail
			queue := &m.inbox.Reliable
			if queue.Len() == 0 {
				queue = &m.inbox.Unreliable
			}
			if queue.Len() == 0 {
				return
			}
			var message any
			data := m.inbox.Pop(queue).Data
			err := fault.Catch(func() { message = m.decode(data, p.ifKnown) })
			p.failure = classify(err, ErrMismatch)
			if message != nil && !yield(message) {
				return
			}
		}
	}
}
