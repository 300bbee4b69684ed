package channel

import (
	"iter"
	"math"
	"math/bits"
	"slices"

	"github.com/entities/entities/internal/codec"
)

const (
	// maxRuns bounds the runs of packets that a Receiver keeps, and so those in an ack. A packet that is forgotten is
	// harmless if it comes again.
	maxRuns = 1024
	// runBytes is the memory of a Run.
	runBytes = 16
)

// A Receiver knows which packets have come, and puts parcels together. The zero Receiver has had none.
type Receiver struct {
	Ack

	floor      uint64 // the sender has ended all parcels below this one
	whole      Runs   // the parcels from there on that have been handed out
	assemblies map[uint64]*assembly
	bytes      int64 // of those
}

// An assembly is a parcel of which some pieces have come.
type assembly struct {
	data    []byte
	filled  []uint64 // a bit for each byte
	missing int
}

func assemblyBytes(size int) int64 { return int64(size) + int64(size)/8 + parcelBytes }

// Bytes returns about the memory of the parcels that are not yet whole.
func (r *Receiver) Bytes() int64 { return r.bytes + runBytes*int64(len(r.whole)) }

// Has reports whether a packet has been taken.
func (r *Receiver) Has(number uint64) bool { return r.Taken.Has(number, number) }

// Notice notes a packet that has come. Unless it is taken too, the sender will find it lost.
func (r *Receiver) Notice(number uint64) { r.Newest = max(r.Newest, number) }

// Take notes a new packet as accepted. Its sender needs no more acks for the packets before oldest.
func (r *Receiver) Take(number, oldest uint64) {
	r.Newest = max(r.Newest, number)
	r.Taken = r.Taken.with(number)
	if len(r.Taken) > 1 {
		r.Taken = r.Taken.from(min(oldest, r.Newest-min(r.Newest, lossWindow)))
		r.Taken = slices.Delete(r.Taken, 0, max(0, len(r.Taken)-maxRuns))
	}
}

// An arrival is a piece that is being read.
type arrival struct {
	number     uint64
	size, from int
	data       []byte
}

// arrivals yields the pieces of a packet that are news.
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

// Needs checks the pieces of a packet, and returns about the memory that it takes to assemble them.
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

// Assemble takes pieces that Needs has checked, with their sender's Floor. It appends each parcel that is now whole.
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

// add returns the piece's parcel if that is now whole.
func (r *Receiver) add(a arrival) []byte {
	into := r.assemblies[a.number]
	if into == nil && len(a.data) == a.size {
		return slices.Clone(a.data)
	}
	if into == nil {
		into = r.begin(a)
	}
	if len(into.data) != a.size { // no sender does that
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
