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

// maxFlights bounds the packets that wait for an ack. Any before those count as lost.
const maxFlights = 1 << 16

// minPace is the lowest pace of a Sender, and the most packets that an ack may leave out without setting one.
const minPace = 32

// A Sender numbers packets from 1, and follows their fates. The zero Sender has sent none.
type Sender struct {
	// RoundTrip is in ticks, and Loss is a share. Both are smoothed.
	RoundTrip, Loss float64
	// HeardAt is the last tick at which a packet was found to have arrived.
	HeardAt uint64

	newest   uint64
	resolved uint64            // all packets up to this one have a fate, and no later one has
	flights  mem.Queue[flight] // of the newest packets: the pending ones, and those resolved since the last Forget
	parcels

	// An ack has room for only so many gaps, and any packet before those counts as lost. So once an ack has fallen short,
	// pieces go in no more than pace packets a tick, until all parcels have ended. It is 0 for no limit.
	pace, inTick uint64
	tick         uint64 // of the newest packet, which is the inTick'th of that
}

type flight struct {
	tick uint64
	fate Fate
}

// Newest returns the number of the last packet, or 0.
func (s *Sender) Newest() uint64 { return s.newest }

// Resolved returns the number up to which all packets have a fate.
func (s *Sender) Resolved() uint64 { return s.resolved }

// Begin returns the number of a new packet, which is sent at a tick.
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

// HasPieces reports whether any are waiting that may be sent in this tick.
func (s *Sender) HasPieces() bool {
	return (s.HasLost() || s.waiting != [streams]int{}) && (s.pace == 0 || s.inTick < s.pace)
}

func (s *Sender) flight(number uint64) *flight {
	all := s.flights.All()
	return &all[len(all)-1-int(s.newest-number)]
}

// Fate returns the fate of a packet that was pending at the last Forget or is newer, and the tick that it was sent at.
func (s *Sender) Fate(number uint64) (Fate, uint64) {
	f := s.flight(number)
	return f.fate, f.tick
}

// Forget drops the packets that have a fate.
func (s *Sender) Forget() {
	for uint64(s.flights.Len()) > s.newest-s.resolved {
		s.flights.Pop()
	}
}

// Check raises a fault if an ack cannot be for this sender.
func (s *Sender) Check(ack *Ack) {
	if ack.Newest > s.newest {
		fault.Raise("the data is damaged: it acks a packet that has not been sent")
	}
}

// Take takes an ack that has passed Check, at a tick. It reports whether it finds any packet to be lost.
func (s *Sender) Take(ack *Ack, tick uint64) (foundLoss bool) {
	if ack.Newest <= s.resolved {
		return false
	}
	s.measure(ack, tick)
	if len(ack.Taken) > 0 && ack.Taken[0].First > s.resolved+minPace {
		s.pace = max(minPace, (ack.Newest-ack.Taken[0].First)/2) // half, since an ack may be lost too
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
	share := 1.0 / 8 // of the way to the new figure
	if s.HeardAt == 0 {
		share = 1
	}
	roundTrip := float64(tick - s.flight(ack.Newest).tick)
	s.RoundTrip += (roundTrip - s.RoundTrip) * share
	if loss, ok := ack.loss(); ok {
		s.Loss += (loss - s.Loss) * share
	}
}

// Expire gives up on the packets that have waited too long at a tick.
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
