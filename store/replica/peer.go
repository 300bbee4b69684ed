package replica

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"

	"github.com/entities/entities/internal/channel"
	"github.com/entities/entities/internal/codec"
	"github.com/entities/entities/internal/fault"
)

// A Peer is the server's side of one client: what that may see, and what it is known to have.
// It is for one goroutine at a time. Its time and memory follow what it sees and what changes there.
type Peer struct {
	server *Server // nil once it has left
	id     uint32
	health

	sight
	links
	waiting
	sender channel.Sender

	// A link keeps ticks as their distance from the epoch, in half the memory.
	epoch    uint64
	synced   uint64 // the tick as of which the links are
	cleanAt  uint32 // a client has each entity as of this tick, unless its link is unacked
	settled  uint32 // the same for all entities
	oldest   uint64 // the first packet whose fate the links have not been told
	hasLoss  bool   // they have to be told
	sentTick uint64 // of the last packet
	sweep    uint64 // see header; 0 once it is acked
	heard    bool   // an ack has come
	sent     uint64 // bytes

	catalog   *catalog        // as it was at the first packet
	described map[uint32]bool // the checksums that the client has asked for
	ack       channel.Ack     // working memory
}

// Stats tells of a connection.
type Stats struct {
	RoundTrip float64 // in ticks, from Next to Ack; smoothed
	Loss      float64 // the share of the recent packets that the client has missed
	Waiting   int     // the entities with news that has not been sent, as of the last Next
	Sent      uint64  // bytes so far
}

// Stats returns those of the peer's connection.
func (p *Peer) Stats() Stats {
	waiting := p.due
	for i, x := range p.extras {
		if p.all[i].state&due == 0 && x.isSending() {
			waiting++
		}
	}
	return Stats{RoundTrip: p.sender.RoundTrip, Loss: p.sender.Loss, Waiting: waiting, Sent: p.sent}
}

// Leave gives the peer's memory back. From then on Next has nothing to send, and Ack ignores what it is given.
func (p *Peer) Leave() { *p = Peer{} }

// Ack takes what [Client.AppendAck] wrote. Acks may be lost, repeated or out of order. After an error that wraps
// [ErrDamaged] or [ErrOtherPeer] the peer is as it was, and any other ends the connection.
func (p *Peer) Ack(ack []byte) error {
	if p.server == nil {
		return nil
	}
	return p.attempt("replica.Peer.Ack", func() { p.readAck(ack) })
}

func (p *Peer) readAck(ack []byte) {
	if p.isWornOut() {
		fault.Check(classed{errors.New("the peer has used up its four billion ticks or packets; join again"), ErrTooLarge})
	}
	var r codec.Reader
	open(&r, ack, ackFlag)
	if r.Left() == 0 { // the client has had nothing yet
		return
	}
	parts := sections(r.Take(1)[0])
	if r.Uint32() != p.id {
		fault.Raise("%w; give each ack to the Peer whose packets its Client has had", ErrOtherPeer)
	}
	p.ack.Read(&r)
	p.sender.Check(&p.ack)
	var wishes []byte
	if parts&hasWishes != 0 {
		wishes = r.Take(4 * r.Below(maxWishes+1))
	}
	if r.Left() > 0 {
		r.Damaged("more follows its end")
	}

	p.heard = true
	p.hasLoss = p.sender.Take(&p.ack, p.server.tick) || p.hasLoss
	if taken := p.ack.Taken; len(taken) > 0 && taken[len(taken)-1].Last >= p.sweep {
		p.sweep = 0
	}
	for wish := range slices.Chunk(wishes, 4) {
		p.describe(binary.LittleEndian.Uint32(wish))
	}
}

// isWornOut reports whether the peer's counters no longer fit a link.
func (p *Peer) isWornOut() bool {
	return p.synced > 0 && max(p.server.tick-p.epoch, p.sender.Newest()) >= math.MaxUint32-1
}

// describe sends the types that have a checksum, or the catalog that has it, once.
func (p *Peer) describe(checksum uint32) {
	types := p.server.described[checksum]
	isCatalog := p.catalog != nil && checksum == p.catalog.checksum()
	if isCatalog {
		types = slices.Concat(types, p.catalog.types)
	}
	if p.described[checksum] || types == nil && !isCatalog {
		return
	}
	if p.described == nil {
		p.described = map[uint32]bool{}
	}
	p.described[checksum] = true
	parcel := binary.LittleEndian.AppendUint32([]byte{descriptionParcel}, checksum)
	for _, d := range types {
		parcel = d.append(parcel)
	}
	p.sender.Post(parcel, channel.Urgent, channel.Reliable)
}
