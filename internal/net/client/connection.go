package client

import (
	"github.com/entities/entities/internal/net/channel"
	"github.com/entities/entities/internal/net/wire"
	"github.com/entities/entities/internal/save/option"
)

// A connection is the part of a client that knows of no world. It writes the acks, and shares their room.
type connection struct {
	health   wire.Health
	receiver channel.Receiver // of the peer's packets
	sender   channel.Sender   // of the acks that have pieces
	acks     uint64           // how many there have been, which is the sender's clock
	mail     mail
	inputs   inputLog
}

// How an ack's room is divided when there is too little.
const (
	gapShare     = 4 // the packets that have come take at most one part in so many
	messageTurn  = 4 // messages get room in at least one ack in so many,
	messageShare = 4 // and then one part in so many
)

func newConnection(options *option.Reading) *connection {
	return &connection{mail: mail{coder: wire.NewMessages(options)}}
}

// dropIncoming forgets all that has come from a peer that never heard of this client. What the client has sent is
// still to be delivered.
func (c *connection) dropIncoming() {
	c.receiver = channel.Receiver{}
	c.mail.dropIncoming()
}

// endVisit notes that the IDs and the moments in what has been sent or has come so far are of another world.
func (c *connection) endVisit() {
	c.inputs.foreign = c.inputs.newest
	c.mail.isParsed = false
}

// takeHeader takes what a packet says of acks, inputs and messages. It returns the earliest tick to which a message may
// belong that is yet to be decoded.
func (c *connection) takeHeader(h *wire.Header) (horizon uint64) {
	if h.Sections.Has(wire.HasAck) {
		c.sender.Take(h.Ack, c.acks)
		c.sender.Forget()
	}
	c.inputs.takeReport(h.Inputs)
	return c.mail.takeHeader(h)
}

// beginAck moves the sender's clock on.
func (c *connection) beginAck() {
	c.acks++
	c.sender.Expire(c.acks)
	c.sender.Forget()
	c.mail.outbox.Expire(&c.sender, c.acks)
}

// appendAck completes an ack, and appends it in at most so many bytes. Messages may have to wait.
func (c *connection) appendAck(b []byte, a wire.Ack, size int, holdsMessages bool) []byte {
	start := len(b)
	limit := start + size - channel.SealSize
	c.mail.addTo(&a)
	if c.inputs.received < c.inputs.newest {
		a.Sections |= wire.HasInputs
	}
	if c.sender.HasOpen() && !holdsMessages { // even without pieces, since the answer to a later ack is how a loss shows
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
