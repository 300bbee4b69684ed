package codec

import (
	"encoding/binary"
	"math"
)

// A float that is rounded to a step is encoded as a signed varint: twice its number of steps. With a step of 0.25, the
// float 1.5 is 6 steps, and is written as 12. A float that cannot be rounded (NaN, an infinity, or maxSteps steps or
// more) is written as the odd marker unrounded, followed by the float64 itself.
const unrounded = 1

// maxSteps bounds the number of steps that is sent as an integer. From there on, adjacent floats are about a step or
// more apart, so there is nothing left to round away.
const maxSteps = 1 << 52

func appendRounded(b []byte, f, step float64) []byte {
	steps := round(f / step)
	if math.Abs(steps) < maxSteps {
		return binary.AppendVarint(b, 2*int64(steps))
	}
	b = binary.AppendVarint(b, unrounded)
	return appendFloat64(b, f)
}

// Rounded reads a float that was written with a step.
func (r *Reader) Rounded(step float64) float64 {
	twice := r.Int()
	if twice%2 != 0 {
		return r.Float64()
	}
	return multiple(twice/2, step, stepsPerUnit(step))
}

// stepsPerUnit returns 1/step if that is a whole number above 1, such as 100 for a step of 0.01. Otherwise it returns
// 0.
func stepsPerUnit(step float64) float64 {
	if perUnit := math.Round(1 / step); perUnit > 1 && 1/perUnit == step {
		return perUnit
	}
	return 0
}

// multiple returns n times step. perUnit is the result of stepsPerUnit. For a step such as 0.01, dividing n by 100
// gives the float that is nearest to the decimal value, whereas multiplying by 0.01 may not.
func multiple(n int64, step, perUnit float64) float64 {
	if perUnit != 0 {
		return float64(n) / perUnit
	}
	return float64(n) * step
}

// round is a faster math.Round. The constant is the largest float below 0.5. With 0.5 itself, the addition could round
// up, and turn a value just below a half into 1.
func round(f float64) float64 { return math.Trunc(f + math.Copysign(0.49999999999999994, f)) }
