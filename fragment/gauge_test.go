package fragment_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/entities/entities/fragment"
)

func TestGaugeNeverOverflows(t *testing.T) {
	t.Run("int8", everyStep[int8])
	t.Run("uint8", everyStep[uint8])
}

func everyStep[N int8 | uint8](t *testing.T) {
	for _, top := range []N{0, 1, 100, 127, ^N(0)} {
		for pair := range 1 << 16 {
			value, n := N(pair), N(pair>>8)
			clamp := func(x int) N { return N(max(0, min(x, int(top)))) }
			added, subtracted := fragment.Gauge[N]{Value: value, Max: top}, fragment.Gauge[N]{Value: value, Max: top}
			added.Add(n)
			subtracted.Sub(n)
			start := int(clamp(int(value)))
			if added.Value != clamp(start+int(n)) || subtracted.Value != clamp(start-int(n)) {
				t.Fatalf("%d of %d, plus and minus %d: got %d and %d", value, top, n, added.Value, subtracted.Value)
			}
		}
	}
}

func TestGaugeOfFloats(t *testing.T) {
	g := fragment.Full(2.0)
	g.Sub(0.5)
	g.Add(math.NaN())
	g.Sub(math.NaN())
	assert.Equal(t, 0.75, g.Fraction())
	g.Add(math.Inf(1))
	assert.Equal(t, 2.0, g.Value)
	g.Sub(math.Inf(1))
	assert.True(t, g.Empty())

	assert.Equal(t, 1.0, fragment.Full(math.Inf(1)).Fraction())
	assert.Zero(t, fragment.Full(math.NaN()))
	assert.Zero(t, fragment.Gauge[int]{}.Fraction())
}
