package replica

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/entities/entities/internal/channel"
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
	settled  uint32 // the client has every entity as of this tick
	oldest   uint64 // the first packet whose fate the links have not been told
	hasLoss  bool   // an ack has shown a loss that the links have not been told of
	sentTick uint64 // of the last packet
	sweep    uint64 // see header; 0 once it is acked
	heard    bool   // an ack has come
	sent     uint64 // bytes

	recent recent
	mail   *mail       // nil until there is a message
	inputs *inputQueue // likewise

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

// Stats returns the figures of the peer's connection.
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

// isWornOut reports whether the peer's counters no longer fit a link.
func (p *Peer) isWornOut() bool {
	return p.synced > 0 && max(p.server.tick-p.epoch, p.sender.Newest()) >= math.MaxUint32-1
}

// sendDescriptions sends the types that have a checksum, or the catalog that has it, once.
func (p *Peer) sendDescriptions(checksum uint32) {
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
