package channel

import (
	"encoding/binary"

	"github.com/entities/entities/internal/codec"
	"github.com/entities/entities/internal/mem"
)

// A Stream is a queue of parcels. The streams take turns, so that a long parcel holds up only those of its own.
type Stream uint8

// The streams.
const (
	Urgent Stream = iota
	Messages
	Bulk
	// Casual has the unreliable messages. It gets no turn while Messages has any.
	Casual
	streams
)

// A Care says how hard a Sender tries.
type Care uint8

// The kinds of care.
const (
	// Reliable pieces are sent again until they are acked.
	Reliable Care = iota
	// Replaceable ones are too, but only maxKept bytes of such parcels are kept for that. Any other fails if a piece is
	// lost, and its owner then sends a newer one.
	Replaceable
	// Kept is for a Replaceable parcel that is kept in any case. Its owner asks CanKeep first.
	Kept
	// Once is for a parcel that ends when it has been sent.
	Once
)

const (
	maxKept = 1 << 20
	// parcelBytes is about what a parcel takes besides its data.
	parcelBytes = 128
)

// A Parcel is data that goes in pieces, and arrives whole or not at all.
type Parcel struct {
	data        []byte // nil once it is not kept
	number      uint64
	size        int
	sent, acked int // bytes
	stream      Stream
	care        Care
	isKept      bool // it counts in the sender's kept
	hasEnded    bool
}

// IsSent reports whether each piece has been sent at least once, or none will be any more.
func (p *Parcel) IsSent() bool { return p.sent == p.size || p.hasEnded }

// HasArrived reports whether each piece has been acked.
func (p *Parcel) HasArrived() bool { return p.acked == p.size }

// HasFailed reports whether the sender has given up.
func (p *Parcel) HasFailed() bool { return p.hasEnded && !p.HasArrived() }

type piece struct {
	*Parcel
	from, to int
	packet   uint64 // that it was sent in
}

// parcels is the part of a Sender that cuts parcels into pieces, and sends lost pieces again.
type parcels struct {
	posted   uint64             // how many there have been
	open     mem.Queue[*Parcel] // by number, from the first that has not ended
	ended    int                // how many of those have
	unsent   [streams]mem.Queue[*Parcel]
	waiting  [streams]int // the bytes in unsent
	turn     Stream
	inFlight mem.Queue[piece] // by packet
	lost     mem.Queue[piece]
	kept     int // bytes
}

// Post adds a parcel. It takes over the data, which must not be empty.
func (s *parcels) Post(data []byte, stream Stream, care Care) *Parcel {
	s.posted++
	p := &Parcel{data: data, number: s.posted, size: len(data), stream: stream, care: care}
	if care == Kept {
		s.keep(p)
	}
	s.open.Push(p)
	s.unsent[stream].Push(p)
	s.waiting[stream] += p.size
	return p
}

// CanKeep reports whether there is room for a parcel that is Kept.
func (s *parcels) CanKeep() bool { return s.kept < maxKept }

func (s *parcels) keep(p *Parcel) {
	p.isKept = true
	s.kept += p.size + parcelBytes
}

// End stops sending a parcel: it has arrived, or is no longer wanted. In that case it may still arrive.
func (s *parcels) End(p *Parcel) {
	if p.hasEnded {
		return
	}
	p.hasEnded = true
	p.data = nil
	s.waiting[p.stream] -= p.size - p.sent
	if p.isKept {
		s.kept -= p.size + parcelBytes
	}
	s.ended++
	if s.ended > s.open.Len()/2 { // or they would pile up behind one that is never acked
		hasEnded := func(p *Parcel) bool { return p.hasEnded }
		s.open.DeleteFunc(hasEnded)
		s.unsent[Casual].DeleteFunc(hasEnded)
		s.ended = 0
	}
	for ; s.open.Len() > 0 && (*s.open.First()).hasEnded; s.ended-- {
		s.open.Pop()
	}
}

