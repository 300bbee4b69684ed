//go:build !purego && !race

package kernel

import "github.com/entities/entities/internal/mem"

const (
	// maxLanes is the widest fragment that the assembly takes; a wider one is done in strips.
	maxLanes = 4
	// maxRows bounds one call, since assembly cannot be preempted.
	maxRows = 4096
)

// AddScaled32 does dst += src*k on fragments of the given number of float32s.
func AddScaled32(r Rows, lanes int, k float32) {
	inStrips(r, lanes, 4, func(dst, src mem.Addr, rows, lanes int) { addScaled32(dst, src, r.Stride, rows, lanes, k) })
}

// AddScaled64 does dst += src*k on fragments of the given number of float64s.
func AddScaled64(r Rows, lanes int, k float64) {
	inStrips(r, lanes, 8, func(dst, src mem.Addr, rows, lanes int) { addScaled64(dst, src, r.Stride, rows, lanes, k) })
}

func inStrips(r Rows, lanes int, laneSize uintptr, do func(dst, src mem.Addr, rows, lanes int)) {
	for row := 0; row < r.Len; row += maxRows {
		for lane := 0; lane < lanes; lane += maxLanes {
			offset := uintptr(row)*r.Stride + uintptr(lane)*laneSize
			do(mem.Add(r.Dst, offset), mem.Add(r.Src, offset), min(maxRows, r.Len-row), min(maxLanes, lanes-lane))
		}
	}
}

//go:noescape
func addScaled32(dst, src mem.Addr, stride uintptr, rows, lanes int, k float32)

//go:noescape
func addScaled64(dst, src mem.Addr, stride uintptr, rows, lanes int, k float64)
