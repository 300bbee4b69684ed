package kernel

import (
	"os"
	"runtime/debug"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/entities/entities/internal/mem"
)

// The floats end, or begin, at a page that may not be touched, so that even a read beside them faults.
func TestKernelsTouchNothingPastTheirSlices(t *testing.T) {
	page := os.Getpagesize()
	memory, err := syscall.Mmap(-1, 0, 3*page, syscall.PROT_NONE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	require.NoError(t, err)
	defer func() { require.NoError(t, syscall.Munmap(memory)) }()
	open := memory[page : 2*page]
	require.NoError(t, syscall.Mprotect(open, syscall.PROT_READ|syscall.PROT_WRITE))
	for name, take := range paths {
		t.Run(name, func(t *testing.T) {
			take(t)
			debug.SetPanicOnFault(true)
			for lanes := 1; lanes <= 5; lanes++ {
				for rows := 1; rows <= 40; rows++ {
					for _, laneSize := range []int{4, 8} {
						size := uintptr(lanes * laneSize)
						first, last := mem.Of(&open[0]), mem.Of(&open[page-rows*lanes*laneSize])
						for _, r := range []Rows{{first, last, size, size, rows}, {last, first, size, size, rows}} {
							require.NotPanics(t, func() {
								if laneSize == 4 {
									AddScaled32(r, lanes, 2)
								} else {
									AddScaled64(r, lanes, 2)
								}
							})
						}
					}
				}
			}
		})
	}
}
