//go:build !purego && !race

package kernel

import "github.com/entities/entities/internal/mem"

const (
	// maxLanes is the most floats of a fragment that the SSE2 code takes. A wider fragment is done in strips of that
	// many floats.
	maxLanes = 4
	// maxRows and maxBytes bound the work of one call into assembly, since assembly cannot be preempted.
	maxRows  = 4096
	maxBytes = 1 << 17
	// step is how many bytes the AVX2 code takes at a time.
	step = 32
)

// useAVX2 is a variable so that tests can take each path.
var useAVX2 = hasAVX2()

func hasAVX2() bool {
	const (
		osSavesRegisters, avx = 1 << 27, 1 << 28 // in ECX of leaf 1
		xmmAndYMM             = 1<<1 | 1<<2      // in XCR0
		avx2                  = 1 << 5           // in EBX of leaf 7
	)
	if top, _, _ := cpuid(0); top < 7 {
		return false
	}
	// XGETBV faults unless the OS saves the registers.
	if _, _, features := cpuid(1); features&osSavesRegisters == 0 || features&avx == 0 {
		return false
	}
	_, features, _ := cpuid(7)
	return xcr0()&xmmAndYMM == xmmAndYMM && features&avx2 != 0
}

// AddScaled32 does dst += src*k on fragments of the given number of float32s.
func AddScaled32(r Rows, lanes int, k float32) {
	r, lanes = inSteps(r, lanes, 4, func(dst, src mem.Addr, bytes uintptr) { addScaledAVX32(dst, src, bytes, k) })
	inStrips(r, lanes, 4, func(dst, src mem.Addr, rows, lanes int) {
		addScaled32(dst, src, r.DstStride, r.SrcStride, rows, lanes, k)
	})
}

// AddScaled64 does dst += src*k on fragments of the given number of float64s.
func AddScaled64(r Rows, lanes int, k float64) {
	r, lanes = inSteps(r, lanes, 8, func(dst, src mem.Addr, bytes uintptr) { addScaledAVX64(dst, src, bytes, k) })
	inStrips(r, lanes, 8, func(dst, src mem.Addr, rows, lanes int) {
		addScaled64(dst, src, r.DstStride, r.SrcStride, rows, lanes, k)
	})
}

// inSteps does as much of the work as the AVX2 code can. That code needs fragments without gaps between them, which it
// treats as one long array of floats, step bytes at a time. The results are the rows and the lanes that are left to do:
// all of them if AVX2 does not apply, and otherwise a tail of less than one step.
func inSteps(r Rows, lanes int, laneSize uintptr, do func(dst, src mem.Addr, bytes uintptr)) (Rows, int) {
	size := uintptr(lanes) * laneSize
	if !useAVX2 || r.DstStride != size || r.SrcStride != size {
		return r, lanes
	}
	total := size * uintptr(r.Len)
	whole := total &^ (step - 1)
	for at := uintptr(0); at < whole; at += maxBytes {
		do(mem.Add(r.Dst, at), mem.Add(r.Src, at), min(maxBytes, whole-at))
	}
	if whole == total {
		return Rows{}, 0
	}
	return Rows{Dst: mem.Add(r.Dst, whole), Src: mem.Add(r.Src, whole), Len: 1}, int((total - whole) / laneSize)
}

// inStrips splits r into pieces of at most maxRows rows and maxLanes floats, and calls do for each piece.
func inStrips(r Rows, lanes int, laneSize uintptr, do func(dst, src mem.Addr, rows, lanes int)) {
	for row := 0; row < r.Len; row += maxRows {
		for lane := 0; lane < lanes; lane += maxLanes {
			offset := uintptr(lane) * laneSize
			dst, src := mem.Add(r.Dst, uintptr(row)*r.DstStride+offset), mem.Add(r.Src, uintptr(row)*r.SrcStride+offset)
			do(dst, src, min(maxRows, r.Len-row), min(maxLanes, lanes-lane))
		}
	}
}

//go:noescape
func addScaled32(dst, src mem.Addr, dstStride, srcStride uintptr, rows, lanes int, k float32)

//go:noescape
func addScaled64(dst, src mem.Addr, dstStride, srcStride uintptr, rows, lanes int, k float64)

//go:noescape
func addScaledAVX32(dst, src mem.Addr, bytes uintptr, k float32)

//go:noescape
func addScaledAVX64(dst, src mem.Addr, bytes uintptr, k float64)

func cpuid(leaf uint32) (eax, ebx, ecx uint32)

func xcr0() uint32
