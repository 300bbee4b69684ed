package replica

import (
	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/net/wire"
)

// A flight is the packets that a peer has sent and not yet found to be acked or lost. They leave it in order.
type flight struct {
	packets queue[sentPacket]
	records queue[sent]
	oldest  uint64 // the number of the first packet
	dropped uint64 // how many records have left

	newestAcked, newestAckedTick uint64
	// slack is by how many ticks a later packet may overtake one before that counts as lost.
	// It grows each time that a packet turns out to have arrived after all.
	slack    uint64
	lastLost uint64
}

const (
	maxSlack    = 8
	maxInFlight = 1 << 18 // packets
)

type sentPacket struct {
	tick        uint64
	firstRecord uint64 // counting those that have left
	records     int
	acked       bool
}

// sent is a record in a packet: a revision, or else a piece of a transfer.
type sent struct {
	link linkID
	revision
	transfer *transfer
	piece    piece
}

func (f *flight) next() uint64 { return f.oldest + uint64(f.packets.len()) }

// awaited returns the first packet that the client may still need, or the next one.
func (f *flight) awaited() uint64 {
	for i, packet := range f.packets.all() {
		if packet.records > 0 && !packet.acked {
			return f.oldest + uint64(i)
		}
	}
	return f.next()
}

func (f *flight) begin(tick uint64) {
	f.packets.push(sentPacket{tick: tick, firstRecord: f.dropped + uint64(f.records.len())})
}

func (f *flight) add(s sent) {
	f.records.push(s)
	f.packets.all()[f.packets.len()-1].records++
}

func (f *flight) recordsOf(packet *sentPacket) []sent {
	return f.records.all()[packet.firstRecord-f.dropped:][:packet.records]
}

// drop forgets the oldest packet.
func (f *flight) drop() {
	packet := f.packets.pop()
	for range packet.records {
		f.records.pop().Release()
	}
	f.oldest++
	f.dropped += uint64(packet.records)
}

// Ack tells the peer what its client has received. Acks may be lost, repeated or out of order, and each tells of the earlier packets too.
// One that is damaged, or from the client of another peer, is an error and changes nothing. Ack does not keep the bytes.
func (p *Peer) Ack(ack []byte) error {
	if p.census == nil {
		return nil
	}
	return fault.Attempt("replica.Peer.Ack", func() {
		var peer uint32
		switch peer, p.runs = wire.ReadAck(ack, p.runs[:0]); {
		case len(p.runs) == 0:
			return
		case peer != p.id:
			fault.Raise("the ack is from the client of another Peer; give each Peer the acks of its own client")
		case p.runs[0].Last >= p.flight.next():
			fault.Raise("the ack tells of a packet that was never sent")
		}
		p.heard = true
		for _, run := range p.runs {
			p.arrived(run)
		}
		p.expire()
	})
}

func (p *Peer) arrived(run wire.Run) {
	f := &p.flight
	if run.First <= f.lastLost && f.lastLost <= run.Last {
		f.slack, f.lastLost = min(f.slack+1, maxSlack), 0
	}
	for number := max(run.First, f.oldest); number <= run.Last; number++ {
		packet := &f.packets.all()[number-f.oldest]
		if packet.acked {
			continue
		}
		if packet.acked = true; number > f.newestAcked {
			f.newestAcked, f.newestAckedTick = number, packet.tick
		}
		for _, s := range f.recordsOf(packet) {
			if s.transfer == nil {
				p.links[s.link].acked(s.revision, packet.tick)
				p.freeIfDone(s.link)
			} else if !s.transfer.abandoned {
				p.links[s.link].pieceAcked(s.transfer, s.piece)
			}
		}
	}
}

// expire drops the oldest packets, for as long as they are acked or can be taken for lost. No clock is
// needed for that: every tick has a packet, and the ack of a later one shows the gap.
func (p *Peer) expire() {
	for f := &p.flight; f.packets.len() > 0; f.drop() {
		packet := &f.packets.all()[0]
		if packet.acked {
			continue
		}
		overtaken := f.oldest < f.newestAcked && packet.tick+f.slack <= f.newestAckedTick
		if !overtaken && packet.tick+wire.MaxTicks > p.census.Tick && f.packets.len() < maxInFlight {
			return
		}
		f.lastLost = f.oldest
		for _, s := range f.recordsOf(packet) {
			p.lost(s)
		}
	}
}

func (p *Peer) lost(s sent) {
	switch l := &p.links[s.link]; {
	case s.transfer == nil && s.number == l.latest:
		l.dirty = true
		p.enqueue(s.link)
	case s.transfer != nil && !s.transfer.abandoned:
		s.transfer.unsent.push(s.piece)
		p.enqueue(s.link)
	}
}
