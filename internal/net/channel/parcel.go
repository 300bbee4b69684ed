package channel

import (
	"encoding/binary"

	"github.com/entities/entities/internal/codec"
	"github.com/entities/entities/internal/mem"
)

// A Stream is a queue of parcels. The streams take turns to send a piece, so a long parcel delays only the parcels of
// its own stream.
type Stream uint8

// The streams.
const (
	Urgent Stream = iota
	Messages
	Bulk
	// Casual carries the unreliable messages. It gets no turn while the Messages stream has unsent data.
	Casual
	streams
)

// A Care says how hard a Sender tries to deliver a parcel.
type Care uint8

// The kinds of care.
const (
	// Reliable means that lost pieces are resent until they are acked.
	Reliable Care = iota
	// Replaceable means that lost pieces are resent if the sender still has the parcel's data. The sender keeps only
	// maxKept bytes for that purpose. A parcel that is not kept fails as soon as a piece is lost, and the caller then
	// posts a newer parcel in its place.
	Replaceable
	// Kept is like Replaceable, but the data is always kept. The caller must check CanKeep first.
	Kept
	// Once means that nothing is resent: the parcel ends when its last piece has been sent.
	Once
)

const (
	// maxKept is how many bytes of Replaceable and Kept parcels a Sender keeps for resending.
	maxKept = 1 << 20
	// parcelBytes is the approximate memory of a parcel, not counting its data.
	parcelBytes = 128
)

// A Parcel is data that is sent in pieces, and is delivered whole or not at all. A parcel has ended once the sender has
// stopped working on it, because it has arrived, has failed or was cancelled.
type Parcel struct {
	data        []byte // nil once the sender no longer keeps the data for resending
	number      uint64
	size        int
	sent, acked int // bytes
	stream      Stream
	care        Care
	isKept      bool // the parcel counts towards parcels.kept
	hasEnded    bool
}

// IsSent reports whether every piece has been sent at least once, or the parcel has ended.
func (p *Parcel) IsSent() bool { return p.sent == p.size || p.hasEnded }

// HasArrived reports whether each piece has been acked.
func (p *Parcel) HasArrived() bool { return p.acked == p.size }

// HasFailed reports whether the parcel has ended without being acked in full.
func (p *Parcel) HasFailed() bool { return p.hasEnded && !p.HasArrived() }

// A piece is the bytes data[from:to] of a parcel.
type piece struct {
	*Parcel
	from, to int
	packet   uint64 // the number of the packet that carried the piece
}

// parcels is the part of a Sender that cuts parcels into pieces, and sends lost pieces again.
type parcels struct {
	posted   uint64             // how many parcels have been posted in all
	open     mem.Queue[*Parcel] // in order of number, from the first parcel that has not ended
	ended    int                // how many parcels in open have ended
	unsent   [streams]mem.Queue[*Parcel]
	waiting  [streams]int // how many bytes of each stream have never been sent
	turn     Stream
	inFlight mem.Queue[piece] // pieces that wait for an ack, in order of packet
	lost     mem.Queue[piece]
	kept     int // the bytes that count towards maxKept
}

// Post queues a parcel. It takes ownership of data, which must not be empty.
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

// CanKeep reports whether there is room to post a parcel with the care Kept.
func (s *parcels) CanKeep() bool { return s.kept < maxKept }

func (s *parcels) keep(p *Parcel) {
	p.isKept = true
	s.kept += p.size + parcelBytes
}

// End stops sending a parcel, because it has arrived or is no longer wanted. An unwanted parcel may still arrive.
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
	if s.ended > s.open.Len()/2 { // or ended parcels would pile up behind a parcel that is never acked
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

// Floor returns the number of the first parcel that has not ended. The receiver can forget all parcels below it.
func (s *parcels) Floor() uint64 {
	if s.open.Len() == 0 {
		return s.posted + 1
	}
	return (*s.open.First()).number
}

// AppendPieces appends up to room bytes of pieces, and notes that they travel in the newest packet. Lost pieces go
// before pieces that have never been sent.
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

// appendPiece appends as much of p as fits without making b longer than limit. It returns how many bytes of the
// parcel's data it has appended.
func (s *Sender) appendPiece(b []byte, limit int, p piece) (_ []byte, n int) {
	const (
		fewest    = 8 // a piece is not cut shorter than this many bytes
		maxLength = 3 // the most bytes that the length of a piece takes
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

// keepOrDrop is called when a parcel's last piece has been sent, and decides whether to keep the data for resending. If
// nothing else is kept, a Replaceable parcel is kept however large it is, so that some parcels always get through.
func (s *parcels) keepOrDrop(p *Parcel) {
	switch cost := p.size + parcelBytes; {
	case p.care == Once:
		s.End(p)
	case p.care == Reliable || p.care == Kept:
	case s.kept == 0 || s.kept+cost <= maxKept:
		s.keep(p)
	default:
		p.data = nil // safe: no piece of p is in s.lost, because lost pieces are sent before new ones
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
