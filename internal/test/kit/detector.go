package kit

import (
	"runtime/debug"
	"slices"
)

// PoolsLeak reports whether sync.Pool drops values on purpose, as it does under the race detector. Code that uses one then allocates.
func PoolsLeak() bool {
	info, known := debug.ReadBuildInfo()
	return known && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}
