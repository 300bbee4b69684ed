package replica

import (
	"encoding/binary"

	"github.com/entities/entities/internal/channel"
	"github.com/entities/entities/internal/codec"
)

// maxRequests is how many descriptions one ack asks for.
const maxRequests = 4

// maxAckSize is more than an ack ever has, and small enough to add to without overflow.
const maxAckSize = 1 << 30

// SetAckSize sets the most that AppendAck appends. That is 200 at first, and never less. A larger size gets messages to
// the server sooner, and on a bad line large inputs too.
func (c *Client) SetAckSize(n int) { c.ackSize = min(max(n, channel.MinPacket), maxAckSize) }

// AppendAck appends an ack for [Peer.Ack]: what has arrived so far, and the client's inputs and messages. Send one in
// each tick, even if nothing has come. It appends at most 200 bytes, or as SetAckSize says.
func (c *Client) AppendAck(buf []byte) []byte {
	start := len(buf)
	buf = append(buf, version<<4|ackFlag)
	if !c.hasPeer {
		return channel.Seal(buf, start)
	}
	c.acks++
	c.sender.Expire(c.acks)
	c.sender.Forget()
	parts, limit := c.ackSections(), start+c.ackSize-channel.SealSize
	buf = append(buf, byte(parts))
	buf = binary.LittleEndian.AppendUint32(buf, c.peer)
	if parts&hasRequests != 0 {
		buf = c.appendRequests(buf)
	}
	if parts&hasRead != 0 {
		buf = binary.AppendUvarint(buf, c.post.inbox.Read)
		c.post.isAsked = false
	}
	forGaps := limit - len(buf)
	if parts&(hasInputs|hasPieces) != 0 {
		forGaps = c.ackSize / gapShare
	}
	buf = c.receiver.Append(buf, forGaps)
	if parts&hasInputs != 0 {
		buf = c.inputs.append(buf, limit-len(buf)-c.roomForPieces(parts), limit-len(buf)-piecesInAck)
	}
	if parts&hasPieces != 0 {
		buf = c.appendPieces(buf, limit)
	}
	return channel.Seal(buf, start)
}

func (c *Client) ackSections() (parts sections) {
	if len(c.types.requests) > 0 {
		parts |= hasRequests
	}
	if c.inputs.received < c.inputs.newest {
		parts |= hasInputs
	}
	if c.sender.HasOpen() { // even without pieces, since the answer to a later ack is how a loss shows
		parts |= hasPieces
	}
	if c.post.outbox.HasUnread() {
		parts |= hasUnread
	}
	if c.post.isAsked {
		parts |= hasRead
	}
	return parts
}

func (c *Client) appendRequests(b []byte) []byte {
	requests := c.types.requests[:min(len(c.types.requests), maxRequests)]
	b = codec.AppendCount(b, len(requests))
	for _, checksum := range requests {
		b = binary.LittleEndian.AppendUint32(b, checksum)
	}
	return b
}

// piecesInAck is the most that goes before the pieces of an ack.
const piecesInAck = 2 * 8

// How an ack's room is divided when there is too little.
const (
	gapShare     = 4 // the packets that have come take at most one part in so many
	messageTurn  = 4 // messages get room in at least one ack in so many,
	messageShare = 4 // and then one part in so many
)

// roomForPieces returns how many bytes the inputs have to leave for messages.
func (c *Client) roomForPieces(parts sections) int {
	if parts&hasPieces != 0 && c.acks%messageTurn == 0 && c.sender.HasPieces() {
		return piecesInAck + c.ackSize/messageShare
	}
	return piecesInAck
}

// appendPieces ends an ack with a number, by which the peer acks it in turn, and with those that fit.
func (c *Client) appendPieces(b []byte, limit int) []byte {
	b = binary.AppendUvarint(b, c.sender.Begin(c.acks))
	b = binary.AppendUvarint(b, c.sender.Floor())
	return c.sender.AppendPieces(b, limit-len(b))
}
