package channel

import (
	"encoding/binary"
	"slices"

	"github.com/entities/entities/internal/codec"
)

// An Ack tells a sender which of its packets the receiver has taken (accepted). Any other packet up to Newest is either
// lost, or too old for the ack to list.
type Ack struct {
	Newest uint64 // the highest packet number that has arrived, even if that packet could not be taken
	Taken  Runs
}

// lossWindow is how many of the newest packets a Receiver keeps track of at least, so that the sender can measure the
// loss rate from an ack.
const lossWindow = 128

// Append appends the ack in at most room bytes, which must be 32 or more. If not all runs fit, it leaves out the
// oldest.
func (a *Ack) Append(b []byte, room int) []byte {
	limit := len(b) + room - 1
	b = binary.AppendUvarint(b, a.Newest)
	above := a.Newest + 1
	for _, run := range slices.Backward(a.Taken) {
		before := len(b)
		b = binary.AppendUvarint(b, above-run.Last)
		b = binary.AppendUvarint(b, run.Last-run.First)
		if len(b) > limit {
			b = b[:before]
			break
		}
		above = run.First
	}
	return append(b, 0)
}

// Read reads what Append wrote. It reuses the memory of a.Taken.
func (a *Ack) Read(r *codec.Reader) {
	a.Newest = Counter(r)
	a.Taken = a.Taken[:0]
	above := a.Newest + 1
	for last := Before(r, above); last < above; last = Before(r, above) {
		above = Before(r, last)
		if above == 0 || len(a.Taken) == maxRuns {
			r.Damaged("an ack names packet 0, or is too long")
		}
		a.Taken = append(a.Taken, Run{above, last})
	}
	slices.Reverse(a.Taken)
}

// loss returns the fraction of the recent packets that are missing. It returns false if the ack lists no packet.
func (a *Ack) loss() (share float64, ok bool) {
	if len(a.Taken) == 0 {
		return 0, false
	}
	first := max(a.Taken[0].First, a.Newest+1-min(a.Newest, lossWindow))
	var taken uint64
	for _, run := range a.Taken[a.Taken.find(first):] {
		taken += run.Last + 1 - max(first, run.First)
	}
	return 1 - float64(taken)/float64(a.Newest+1-first), true
}
