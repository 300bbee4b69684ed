package replica

import (
	"encoding/binary"
	"errors"
	"slices"

	"github.com/entities/entities/internal/channel"
	"github.com/entities/entities/internal/codec"
	"github.com/entities/entities/internal/fault"
)

// An ack is one that has been read and checked.
type ack struct {
	sections sections
	requests []byte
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
			fault.Check(fault.Classed(ErrTooLarge, errors.New("the peer has used up its four billion ticks or packets; join again")))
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
	if a.sections&hasRequests != 0 {
		a.requests = r.Take(checksumSize * r.Below(maxRequests+1))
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
	for checksum := range slices.Chunk(a.requests, checksumSize) {
		p.sendDescriptions(binary.LittleEndian.Uint32(checksum))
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
		fatalOnFault(func() { m.takePieces(a.number, a.floor, a.pieces, a.needs) })
	}
}
