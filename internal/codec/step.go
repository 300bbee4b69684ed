package codec

import (
	"encoding/binary"
	"math"
)

// A float with a step is a signed varint: twice its number of steps, or else unrounded and then the float64 itself.
const unrounded = 1

// maxSteps bounds the multiples of a step that are sent as such. Past it, a float has no fraction of a step to lose.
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

// stepsPerUnit returns how many steps make 1, if that is a whole number above 1, and otherwise 0.
func stepsPerUnit(step float64) float64 {
	if perUnit := math.Round(1 / step); perUnit > 1 && 1/perUnit == step {
		return perUnit
	}
	return 0
}

// multiple returns n steps. For a step such as 0.01, dividing by 100 gives the float that is nearest to the decimal.
// Multiplying may not.
func multiple(n int64, step, perUnit float64) float64 {
	if perUnit != 0 {
		return float64(n) / perUnit
	}
	return float64(n) * step
}

// round is math.Round in a few instructions. The constant is the largest float below a half, so that the sum never
// rounds up by itself.
func round(f float64) float64 { return math.Trunc(f + math.Copysign(0.49999999999999994, f)) }
