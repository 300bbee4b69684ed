//go:build !unix

package snapshot

import (
	"io/fs"
	"os"
)

// keepOwner does nothing where package os cannot set an owner.
func keepOwner(*os.File, fs.FileInfo) {}
