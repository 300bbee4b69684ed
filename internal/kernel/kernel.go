// Package kernel does arithmetic on fragments of floats that lie a fixed stride apart. Each float of a fragment is
// called a lane, as in SIMD.
//
// There are four implementations: portable Go, NEON, SSE2, and AVX2 for fragments without gaps between them. All give
// the same bits. The build tag purego selects the portable implementation. So does a race build, because the race
// detector cannot see into assembly.
package kernel

import (
	"math"
	"reflect"
	"slices"

	"github.com/entities/entities/internal/mem"
)

// Rows describes Len pairs of fragments. Pair i is at Dst+i*DstStride and Src+i*SrcStride. Any two fragments must
// either be the same or not overlap.
type Rows struct {
	Dst, Src             mem.Addr
	DstStride, SrcStride uintptr
	Len                  int
}

// AddScaled does dst += src*k on fragments of the given number of floats.
func AddScaled[F float32 | float64](r Rows, lanes int, k F) {
	if reflect.TypeFor[F]().Kind() == reflect.Float32 {
		AddScaled32(r, lanes, float32(k))
	} else {
		AddScaled64(r, lanes, float64(k))
	}
}

// portable does dst += src*k on the first lanes floats of each pair.
func portable[F float32 | float64](r Rows, lanes int, k F) {
	for i := range r.Len {
		AddScaledOne(mem.Add(r.Dst, uintptr(i)*r.DstStride), mem.Add(r.Src, uintptr(i)*r.SrcStride), lanes, k)
	}
}

// AddScaledOne does dst += src*k on one pair of fragments, each of the given number of floats.
func AddScaledOne[F float32 | float64](dst, src mem.Addr, lanes int, k F) {
	mem.Inline(func() bool { // inlined, as a call would take as long as the work
		d, s := mem.Slice[F](dst, lanes), mem.Slice[F](src, lanes)
		for lane := range d {
			sum := d[lane] + F(s[lane]*k) //nolint:unconvert // the conversion forbids a fused multiply-add
			if math.IsNaN(float64(sum)) {
				sum = chooseNaN(d[lane], s[lane], k)
			}
			d[lane] = sum
		}
		return true
	})
}

// chooseNaN returns the NaN that amd64 produces for d + s*k: the first of d, s and k that is a NaN, made quiet, or
// amd64's default NaN if none of them is. Go leaves that choice to the compiler and the processor, so it is made here
// to give the same bits everywhere.
func chooseNaN[F float32 | float64](d, s, k F) (nan F) {
	first := slices.IndexFunc([]F{d, s, k}, func(f F) bool { return math.IsNaN(float64(f)) })
	nan = []F{F(math.Inf(-1)), d, s, k}[first+1]
	if reflect.TypeFor[F]().Kind() == reflect.Float32 {
		*mem.As[uint32](mem.Of(&nan)) |= 1 << 22
	} else {
		*mem.As[uint64](mem.Of(&nan)) |= 1 << 51
	}
	return nan
}
