package fragment

import (
	"fmt"

	"golang.org/x/exp/constraints"
)

// Gauge is a value kept between zero and a maximum, such as health or fuel. Its methods never overflow. If Value has
// been set outside that range, they clamp it first. So a gauge whose Max was left at zero is empty after its first Add
// or Sub.
type Gauge[N constraints.Integer | constraints.Float] struct {
	Value N
	Max   N
}

// Full returns a gauge filled to maximum. A negative or NaN maximum counts as zero.
func Full[N constraints.Integer | constraints.Float](maximum N) Gauge[N] {
	maximum = atLeastZero(maximum)
	return Gauge[N]{Value: maximum, Max: maximum}
}

// Add raises the value by n, up to Max. A negative n lowers it; NaN does nothing.
func (g *Gauge[N]) Add(n N) {
	value, top := g.clamped()
	switch {
	case n > 0 && (value == top || n >= top-value):
		value = top
	case n > 0:
		value = min(value+n, top)
	case n < 0:
		value = atLeastZero(value + n)
	}
	g.Value = value
}

// Sub lowers the value by n, down to zero. A negative n raises it; NaN does nothing.
func (g *Gauge[N]) Sub(n N) {
	value, top := g.clamped()
	switch {
	case n > 0 && n >= value:
		value = 0
	case n > 0:
		value -= n
	case n < 0 && (value == top || n <= value-top):
		value = top
	case n < 0:
		value = min(value-n, top)
	}
	g.Value = value
}

// Empty reports whether nothing is left.
func (g Gauge[N]) Empty() bool { return atLeastZero(g.Value) == 0 }

// Fraction returns how full the gauge is, from 0 to 1. It returns 0 if Max is 0.
func (g Gauge[N]) Fraction() float64 {
	switch value, top := g.clamped(); value {
	case 0:
		return 0
	case top:
		return 1
	default:
		return float64(value) / float64(top)
	}
}

// Validate returns an error unless Value is from zero to Max. It is called when a level is loaded, and when a value is
// edited in the live inspector.
func (g Gauge[N]) Validate() error {
	if g.Value >= 0 && g.Value <= g.Max {
		return nil
	}
	return fmt.Errorf("its Value is %v, but must be from 0 to its Max, which is %v", g.Value, g.Max)
}

func (g Gauge[N]) clamped() (value, top N) {
	top = atLeastZero(g.Max)
	return min(atLeastZero(g.Value), top), top
}

// atLeastZero differs from max(n, 0) in turning NaN into zero.
func atLeastZero[N constraints.Integer | constraints.Float](n N) N {
	if n > 0 {
		return n
	}
	return 0
}
