package plan

import (
	"fmt"
	"math"
	"strconv"

	"github.com/entities/entities/internal/mem"
)

// Uint returns an unsigned integer, or the bits of any other number of at most 8 bytes.
func (v Value) Uint() uint64 {
	switch v.Type.Size {
	case 1:
		return uint64(*mem.As[uint8](v.at))
	case 2:
		return uint64(*mem.As[uint16](v.at))
	case 4:
		return uint64(*mem.As[uint32](v.at))
	default:
		return *mem.As[uint64](v.at)
	}
}

// Int returns a signed integer.
func (v Value) Int() int64 {
	unused := 64 - 8*v.Type.Size
	return int64(v.Uint()) << unused >> unused
}

// SetUint sets an unsigned integer, and reports whether n fits it.
func (v Value) SetUint(n uint64) bool {
	v.setBits(n)
	return n>>(8*v.Type.Size) == 0
}

// SetInt sets a signed integer, and reports whether n fits it.
func (v Value) SetInt(n int64) bool {
	v.setBits(uint64(n))
	unused := 64 - 8*v.Type.Size
	return n<<unused>>unused == n
}

func (v Value) setBits(n uint64) {
	switch v.Type.Size {
	case 1:
		*mem.As[uint8](v.at) = uint8(n)
	case 2:
		*mem.As[uint16](v.at) = uint16(n)
	case 4:
		*mem.As[uint32](v.at) = uint32(n)
	default:
		*mem.As[uint64](v.at) = n
	}
}

// Digits returns an integer in decimal.
func (v Value) Digits() string {
	if v.Type.Structure.Kind == Int {
		return strconv.FormatInt(v.Int(), 10)
	}
	return strconv.FormatUint(v.Uint(), 10)
}

// SetDigits sets an integer from decimal text. It reports whether the text is a valid integer that fits the type.
func (v Value) SetDigits(digits string) bool {
	if v.Type.Structure.Kind == Int {
		n, err := strconv.ParseInt(digits, 10, 64)
		return err == nil && v.SetInt(n)
	}
	n, err := strconv.ParseUint(digits, 10, 64)
	return err == nil && v.SetUint(n)
}

// OverflowError returns the error for a number, in the given digits, that t cannot hold.
func (t *Type) OverflowError(digits string) error {
	return fmt.Errorf("the number %.40s does not fit the type %v; change the number, or widen the field", digits, t.Go)
}

// Float32 returns a float32, to be read or set.
func (v Value) Float32() *float32 { return mem.As[float32](v.at) }

// Float64 returns a float64, to be read or set.
func (v Value) Float64() *float64 { return mem.As[float64](v.at) }

// Float returns a float of either size.
func (v Value) Float() float64 {
	if v.Type.Size == 4 {
		return float64(*v.Float32())
	}
	return *v.Float64()
}

// SetFloat sets a float of either size.
func (v Value) SetFloat(f float64) {
	if v.Type.Size == 4 {
		*v.Float32() = float32(f)
	} else {
		*v.Float64() = f
	}
}

// Halves returns the real and the imaginary part of a complex number.
func (v Value) Halves() List {
	if v.Type.Size == 8 {
		return List{For[float32](), 2, v.at}
	}
	return List{For[float64](), 2, v.at}
}

// The library compares floats by their bits, so 0 and -0 differ, and a NaN equals itself. In memory a NaN keeps the
// bits that it has. But processors disagree on the bits of the NaNs that they produce, so in a file, a hash or a packet
// every NaN is replaced by storedNaN32 or storedNaN64.
const (
	storedNaN32 = 0x7fc00000
	storedNaN64 = 0x7ff8000000000001

	infinity32 = 0xff << 23
	infinity64 = 0x7ff << 52
)

// StoredBits32 returns the bits of f for a file, a hash or a packet. Every NaN gives the same bits.
func StoredBits32(f float32) uint32 {
	bits := math.Float32bits(f)
	if bits&^(1<<31) > infinity32 {
		return storedNaN32
	}
	return bits
}

// StoredBits64 returns the bits of f for a file, a hash or a packet. Every NaN gives the same bits.
func StoredBits64(f float64) uint64 {
	bits := math.Float64bits(f)
	if bits&^(1<<63) > infinity64 {
		return storedNaN64
	}
	return bits
}
