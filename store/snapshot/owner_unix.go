//go:build unix

package snapshot

import (
	"io/fs"
	"os"
	"syscall"
)

// keepOwner gives a new file the group and the owner of the one that it replaces, as far as this process may.
func keepOwner(file *os.File, old fs.FileInfo) {
	const unchanged = -1
	if stat, ok := old.Sys().(*syscall.Stat_t); ok {
		_ = file.Chown(unchanged, int(stat.Gid))
		_ = file.Chown(int(stat.Uid), unchanged)
	}
}
