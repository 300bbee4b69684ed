package channel

import (
	"encoding/binary"
	"slices"

	"github.com/entities/entities/internal/codec"
)

// An Ack says which packets have been taken. Any other up to the newest is lost, or too old to be told of.
type Ack struct {
	Newest uint64 // that has come, even if it could not be taken
	Taken  Runs
}

// lossWindow is how many of the newest packets an ack tells of at least, so that the sender can count the losses.
const lossWindow = 128

// Append appends the ack in at most so many bytes, which must be 32 or more.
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

// Read reads what Append wrote, in the memory that the ack has.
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

// loss returns the share of the recent packets that are missing, and false if the ack tells of none.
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
