package kit

import (
	"runtime/debug"
	"slices"
	"strings"
)

// PoolsLeak reports whether sync.Pool drops values on purpose, as it does under the race detector. Code that uses one
// then allocates.
func PoolsLeak() bool { return builtWith("-race", "true") }

// unoptimised reports whether the build is a debugger's, in which even a loop allocates.
func unoptimised() bool { return builtWith("-gcflags", "-N") }

func builtWith(flag, value string) bool {
	info, known := debug.ReadBuildInfo()
	return known && slices.ContainsFunc(info.Settings, func(s debug.BuildSetting) bool { return s.Key == flag && strings.Contains(s.Value, value) })
}
