// Package kernel does arithmetic on fragments that lie a fixed stride apart. It
// has a version in amd64 assembly and a portable one, which give the same bits,
// except that a NaN may be any NaN. The build tag purego picks the portable one, and so
// does a race build, as the race detector cannot see into assembly.
package kernel

import "github.com/entities/entities/internal/mem"

// Rows is Len pairs of fragments. The i'th pair is Stride*i bytes after Dst and
// Src. Two fragments are either the same or do not overlap.
type Rows struct {
	Dst, Src mem.Addr
	Stride   uintptr
	Len      int
}

// portable does dst += src*k on the first lanes floats of each pair.
func portable[F float32 | float64](r Rows, lanes int, k F) {
	for i := range r.Len {
		dst := mem.Slice[F](mem.Add(r.Dst, uintptr(i)*r.Stride), lanes)
		src := mem.Slice[F](mem.Add(r.Src, uintptr(i)*r.Stride), lanes)
		for lane := range dst {
			dst[lane] += F(src[lane] * k) //nolint:unconvert // the conversion forbids a fused multiply-add
		}
	}
}
