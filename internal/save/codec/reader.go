package codec

import (
	"encoding/binary"
	"math"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/save/schema"
)

// A Reader reads the body of a frame.
type Reader struct {
	Version   byte // of the frame
	Concretes map[string]*Stored
	Binder    *schema.Binder // a pattern for those that read concrete types which have changed

	data   []byte
	at     int
	origin int // of the data, for messages
	// unclaimed bounds all counts together. Each thing counted begins with a byte
	// of its own, so counts that nest cannot claim the same bytes again and again.
	unclaimed int
}

// NewReader returns a reader of data.
func NewReader(data []byte) *Reader {
	return &Reader{data: data, origin: HeaderSize, unclaimed: len(data)}
}

// Reset makes r a reader of data that is not part of a frame.
func (r *Reader) Reset(data []byte) { r.data, r.at, r.origin, r.unclaimed = data, 0, 0, len(data) }

// Rest returns the bytes not yet read, and leaves them so.
func (r *Reader) Rest() []byte { return r.data[r.at:] }

// Rewinder returns a function that brings the reader back to where it is now.
func (r *Reader) Rewinder() func() {
	at, unclaimed := r.at, r.unclaimed
	return func() { r.at, r.unclaimed = at, unclaimed }
}

// Left returns the number of bytes not yet read.
func (r *Reader) Left() int { return len(r.data) - r.at }

// Damaged raises the fault for data that no encoder writes.
func (r *Reader) Damaged(what string) {
	schema.Raise("the data is damaged at byte %d: %s", r.origin+r.at, what)
}

// Take returns the next n bytes.
func (r *Reader) Take(n int) []byte {
	from := r.at
	if r.at += n; r.at > len(r.data) || r.at < from {
		panic(errEnded)
	}
	return r.data[from:r.at]
}

// errEnded is made beforehand, so that Take is small enough to inline.
var errEnded = schema.NewFault("the data is damaged: it ends too soon")

// Uint reads an unsigned varint.
func (r *Reader) Uint() uint64 {
	if r.at < len(r.data) && r.data[r.at] < 0x80 {
		r.at++
		return uint64(r.data[r.at-1])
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

// Bytes reads a length and that many bytes.
func (r *Reader) Bytes() []byte { return r.Take(r.Below(r.Left() + 1)) }

// ID reads an ID.
func (r *Reader) ID() ids.ID { return r.id(r.Uint()) }

func (r *Reader) id(index uint64) ids.ID {
	generation := r.Uint()
	if index|generation > math.MaxUint32 {
		r.Damaged("an ID is out of range")
	}
	return ids.New(uint32(index), uint32(generation))
}

func (r *Reader) float32() float32 {
	return math.Float32frombits(binary.LittleEndian.Uint32(r.Take(4)))
}

func (r *Reader) float64() float64 {
	return math.Float64frombits(binary.LittleEndian.Uint64(r.Take(8)))
}

func (r *Reader) moment() schema.Moment {
	return schema.Moment{Unix: r.Int(), Nanos: r.Int(), Offset: r.Int()}
}

// length reads the length of a slice or map, and whether it is not nil.
func (r *Reader) length(elementSize int) (n int, present bool) {
	stored := r.Uint()
	if stored == 0 {
		return 0, false
	}
	return r.Claim(stored-1, elementSize), true
}
