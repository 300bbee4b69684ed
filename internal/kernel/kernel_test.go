package kernel

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/entities/entities/internal/mem"
)

func TestKernelsGiveTheBitsOfThePortableTwin(t *testing.T) {
	t.Run("float32", rapid.MakeCheck(agree(AddScaled32, func(bits uint64) float32 { return math.Float32frombits(uint32(bits)) })))
	t.Run("float64", rapid.MakeCheck(agree(AddScaled64, math.Float64frombits)))
}

func agree[F float32 | float64](kernel func(Rows, int, F), fromBits func(uint64) F) func(*rapid.T) {
	return func(t *rapid.T) {
		lanes, gap := rapid.IntRange(1, 11).Draw(t, "lanes"), rapid.IntRange(0, 3).Draw(t, "gap")
		rows := rapid.SampledFrom([]int{1, 2, 3, 5, 17, 4097}).Draw(t, "rows")
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		number := func() F {
			special := []F{fromBits(random.Uint64()), fromBits(random.Uint64N(99)), F(math.Inf(1)), F(math.Copysign(0, -1))}
			if i := random.IntN(12); i < len(special) {
				return special[i]
			}
			return F(random.NormFloat64())
		}
		width, k := 2*lanes+gap, number()
		got := make([]F, rows*width)
		for i := range got {
			got[i] = number()
		}
		want := slices.Clone(got)
		over := func(data []F) Rows {
			return Rows{mem.Of(&data[0]), mem.Of(&data[lanes+gap]), uintptr(width) * reflect.TypeFor[F]().Size(), rows}
		}
		kernel(over(got), lanes, k)
		portable(over(want), lanes, k)
		for i := range want {
			g, w := float64(got[i]), float64(want[i])
			if math.Float64bits(g) != math.Float64bits(w) && (!math.IsNaN(g) || !math.IsNaN(w)) {
				t.Fatalf("number %d is %x, not %x", i, g, w)
			}
		}
	}
}
