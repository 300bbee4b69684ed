package kernel

import (
	"bytes"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/entities/entities/internal/mem"
)

// paths has a function for each way through the kernel, which turns it on.
var paths = map[string]func(testing.TB){"default": func(testing.TB) {}}

func TestKernelsGiveTheBitsOfThePortableTwin(t *testing.T) {
	for name, take := range paths {
		t.Run(name, func(t *testing.T) {
			take(t)
			agree(t, AddScaled32, func(bits uint64) float32 { return math.Float32frombits(uint32(bits)) }, 0xff<<23)
			agree(t, AddScaled64, math.Float64frombits, 0x7ff<<52)
		})
	}
}

// agree compares whole buffers, so it also sees a write beside the fragments.
func agree[F float32 | float64](t *testing.T, kernel func(Rows, int, F), fromBits func(uint64) F, exponent uint64) {
	random, size := rand.New(rand.NewPCG(1, 2)), reflect.TypeFor[F]().Size()
	number := func() F {
		special := []F{
			fromBits(random.Uint64()), fromBits(random.Uint64N(99)), fromBits(random.Uint64() | exponent), // a NaN with any payload
			F(math.Inf(1)), F(math.Inf(-1)), F(math.Copysign(0, -1)),
		}
		if i := random.IntN(14); i < len(special) {
			return special[i]
		}
		return F(random.NormFloat64())
	}
	try := func(lanes, rows, dstGap, srcGap, shift int) {
		src := 8 + rows*(lanes+dstGap) + random.IntN(8)
		got, k := make([]F, src+rows*(lanes+srcGap)+8), number()
		for i := range got {
			got[i] = number()
		}
		want := slices.Clone(got)
		over := func(data []F) Rows {
			return Rows{mem.Of(&data[shift]), mem.Of(&data[src]), uintptr(lanes+dstGap) * size, uintptr(lanes+srcGap) * size, rows}
		}
		kernel(over(got), lanes, k)
		portable(over(want), lanes, k)
		if n := len(got) * int(size); !bytes.Equal(mem.Slice[byte](mem.Of(&got[0]), n), mem.Slice[byte](mem.Of(&want[0]), n)) {
			t.Fatalf("%d rows of %d floats of %d bytes differ, with gaps of %d and %d, shifted by %d", rows, lanes, size, dstGap, srcGap, shift)
		}
	}
	for lanes := 1; lanes <= 9; lanes++ {
		for rows := range 70 {
			for shift := range 8 {
				try(lanes, rows, 0, 0, shift)
			}
			try(lanes, rows, random.IntN(3), random.IntN(3), 0)
		}
		try(lanes, 4097, 1, 0, 0)
		try(lanes, 40_001/lanes, 0, 0, 1)
	}
}
