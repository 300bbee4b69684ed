package save

import (
	"math"
	"strconv"

	"github.com/entities/entities/internal/jsonc"
)

// A floatSpeller formats floats for JSON. It is a small cache, indexed by a hash of the value, of the texts of floats
// that have a fraction. Such floats are the slowest to format, and a game repeats the same speeds and sizes many times.
type floatSpeller [1 << spellerBits]spelledFloat

const spellerBits = 6

type spelledFloat struct {
	value  float64
	bits   uint8
	length uint8
	text   [maxFloatText]byte
}

const maxFloatText = len("-2.2250738585072014e-308")

// append appends f. bits is its size, 32 or 64.
func (s *floatSpeller) append(b []byte, f float64, bits int) []byte {
	if f == math.Trunc(f) || math.IsNaN(f) {
		return appendWhole(b, f, bits)
	}
	const scatter = 0x9e3779b97f4a7c15
	known := &s[math.Float64bits(f)*scatter>>(64-spellerBits)]
	if known.value == f && known.bits == uint8(bits) {
		return append(b, known.text[:known.length]...)
	}
	format := byte('f')
	if math.Abs(f) < 1 {
		format = 'g'
	}
	start := len(b)
	b = strconv.AppendFloat(b, f, format, -1, bits)
	known.value = f
	known.bits = uint8(bits)
	known.length = uint8(copy(known.text[:], b[start:]))
	return b
}

// appendWhole appends a float that has no fraction, or NaN or an infinity. Up to 2^64 it writes every digit and no
// exponent, so that the value still loads exactly if the field later becomes an integer.
func appendWhole(b []byte, f float64, bits int) []byte {
	isNegativeZero := f == 0 && math.Signbit(f)
	switch size := math.Abs(f); {
	case size < 1<<63 && !isNegativeZero:
		return strconv.AppendInt(b, int64(f), 10)
	case size <= 1<<64:
		return strconv.AppendFloat(b, f, 'f', 0, bits)
	case size <= math.MaxFloat64:
		return strconv.AppendFloat(b, f, 'e', -1, bits)
	}
	return jsonc.AppendString(b, strconv.FormatFloat(f, 'g', -1, bits)) // NaN or an infinity
}
