//go:build unix

package snapshot

import (
	"io/fs"
	"os"
	"syscall"
)

// keepOwner gives a new file the group and the owner of the file that it replaces, as far as this process is permitted
// to. It reports whether the group was kept.
func keepOwner(file *os.File, old fs.FileInfo) (hasSameGroup bool) {
	const unchanged = -1
	stat, ok := old.Sys().(*syscall.Stat_t)
	if !ok {
		return false
	}
	err := file.Chown(unchanged, int(stat.Gid))
	_ = file.Chown(int(stat.Uid), unchanged)
	return err == nil
}
