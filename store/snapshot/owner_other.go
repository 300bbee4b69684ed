//go:build !unix

package snapshot

import (
	"io/fs"
	"os"
)

// keepOwner does nothing where files have no group that package os could set.
func keepOwner(*os.File, fs.FileInfo) (hasSameGroup bool) { return true }
