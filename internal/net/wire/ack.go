package wire

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/entities/entities/internal/codec"
)

// A Run is the numbers from First to Last.
type Run struct{ First, Last uint64 }

// Runs is a set of packet numbers. It is sorted, and no two runs touch.
type Runs []Run

// maxRuns bounds a set. A packet that is forgotten is taken again if it comes again, which is harmless.
const maxRuns = 1024

// find returns the position of the first run that ends at n or later.
func (s Runs) find(n uint64) int {
	i, _ := slices.BinarySearchFunc(s, n, func(run Run, n uint64) int { return cmp.Compare(run.Last, n) })
	return i
}

// Has reports whether the set has all the numbers of a run.
func (s Runs) Has(run Run) bool {
	i := s.find(run.Last)
	return i < len(s) && s[i].First <= run.First
}

// With returns the set with a number above zero that it lacks.
func (s Runs) With(n uint64) Runs {
	switch i := s.find(n - 1); {
	case i == len(s) || s[i].First > n+1:
		s = slices.Insert(s, i, Run{n, n})
	case s[i].First == n+1:
		s[i].First = n
	case i+1 < len(s) && s[i+1].First == n+1:
		s[i].Last = s[i+1].Last
		s = slices.Delete(s, i+1, i+2)
	default:
		s[i].Last = n
	}
	if len(s) > maxRuns {
		s = slices.Delete(s, 0, maxRuns/2)
	}
	return s
}

// AppendAck appends an ack of as many of the newest runs as fit MinPacket.
func AppendAck(b []byte, peer uint32, received Runs) []byte {
	start := len(b)
	b = append(b, version<<4|ackFlag)
	if len(received) > 0 {
		b = binary.LittleEndian.AppendUint32(b, peer)
	}
	for i := len(received) - 1; i >= 0 && len(b)-start+2*binary.MaxVarintLen64+SealSize <= MinPacket; i-- {
		if i == len(received)-1 {
			b = binary.AppendUvarint(b, received[i].Last)
		} else {
			b = binary.AppendUvarint(b, received[i+1].First-received[i].Last)
		}
		b = binary.AppendUvarint(b, received[i].Last-received[i].First)
	}
	return append(b[:start], Seal(b[start:])...)
}

// ReadAck appends the runs of an ack, newest first, or raises a fault. An ack that has none names no peer.
func ReadAck(ack []byte, runs []Run) (peer uint32, _ []Run) {
	var r codec.Reader
	if open(&r, ack, true); r.Left() == 0 {
		return 0, runs
	}
	if len(ack) > MinPacket {
		r.Damaged("an ack is too long")
	}
	peer = binary.LittleEndian.Uint32(r.Take(4))
	for last := counter(&r); ; last = before(&r, runs[len(runs)-1].First) {
		if runs = append(runs, Run{before(&r, last), last}); r.Left() == 0 {
			return peer, runs
		}
	}
}
