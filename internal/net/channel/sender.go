package channel

import (
	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/mem"
)

// A Fate is what has become of a packet.
type Fate uint8

// The fates.
const (
	Pending Fate = iota
	Acked
	Lost
)

// maxFlights bounds how many packets wait for an ack. Older packets count as lost.
const maxFlights = 1 << 16

// minPace is the lowest value of Sender.pace, in packets a tick. Pacing begins when an ack's oldest run starts more
// than minPace packets after the last resolved packet.
const minPace = 32

// A Sender numbers packets from 1, and tracks whether each is acked or lost. A packet is resolved once its fate is no
// longer Pending. The zero Sender has sent nothing.
type Sender struct {
	// RoundTrip is the round-trip time in ticks, and Loss is the fraction of packets lost. Both are moving averages.
	RoundTrip, Loss float64
	// HeardAt is the last tick at which an ack showed that a pending packet had arrived.
	HeardAt uint64

	newest   uint64
	resolved uint64            // the packets up to this number are resolved, and all later ones are pending
	flights  mem.Queue[flight] // the packets resolved since the last Forget, and then the pending packets
	parcels

	// An ack has room for a limited number of gaps, and any older packet that it cannot list counts as lost. So once an
	// ack has run out of room, the sender puts pieces in at most pace packets a tick, until all parcels have ended. A
	// pace of 0 means no limit. inTick counts the packets of the current tick.
	pace, inTick uint64
	tick         uint64 // the tick of the newest packet
}

type flight struct {
	tick uint64
	fate Fate
}

// Newest returns the number of the last packet, or 0.
func (s *Sender) Newest() uint64 { return s.newest }

// Resolved returns the number up to which every packet is known to be acked or lost.
func (s *Sender) Resolved() uint64 { return s.resolved }

// Begin starts a new packet, to be sent at the given tick, and returns its number.
func (s *Sender) Begin(tick uint64) uint64 {
	if tick != s.tick {
		s.tick, s.inTick = tick, 0
	}
	if !s.HasOpen() {
		s.pace = 0
	}
	s.inTick++
	s.newest++
	s.flights.Push(flight{tick: tick})
	return s.newest
}

// HasPieces reports whether pieces are waiting, and the pace allows sending them in this tick.
func (s *Sender) HasPieces() bool {
	return (s.HasLost() || s.waiting != [streams]int{}) && (s.pace == 0 || s.inTick < s.pace)
}

func (s *Sender) flight(number uint64) *flight {
	all := s.flights.All()
	return &all[len(all)-1-int(s.newest-number)]
}

// Fate returns the fate of a packet, and the tick at which it was sent. Forget must not have dropped the packet.
func (s *Sender) Fate(number uint64) (Fate, uint64) {
	f := s.flight(number)
	return f.fate, f.tick
}

// Forget drops the resolved packets. Fate must not be called for them afterwards.
func (s *Sender) Forget() {
	for uint64(s.flights.Len()) > s.newest-s.resolved {
		s.flights.Pop()
	}
}

// Check raises a fault if the ack names a packet that this sender has not sent.
func (s *Sender) Check(ack *Ack) {
	if ack.Newest > s.newest {
		fault.Raise("the data is damaged: it acks a packet that has not been sent")
	}
}

// Take processes an ack that has passed Check, and that arrived at the given tick. It reports whether the ack shows any
// pending packet to be lost.
func (s *Sender) Take(ack *Ack, tick uint64) (foundLoss bool) {
	if ack.Newest <= s.resolved {
		return false
	}
	s.measure(ack, tick)
	if len(ack.Taken) > 0 && ack.Taken[0].First > s.resolved+minPace {
		// Half of what one ack covers, because an ack may be lost too.
		s.pace = max(minPace, (ack.Newest-ack.Taken[0].First)/2)
	}
	for s.resolved < ack.Newest {
		if next := s.resolved + 1; ack.Taken.Has(next, next) {
			s.resolve(Acked)
			s.HeardAt = tick
		} else {
			s.resolve(Lost)
			foundLoss = true
		}
	}
	return foundLoss
}

func (s *Sender) measure(ack *Ack, tick uint64) {
	share := 1.0 / 8 // the weight of the new sample in the moving averages
	if s.HeardAt == 0 {
		share = 1
	}
	roundTrip := float64(tick - s.flight(ack.Newest).tick)
	s.RoundTrip += (roundTrip - s.RoundTrip) * share
	if loss, ok := ack.loss(); ok {
		s.Loss += (loss - s.Loss) * share
	}
}

// Expire marks as lost the packets that have waited more than MaxTicks for an ack, and any beyond maxFlights.
func (s *Sender) Expire(tick uint64) {
	for s.resolved < s.newest && (s.newest-s.resolved > maxFlights || s.flight(s.resolved+1).tick+MaxTicks < tick) {
		s.resolve(Lost)
	}
}

func (s *Sender) resolve(fate Fate) {
	s.resolved++
	s.flight(s.resolved).fate = fate
	s.resolvePieces(s.resolved, fate)
}
