package client

import (
	"github.com/entities/entities/internal/net/channel"
	"github.com/entities/entities/internal/net/wire"
	"github.com/entities/entities/internal/save/option"
)

// A connection is the part of a client that does not depend on any world. It writes the acks, and divides their room
// between the list of received packets, the inputs and the messages.
type connection struct {
	health   wire.Health
	receiver channel.Receiver // receives the peer's packets
	sender   channel.Sender   // sends the acks that carry pieces
	acks     uint64           // how many acks have been written; this serves as the sender's clock
	mail     mail
	inputs   inputLog
}

// How an ack's room is divided when there is too little.
const (
	gapShare     = 4 // the list of received packets takes at most 1/4 of the ack
	messageTurn  = 4 // messages get room in at least every 4th ack,
	messageShare = 4 // and then get 1/4 of that ack
)

func newConnection(options *option.Reading) *connection {
	return &connection{mail: mail{coder: wire.NewMessages(options)}}
}

// dropIncoming forgets everything that has arrived from a peer that never received an ack from this client. The
// client's outgoing messages and inputs are kept, and will be delivered to the next peer.
func (c *connection) dropIncoming() {
	c.receiver = channel.Receiver{}
	c.mail.dropIncoming()
}

// endVisit notes that the IDs and the moments in all inputs and messages so far belong to a previous world.
func (c *connection) endVisit() {
	c.inputs.foreign = c.inputs.newest
	c.mail.isParsed = false
}

// takeHeader processes what a packet says about acks, inputs and messages. It returns the earliest tick that a message
// which is not yet decoded can belong to.
func (c *connection) takeHeader(h *wire.Header) (horizon uint64) {
	if h.Sections.Has(wire.HasAck) {
		c.sender.Take(h.Ack, c.acks)
		c.sender.Forget()
	}
	c.inputs.takeReport(h.Inputs)
	return c.mail.takeHeader(h)
}

// beginAck advances the sender's clock, and expires the packets and the messages that have waited too long.
func (c *connection) beginAck() {
	c.acks++
	c.sender.Expire(c.acks)
	c.sender.Forget()
	c.mail.outbox.Expire(&c.sender, c.acks)
}

// appendAck fills in the rest of a, and appends it in at most size bytes. If holdsMessages is set, the ack carries no
// pieces, so outgoing messages wait.
func (c *connection) appendAck(b []byte, a wire.Ack, size int, holdsMessages bool) []byte {
	start := len(b)
	limit := start + size - channel.SealSize
	c.mail.addTo(&a)
	if c.inputs.received < c.inputs.newest {
		a.Sections |= wire.HasInputs
	}
	// The section is sent even if no piece is waiting, because a loss shows only when the peer answers a later numbered
	// ack.
	if c.sender.HasOpen() && !holdsMessages {
		a.Sections |= wire.HasPieces
	}

	b = a.AppendHead(b)
	forGaps := limit - len(b)
	if a.Sections.Has(wire.HasInputs | wire.HasPieces) {
		forGaps = size / gapShare
	}
	b = c.receiver.Append(b, forGaps)
	if a.Sections.Has(wire.HasInputs) {
		most := limit - len(b) - wire.AckPiecesRoom
		room := most
		if c.acks%messageTurn == 0 && c.sender.HasPieces() {
			room -= size / messageShare
		}
		b = c.inputs.append(b, room, most)
	}
	if a.Sections.Has(wire.HasPieces) {
		b = wire.AppendPieces(b, &c.sender, c.acks, limit)
	}
	return channel.Seal(b, start)
}