// Unsent returns how many bytes in a stream have never been sent.
func (s *parcels) Unsent(stream Stream) int { return s.waiting[stream] }

// HasLost reports whether any pieces are waiting to be sent again.
func (s *parcels) HasLost() bool {
	for s.lost.Len() > 0 && s.lost.First().hasEnded {
		s.lost.Pop()
	}
	return s.lost.Len() > 0
}

// HasOpen reports whether any parcel has not ended.
func (s *parcels) HasOpen() bool { return s.open.Len() > 0 }

// Floor returns the number below which all parcels have ended.
func (s *parcels) Floor() uint64 {
	if s.open.Len() == 0 {
		return s.posted + 1
	}
	return (*s.open.First()).number
}

// AppendPieces appends up to so many bytes of pieces, for the newest packet. Those that were lost go first.
func (s *Sender) AppendPieces(b []byte, room int) []byte {
	limit := len(b) + room
	for fits := true; fits && s.HasPieces(); {
		if s.lost.Len() > 0 {
			b, fits = s.appendLost(b, limit)
		} else {
			b, fits = s.appendUnsent(b, limit)
		}
	}
	return b
}

func (s *Sender) appendLost(b []byte, limit int) (_ []byte, fits bool) {
	lost := s.lost.First()
	b, n := s.appendPiece(b, limit, *lost)
	lost.from += n
	if lost.from == lost.to {
		s.lost.Pop()
	}
	return b, n > 0
}

func (s *Sender) appendUnsent(b []byte, limit int) (_ []byte, fits bool) {
	for s.waiting[s.turn] == 0 || s.turn == Casual && s.waiting[Messages] > 0 {
		s.turn = (s.turn + 1) % streams
	}
	queue := &s.unsent[s.turn]
	for (*queue.First()).hasEnded {
		queue.Pop()
	}
	p := *queue.First()
	b, n := s.appendPiece(b, limit, piece{Parcel: p, from: p.sent, to: p.size})
	if n == 0 {
		return b, false
	}
	p.sent += n
	s.waiting[s.turn] -= n
	s.turn = (s.turn + 1) % streams
	if p.sent == p.size {
		queue.Pop()
		s.keepOrDrop(p)
	}
	return b, true
}

// appendPiece appends as much of a piece as fits below a limit, and returns how many bytes of data that is.
func (s *Sender) appendPiece(b []byte, limit int, p piece) (_ []byte, n int) {
	const (
		fewest    = 8 // bytes that are worth a piece
		maxLength = 3 // bytes for the length of one
		most      = 1<<(7*maxLength) - 1
	)
	start := len(b)
	b = binary.AppendUvarint(b, p.number)
	b = codec.AppendCount(b, p.size)
	b = codec.AppendCount(b, p.from)
	n = min(p.to-p.from, limit-len(b)-maxLength, most)
	if n < min(fewest, p.to-p.from) {
		return b[:start], 0
	}
	s.inFlight.Push(piece{p.Parcel, p.from, p.from + n, s.newest})
	return codec.AppendBytes(b, p.data[p.from:][:n]), n
}

// keepOrDrop follows the sending of a parcel's last piece. One is always kept, however large, so that some get through.
func (s *parcels) keepOrDrop(p *Parcel) {
	switch cost := p.size + parcelBytes; {
	case p.care == Once:
		s.End(p)
	case p.care == Reliable || p.care == Kept:
	case s.kept == 0 || s.kept+cost <= maxKept:
		s.keep(p)
	default:
		p.data = nil // none of its pieces is in lost, since those go first
	}
}

func (s *parcels) resolvePieces(packet uint64, fate Fate) {
	for s.inFlight.Len() > 0 && s.inFlight.First().packet == packet {
		switch p := s.inFlight.Pop(); {
		case p.hasEnded:
		case fate == Acked:
			p.acked += p.to - p.from
			if p.HasArrived() {
				s.End(p.Parcel)
			}
		case p.data == nil || p.care == Once:
			s.End(p.Parcel)
		default:
			s.lost.Push(p)
		}
	}
}
