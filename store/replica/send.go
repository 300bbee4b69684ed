package replica

import (
	"github.com/entities/entities/internal/net/wire"
	"github.com/entities/entities/internal/world"
)

// patience is for how many ticks owned entities may take up all that is sent. Then one packet begins with the others.
const patience = 4

// Next fills the next packet to send, and returns its length, or 0 if there is no more to send in this tick. Each tick has at
// least one packet, even if nothing has changed. The game may stop sooner, and what is left waits its turn: owned
// entities go first, and nothing starves. The size of the buffer is that of the largest packet. Next panics if it is below 200 bytes.
func (p *Peer) Next(packet []byte) int {
	if len(packet) < wire.MinPacket {
		world.Panicf("replica.Peer.Next: the buffer has %d bytes; give it a length of at least %d", len(packet), wire.MinPacket)
	}
	if p.census == nil || p.census.Tick == 0 {
		return 0
	}
	p.expire()
	p.sync()
	if p.lastTick == p.census.Tick && p.urgent.len()+p.others.len() == 0 {
		return 0
	}
	header := wire.Header{Peer: p.id, Number: p.flight.next(), Oldest: p.flight.awaited(), Tick: p.census.Tick, Settled: p.settled, Heard: p.heard}
	b := builder{Peer: p, number: header.Number, out: header.Append(packet[:0]), limit: len(packet) - wire.SealSize}
	b.start = len(b.out)
	p.flight.begin(header.Tick)
	if p.neglected > patience {
		_ = b.fill(&p.others) && b.fill(&p.urgent)
	} else {
		_ = b.fill(&p.urgent) && b.fill(&p.others)
	}
	if p.urgent.len()+p.others.len() == 0 {
		wire.SetLast(b.out)
	}
	p.lastTick = header.Tick
	return len(wire.Seal(b.out))
}

// A builder fills one packet.
type builder struct {
	*Peer
	number       uint64
	out          []byte
	start, limit int    // of the records
	previous     uint32 // the slot of the last record
	lastWhole    []byte // the image of the last Whole one
}

// fill adds the records of a queue, and reports whether there was room for all.
func (b *builder) fill(q *queue[linkID]) bool {
	for q.len() > 0 {
		i, before := q.all()[0], len(b.out)
		done := b.send(i)
		if q == &b.others && len(b.out) > before {
			b.neglected = 0
		}
		if !done {
			return false
		}
		q.pop()
		if b.links[i].queued = false; b.links[i].dirty { // it has changed while its pieces were sent
			b.enqueue(i)
		}
		b.freeIfDone(i)
	}
	return true
}

// send gives a link its turn, and reports whether the packet had room for all of that.
func (b *builder) send(i linkID) bool {
	l := &b.links[i]
	if l.hasUnsentPieces() {
		return b.sendPieces(i)
	}
	if !l.dirty {
		return true
	}
	if l.latest == b.number { // a revision is the number of a packet, so the next must wait for another
		return false
	}
	rec, base := wire.Record{Kind: wire.Gone, Slot: l.slot, Revision: b.number, Tick: b.census.Tick, ChangedAt: l.changedAt}, l.usableBase()
	switch {
	case l.image == nil:
	case base.Blob != nil:
		rec.Kind, rec.Base, b.delta = wire.Changed, base.number, wire.AppendDelta(b.delta[:0], base.Data, l.image.Data)
	default:
		rec.Kind, b.delta = wire.Whole, wire.AppendDelta(b.delta[:0], b.lastWhole, l.image.Data)
	}
	rec.Data = b.delta
	b.record = rec.Append(b.record[:0], b.number, b.previous)
	switch {
	case len(b.record) > b.limit-b.start:
		return b.limit-len(b.out) >= 2*wire.PieceOverhead && b.beginTransfer(i, rec)
	case len(b.record) > b.limit-len(b.out):
		return false
	}

	if len(l.transfers) > 0 || rec.Kind == wire.Gone {
		l.abandon()
		l.floor = b.number
	}
	if rec.Kind == wire.Gone { // which makes the client forget its images
		l.base.Release()
		l.base = revision{}
	}
	if rec.Kind == wire.Whole {
		b.lastWhole = l.image.Data
	}
	b.out, b.previous = append(b.out, b.record...), l.slot
	b.flight.add(sent{link: i, revision: b.revise(l)})
	return true
}

// revise notes that the link's image is being sent. The result holds the image.
func (b *builder) revise(l *link) revision {
	l.latest, l.dirty = b.number, false
	l.sends++
	return revision{l.image.Hold(), b.number, l.sends}
}
