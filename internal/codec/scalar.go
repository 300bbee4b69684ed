package codec

import (
	"encoding/binary"
	"math"

	"github.com/entities/entities/internal/fault"
)

// A Scalar encodes and decodes a bool, an integer or a float, given as its in-memory bits in a uint64. A caller can
// thus store and compare values without knowing their Go types. The encoding is the same as an Encoder's in the scope
// plan.Sent.
type Scalar struct {
	kind          Kind
	unusedBits    uint // how many high bits of the uint64 the value does not use
	step, perUnit float64
}

// MaxScalar is the most bytes that an encoded scalar takes. The longest cases are a 64-bit varint, and a float that
// could not be rounded, which takes a marker byte and 8 more.
const MaxScalar = max(binary.MaxVarintLen64, 1+8)

// IsScalar reports whether the kind is a bool, an integer or a float.
func (k Kind) IsScalar() bool { return k >= Bool && k <= Float64 }

// NewScalar returns the Scalar for values of the given kind that take size bytes in memory. Floats are rounded to step,
// unless step is 0. Other kinds ignore step.
func NewScalar(kind Kind, size uintptr, step float64) Scalar {
	s := Scalar{kind: kind, unusedBits: 64 - 8*uint(size)}
	if step != 0 && (kind == Float32 || kind == Float64) {
		s.step = step
		s.perUnit = stepsPerUnit(step)
	}
	return s
}

// Append appends a scalar that has the given bits.
func (s *Scalar) Append(b []byte, bits uint64) []byte {
	switch {
	case s.step != 0 && s.kind == Float32:
		return appendRounded(b, float64(math.Float32frombits(uint32(bits))), s.step)
	case s.step != 0:
		return appendRounded(b, math.Float64frombits(bits), s.step)
	case s.kind == Float32:
		return appendFloat32(b, math.Float32frombits(uint32(bits)))
	case s.kind == Float64:
		return appendFloat64(b, math.Float64frombits(bits))
	case s.kind == Int:
		return binary.AppendVarint(b, int64(bits<<s.unusedBits)>>s.unusedBits)
	case s.kind == Uint:
		return binary.AppendUvarint(b, bits)
	}
	return append(b, byte(bits))
}

// Read reads a scalar, and returns its bits.
func (s *Scalar) Read(r *Reader) uint64 {
	switch {
	case s.step != 0:
		return s.readRounded(r)
	case s.kind == Float32:
		return uint64(r.Uint32())
	case s.kind == Float64:
		return binary.LittleEndian.Uint64(r.Take(8))
	case s.kind == Bool:
		return uint64(r.Below(2))
	case s.kind == Byte:
		return uint64(r.Take(1)[0])
	}
	n := r.Uint() // in zigzag form, a signed integer needs as many bits as an unsigned integer of its size
	if n<<s.unusedBits>>s.unusedBits != n {
		fault.Raise("%w: a number does not fit its field on this processor", ErrTypesDiffer)
	}
	if s.kind == Int {
		return n>>1 ^ -(n & 1)
	}
	return n
}

func (s *Scalar) readRounded(r *Reader) uint64 {
	var f float64
	if twice := r.Int(); twice%2 == 0 {
		f = multiple(twice/2, s.step, s.perUnit)
	} else {
		f = r.Float64()
	}
	if s.kind == Float32 {
		return uint64(math.Float32bits(float32(f)))
	}
	return math.Float64bits(f)
}
