//go:build !purego && !race

package kernel

import "github.com/entities/entities/internal/mem"

const (
	vectorSize = 16   // bytes
	maxVectors = 8192 // in one call, since assembly cannot be preempted
)

// AddScaled32 does dst += src*k on fragments of the given number of float32s.
func AddScaled32(r Rows, lanes int, k float32) {
	addScaled(r, lanes, k, 4)
}

// AddScaled64 does dst += src*k on fragments of the given number of float64s.
func AddScaled64(r Rows, lanes int, k float64) {
	addScaled(r, lanes, k, 8)
}

// addScaled cuts the fragments into strips, and does one strip at a time. A strip is the same bytes of every row: as
// many as fill a vector, or half a vector. A float that is left over is done in portable Go.
func addScaled[F float32 | float64](r Rows, lanes int, k F, laneSize uintptr) {
	if size := uintptr(lanes) * laneSize; r.DstStride == size && r.SrcStride == size && size != vectorSize {
		total := size * uintptr(r.Len) // with no gaps, it is all one row of floats
		addStrip(Rows{r.Dst, r.Src, vectorSize, vectorSize, int(total / vectorSize)}, int(vectorSize/laneSize), k, laneSize)
		if rest := total % vectorSize; rest > 0 {
			AddScaledOne(mem.Add(r.Dst, total-rest), mem.Add(r.Src, total-rest), int(rest/laneSize), k)
		}
		return
	}
	done := 0
	for width := int(vectorSize / laneSize); width >= 2; width /= 2 {
		for ; lanes-done >= width; done += width {
			addStrip(r.shifted(uintptr(done)*laneSize), width, k, laneSize)
		}
	}
	if done < lanes {
		portable(r.shifted(uintptr(done)*laneSize), lanes-done, k)
	}
}

func (r Rows) shifted(by uintptr) Rows {
	if r.Len > 0 {
		r.Dst, r.Src = mem.Add(r.Dst, by), mem.Add(r.Src, by)
	}
	return r
}

func addStrip[F float32 | float64](r Rows, lanes int, k F, laneSize uintptr) {
	for row := 0; row < r.Len; {
		dst, src := mem.Add(r.Dst, uintptr(row)*r.DstStride), mem.Add(r.Src, uintptr(row)*r.SrcStride)
		n := min(maxVectors, r.Len-row)
		var done int
		switch {
		case laneSize == 8:
			done = addVectors2x64(dst, src, r.DstStride, r.SrcStride, n, float64(k))
		case lanes == 4:
			done = addVectors4x32(dst, src, r.DstStride, r.SrcStride, n, float32(k))
		default:
			done = addVectors2x32(dst, src, r.DstStride, r.SrcStride, n, float32(k))
		}
		if done == 0 {
			AddScaledOne(dst, src, lanes, k)
			done = 1
		}
		row += done
	}
}

// The addVectors functions do up to n rows, and return how many they have done. They stop before a row whose result has
// a NaN, because arm64 would choose a different NaN than amd64 does.

//go:noescape
func addVectors2x64(dst, src mem.Addr, dstStride, srcStride uintptr, n int, k float64) int

//go:noescape
func addVectors4x32(dst, src mem.Addr, dstStride, srcStride uintptr, n int, k float32) int

//go:noescape
func addVectors2x32(dst, src mem.Addr, dstStride, srcStride uintptr, n int, k float32) int
