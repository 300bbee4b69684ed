package replica

import (
	"encoding/binary"
	"errors"
	"slices"

	"github.com/entities/entities/internal/channel"
	"github.com/entities/entities/internal/codec"
	"github.com/entities/entities/internal/fault"
)

// maxWishes is how many descriptions one ack asks for.
const maxWishes = 4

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
	if parts&hasWishes != 0 {
		buf = c.appendWishes(buf)
	}
	if parts&hasRead != 0 {
		buf = binary.AppendUvarint(buf, c.post.inbox.Read)
		c.post.isAsked = false
	}
	forGaps := limit - len(buf)
	if parts&(hasInputs|hasPieces) != 0 {
		forGaps = c.ackSize / 4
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
	if len(c.types.wishes) > 0 {
		parts |= hasWishes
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

func (c *Client) appendWishes(b []byte) []byte {
	wishes := c.types.wishes[:min(len(c.types.wishes), maxWishes)]
	b = codec.AppendCount(b, len(wishes))
	for _, checksum := range wishes {
		b = binary.LittleEndian.AppendUint32(b, checksum)
	}
	return b
}

// piecesInAck is the most that goes before the pieces of an ack.
const piecesInAck = 2 * 8

// roomForPieces returns what the inputs have to leave. Messages get a share of every fourth ack.
func (c *Client) roomForPieces(parts sections) int {
	if parts&hasPieces != 0 && c.acks%4 == 0 && c.sender.HasPieces() {
		return piecesInAck + c.ackSize/4
	}
	return piecesInAck
}

// appendPieces ends an ack with a number, by which the peer acks it in turn, and with those that fit.
func (c *Client) appendPieces(b []byte, limit int) []byte {
	b = binary.AppendUvarint(b, c.sender.Begin(c.acks))
	b = binary.AppendUvarint(b, c.sender.Floor())
	return c.sender.AppendPieces(b, limit-len(b))
}

// An ack is one that has been read and checked.
type ack struct {
	sections sections
	wishes   []byte
	read     uint64
	inputs   []byte

	number, floor uint64
	pieces        []byte
	needs         int64 // the memory for those
}

// Ack takes what [Client.AppendAck] wrote. Acks may be lost, repeated or out of order. After an error that wraps
// [ErrDamaged] or [ErrOtherPeer] the peer is as it was, and any other ends the connection.
func (p *Peer) Ack(ack []byte) error {
	if p.server == nil {
		return nil
	}
	return p.attempt("replica.Peer.Ack", func() {
		if p.isWornOut() {
			fault.Check(classed{errors.New("the peer has used up its four billion ticks or packets; join again"), ErrTooLarge})
		}
		var r codec.Reader
		if open(&r, ack, ackFlag); r.Left() > 0 { // or else the client has had nothing yet
			a := p.readAck(&r)
			p.takeAck(&a)
		}
	})
}

func (p *Peer) readAck(r *codec.Reader) (a ack) {
	a.sections = sections(r.Take(1)[0])
	if r.Uint32() != p.id {
		fault.Raise("%w; give each ack to the Peer whose packets its Client has had", ErrOtherPeer)
	}
	if a.sections&hasWishes != 0 {
		a.wishes = r.Take(4 * r.Below(maxWishes+1))
	}
	if a.sections&hasRead != 0 {
		a.read = channel.Counter(r)
	}
	p.ack.Read(r)
	p.sender.Check(&p.ack)
	if a.sections&hasInputs != 0 {
		a.inputs = r.Rest()
		readInputs(r, nil)
	}
	if a.sections&hasPieces != 0 {
		a.number = channel.Counter(r)
		a.floor = channel.Counter(r)
		a.pieces = r.Take(r.Left())
		a.needs = p.post().receiver.Needs(a.pieces)
	}
	if r.Left() > 0 || a.sections&hasPieces != 0 && a.number == 0 {
		r.Damaged("more follows its end, or its number is 0")
	}
	return a
}

func (p *Peer) takeAck(a *ack) {
	p.heard = true
	p.hasLoss = p.sender.Take(&p.ack, p.server.tick) || p.hasLoss
	if taken := p.ack.Taken; len(taken) > 0 && taken[len(taken)-1].Last >= p.sweep {
		p.sweep = 0
	}
	for wish := range slices.Chunk(a.wishes, 4) {
		p.describe(binary.LittleEndian.Uint32(wish))
	}
	if a.inputs != nil {
		if p.inputs == nil {
			p.inputs = new(inputQueue)
		}
		p.inputs.noteTick(p.server.tick)
		var r codec.Reader
		r.Reset(a.inputs)
		readInputs(&r, p.inputs)
	}
	if a.sections&(hasPieces|hasUnread|hasRead) == 0 {
		return
	}
	m := p.post()
	m.outbox.TakeRead(a.read)
	m.isAsked = m.isAsked || a.sections&hasUnread != 0
	if a.sections&hasPieces != 0 {
		beyondRecall(func() { m.takePieces(a.number, a.floor, a.pieces, a.needs) })
	}
}
