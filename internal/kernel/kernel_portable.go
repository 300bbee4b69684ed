//go:build !(amd64 || arm64) || purego || race

package kernel

// AddScaled32 does dst += src*k on fragments of the given number of float32s.
func AddScaled32(r Rows, lanes int, k float32) { portable(r, lanes, k) }

// AddScaled64 does dst += src*k on fragments of the given number of float64s.
func AddScaled64(r Rows, lanes int, k float64) { portable(r, lanes, k) }
