package channel

import (
	"iter"
	"math"
	"math/bits"
	"slices"

	"github.com/entities/entities/internal/codec"
)

const (
	// maxRuns bounds the runs of packet numbers that a Receiver keeps, and so the runs in an ack. It is harmless if a
	// packet that has been forgotten arrives again.
	maxRuns = 1024
	// runBytes is the size of a Run in memory.
	runBytes = 16
)

// A Receiver records which packets have arrived, and reassembles parcels from their pieces. The zero Receiver has
// received nothing.
type Receiver struct {
	Ack

	floor      uint64 // the sender has ended all parcels with a lower number
	whole      Runs   // the numbers of the parcels, from floor on, that Assemble has returned
	assemblies map[uint64]*assembly
	bytes      int64 // the memory of the assemblies
}

// An assembly is a parcel of which only some pieces have arrived.
type assembly struct {
	data    []byte
	filled  []uint64 // a bit for each byte of data, set once that byte has arrived
	missing int
}

func assemblyBytes(size int) int64 { return int64(size) + int64(size)/8 + parcelBytes }

// Bytes returns the approximate memory that the receiver uses to reassemble parcels.
func (r *Receiver) Bytes() int64 { return r.bytes + runBytes*int64(len(r.whole)) }

// Has reports whether a packet has been taken.
func (r *Receiver) Has(number uint64) bool { return r.Taken.Has(number, number) }

// Notice records that a packet has arrived. Unless Take is called for it too, the next ack reports the packet as lost.
func (r *Receiver) Notice(number uint64) { r.Newest = max(r.Newest, number) }

// Take records that a new packet has been accepted, so that acks list it. The sender no longer needs acks for the
// packets before oldest, so the receiver may forget them.
func (r *Receiver) Take(number, oldest uint64) {
	r.Notice(number)
	r.Taken = r.Taken.with(number)
	if len(r.Taken) > 1 {
		r.Taken = r.Taken.from(min(oldest, r.Newest-min(r.Newest, lossWindow)))
		r.Taken = slices.Delete(r.Taken, 0, max(0, len(r.Taken)-maxRuns))
	}
}

// An arrival is a piece that has been parsed from a packet. number and size are those of its parcel.
type arrival struct {
	number     uint64
	size, from int
	data       []byte
}

// arrivals parses the pieces of a packet, and yields them. It skips the pieces of parcels that are already whole or are
// below the floor.
func (r *Receiver) arrivals(pieces []byte) iter.Seq[arrival] {
	return func(yield func(arrival) bool) {
		var in codec.Reader
		for in.Reset(pieces); in.Left() > 0; {
			var a arrival
			a.number = Counter(&in)
			a.size = in.Below(math.MaxInt32)
			a.from = in.Below(math.MaxInt32)
			a.data = in.Bytes()
			if a.number == 0 || len(a.data) == 0 || a.from > a.size-len(a.data) {
				in.Damaged("a piece lies outside its parcel")
			}
			if a.number >= r.floor && !r.whole.Has(a.number, a.number) && !yield(a) {
				return
			}
		}
	}
}

// Needs validates the pieces of a packet, and returns the approximate memory that Assemble will need for them.
func (r *Receiver) Needs(pieces []byte) (bytes int64) {
	var previous arrival
	for a := range r.arrivals(pieces) {
		switch {
		case r.assemblies[a.number] != nil || a.number == previous.number && a.size == previous.size:
		case len(a.data) == a.size:
			bytes += int64(a.size) + runBytes
		default:
			bytes += assemblyBytes(a.size)
		}
		previous = a
	}
	return bytes
}

// Assemble adds pieces that Needs has validated, and appends to parcels each parcel that they complete. floor is the
// value of Sender.Floor that came with the pieces.
func (r *Receiver) Assemble(parcels [][]byte, floor uint64, pieces []byte) [][]byte {
	r.raiseFloor(floor)
	for a := range r.arrivals(pieces) {
		if data := r.add(a); data != nil {
			r.whole = r.whole.with(a.number)
			parcels = append(parcels, data)
		}
	}
	return parcels
}

func (r *Receiver) raiseFloor(floor uint64) {
	if floor <= r.floor {
		return
	}
	r.floor = floor
	r.whole = r.whole.from(floor)
	for number := range r.assemblies {
		if number < floor {
			r.drop(number)
		}
	}
}

// add stores a piece. It returns the parcel's data if the piece completes the parcel, and otherwise nil.
func (r *Receiver) add(a arrival) []byte {
	into := r.assemblies[a.number]
	if into == nil && len(a.data) == a.size {
		return slices.Clone(a.data)
	}
	if into == nil {
		into = r.begin(a)
	}
	if len(into.data) != a.size { // an honest sender never changes the size of a parcel
		return nil
	}
	copy(into.data[a.from:], a.data)
	into.fill(a.from, a.from+len(a.data))
	if into.missing > 0 {
		return nil
	}
	r.drop(a.number)
	return into.data
}

func (r *Receiver) begin(a arrival) *assembly {
	if r.assemblies == nil {
		r.assemblies = map[uint64]*assembly{}
	}
	r.assemblies[a.number] = &assembly{data: make([]byte, a.size), filled: make([]uint64, a.size/64+1), missing: a.size}
	r.bytes += assemblyBytes(a.size)
	return r.assemblies[a.number]
}

func (r *Receiver) drop(number uint64) {
	r.bytes -= assemblyBytes(len(r.assemblies[number].data))
	delete(r.assemblies, number)
}

func (a *assembly) fill(from, to int) {
	for from < to {
		n := min(to-from, 64-from%64)
		wanted := ^uint64(0) >> (64 - n) << (from % 64)
		a.missing -= bits.OnesCount64(wanted &^ a.filled[from/64])
		a.filled[from/64] |= wanted
		from += n
	}
}
