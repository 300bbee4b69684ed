//go:build !linux

package snapshot

import "os"

// keepACL does nothing where the standard library cannot read an access control list.
func keepACL(*os.File, string, bool) (needsMode bool) { return true }
