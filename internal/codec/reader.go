package codec

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/plan"
)

// A Reader reads numbers, counts and bytes.
type Reader struct {
	data []byte
	at   int
	// unclaimed is a budget for the sum of all counts, and starts as the length of the data. Every counted element
	// begins with a byte of its own, so valid data stays within the budget. Without it, nested counts could each claim
	// the same remaining bytes, and a small input could cause huge allocations.
	unclaimed int
}

// NewReader returns a reader of data.
func NewReader(data []byte) *Reader { return &Reader{data: data, unclaimed: len(data)} }

// Reset makes r a reader of data.
func (r *Reader) Reset(data []byte) { *r = Reader{data: data, unclaimed: len(data)} }

// A Place is a position of a Reader, to which [Reader.Return] can go back.
type Place struct{ at, unclaimed int }

// Place returns where r is.
func (r *Reader) Place() Place { return Place{r.at, r.unclaimed} }

// Return goes back to a place.
func (r *Reader) Return(to Place) {
	r.at = to.at
	r.unclaimed = to.unclaimed
}

// Rest returns the bytes not yet read, without consuming them.
func (r *Reader) Rest() []byte { return r.data[r.at:] }

// Left returns the number of bytes not yet read.
func (r *Reader) Left() int { return len(r.data) - r.at }

// Damaged raises the fault for data that no encoder writes.
func (r *Reader) Damaged(what string) { fault.Raise("%w at byte %d: %s", fault.ErrDamaged, r.at, what) }

// Take returns the next n bytes.
func (r *Reader) Take(n int) []byte {
	if uint(n) > uint(len(r.data)-r.at) {
		panic(errEnded)
	}
	r.at += n
	return r.data[r.at-n : r.at]
}

var errEnded = fault.New(fmt.Errorf("%w: it ends too soon", fault.ErrDamaged))

// Uint reads an unsigned varint.
func (r *Reader) Uint() uint64 {
	if r.at < len(r.data) && r.data[r.at] < 0x80 {
		r.at++
		return uint64(r.data[r.at-1])
	}
	// This is the fast path for varints of 2 or 3 bytes, which nearly all longer ones are.
	if rest := r.data[r.at:]; len(rest) >= 3 && rest[1]&rest[2] < 0x80 {
		n := uint64(rest[0]&0x7f) | uint64(rest[1]&0x7f)<<7
		if rest[1] < 0x80 {
			r.at += 2
			return n
		}
		r.at += 3
		return n | uint64(rest[2])<<14
	}
	n, size := binary.Uvarint(r.data[r.at:])
	if size <= 0 {
		r.Damaged("a number is cut short or too long")
	}
	r.at += size
	return n
}

// Int reads a signed varint.
func (r *Reader) Int() int64 {
	n := r.Uint()
	return int64(n>>1) ^ -int64(n&1)
}

// Below reads an unsigned varint that must be less than limit.
func (r *Reader) Below(limit int) int {
	n := r.Uint()
	if n >= uint64(limit) {
		r.Damaged("a number is out of range")
	}
	return int(n)
}

// Bool reads a byte that is 0 or 1.
func (r *Reader) Bool() bool { return r.Below(2) == 1 }

// Count reads the number of elements that follow, each of which takes at least size bytes. It raises a fault if the
// data cannot hold that many.
func (r *Reader) Count(size int) int { return r.Claim(r.Uint(), size) }

// Claim is like Count, for a number n that the caller has already read.
func (r *Reader) Claim(n uint64, size int) int {
	if n > uint64(min(r.unclaimed, r.Left()/size)) {
		r.Damaged("a count is larger than the data that follows")
	}
	r.unclaimed -= int(n)
	return int(n)
}

// Length reads the length of a slice or a map whose elements each take at least size bytes. present is false if the
// slice or map is nil.
func (r *Reader) Length(size int) (n int, present bool) {
	stored := r.Uint()
	if stored == 0 {
		return 0, false
	}
	return r.Claim(stored-1, size), true
}

// Padding reads the zero byte that encodes a struct without fields or an array of length 0.
func (r *Reader) Padding() { r.Below(1) }

// Bytes reads a length and that many bytes.
func (r *Reader) Bytes() []byte { return r.Take(r.Below(r.Left() + 1)) }

// ID reads an ID.
func (r *Reader) ID() ids.ID { return r.IDIn(r.Uint()) }

// IDIn reads a generation, and returns the ID that has that generation and the given slot.
func (r *Reader) IDIn(slot uint64) ids.ID {
	generation := r.Uint()
	if slot > math.MaxUint32 || generation > math.MaxUint32 {
		r.Damaged("an ID is out of range")
	}
	return ids.New(uint32(slot), uint32(generation))
}

// Uint32 reads four bytes in little-endian order.
func (r *Reader) Uint32() uint32 { return binary.LittleEndian.Uint32(r.Take(4)) }

// Float32 reads a float32.
func (r *Reader) Float32() float32 {
	return math.Float32frombits(r.Uint32())
}

// Float64 reads a float64.
func (r *Reader) Float64() float64 {
	return math.Float64frombits(binary.LittleEndian.Uint64(r.Take(8)))
}

// Moment reads a time.
func (r *Reader) Moment() plan.Moment {
	return plan.Moment{Unix: r.Int(), Nanos: r.Int(), Offset: r.Int()}
}
