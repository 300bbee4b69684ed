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
	// unclaimed bounds all counts together. Each thing that is counted begins with a byte of its own, so counts that
	// nest cannot claim the same bytes again and again.
	unclaimed int
}

// NewReader returns a reader of data.
func NewReader(data []byte) *Reader { return &Reader{data: data, unclaimed: len(data)} }

// Reset makes r a reader of data.
func (r *Reader) Reset(data []byte) { *r = Reader{data: data, unclaimed: len(data)} }

// A Place is where a Reader has been.
type Place struct{ at, unclaimed int }

// Place returns where r is.
func (r *Reader) Place() Place { return Place{r.at, r.unclaimed} }

// Return goes back to a place.
func (r *Reader) Return(to Place) {
	r.at = to.at
	r.unclaimed = to.unclaimed
}

// Rest returns the bytes not yet read, and leaves them so.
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
	if rest := r.data[r.at:]; len(rest) >= 3 && rest[1]&rest[2] < 0x80 { // as nearly all the others are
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

// Count reads the number of things that follow, each of at least the given size.
func (r *Reader) Count(size int) int { return r.Claim(r.Uint(), size) }

// Claim is Count for a number that is already read.
func (r *Reader) Claim(n uint64, size int) int {
	if n > uint64(min(r.unclaimed, r.Left()/size)) {
		r.Damaged("a count is larger than the data that follows")
	}
	r.unclaimed -= int(n)
	return int(n)
}

// Length reads the length of a slice or a map, whose elements have at least the given size, and whether it is not nil.
func (r *Reader) Length(size int) (n int, present bool) {
	stored := r.Uint()
	if stored == 0 {
		return 0, false
	}
	return r.Claim(stored-1, size), true
}

// Padding reads the byte that stands for a struct or an array with nothing in it.
func (r *Reader) Padding() { r.Below(1) }

// Bytes reads a length and that many bytes.
func (r *Reader) Bytes() []byte { return r.Take(r.Below(r.Left() + 1)) }

// ID reads an ID.
func (r *Reader) ID() ids.ID { return r.IDIn(r.Uint()) }

// IDIn reads the generation of an ID whose slot is known.
func (r *Reader) IDIn(slot uint64) ids.ID {
	generation := r.Uint()
	if slot > math.MaxUint32 || generation > math.MaxUint32 {
		r.Damaged("an ID is out of range")
	}
	return ids.New(uint32(slot), uint32(generation))
}

// Uint32 reads four bytes, the lowest first.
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
