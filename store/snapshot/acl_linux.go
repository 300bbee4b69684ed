package snapshot

import (
	"encoding/binary"
	"errors"
	"os"
	"slices"
	"syscall"
)

// Linux keeps a file's access control list in an extended attribute: a header, and then entries of a 16-bit tag, 16 bits
// of permissions and a 32-bit user or group. See acl(5).
const (
	aclAttribute  = "system.posix_acl_access"
	aclHeaderSize = 4
	aclEntrySize  = 8
	aclMaxSize    = 1 << 16

	aclOwningGroup = 0x04
	aclNamedGroup  = 0x08
	aclMask        = 0x10
	aclOthers      = 0x20
)

// keepACL gives a new file the access control list of the one at path, which sets its mode too. It reports whether
// neither file has a list now. Only then is the old mode safe to copy, since with a list its group bits are the mask.
func keepACL(file *os.File, path string, hasSameGroup bool) (needsMode bool) {
	list := make([]byte, aclMaxSize)
	n, err := syscall.Getxattr(path, aclAttribute, list)
	switch {
	case meansNoACL(err):
		err = syscall.Removexattr(file.Name(), aclAttribute) // which the new file may have from its folder
		return err == nil || meansNoACL(err)
	case err != nil || n < aclHeaderSize:
		return false
	case !hasSameGroup:
		narrowForAnotherGroup(list[aclHeaderSize:n])
	}
	_ = syscall.Setxattr(file.Name(), aclAttribute, list[:n], 0)
	return false
}

func meansNoACL(err error) bool {
	return errors.Is(err, syscall.ENODATA) || errors.Is(err, errors.ErrUnsupported)
}

// narrowForAnotherGroup leaves the owning group and the others only what every group and the others had, since anyone
// without an entry of their own may now count as either.
func narrowForAnotherGroup(entries []byte) {
	shared := byte(0o7)
	for entry := range slices.Chunk(entries, aclEntrySize) {
		if tag := binary.LittleEndian.Uint16(entry); tag&(aclOwningGroup|aclNamedGroup|aclMask|aclOthers) != 0 {
			shared &= entry[2]
		}
	}
	for entry := range slices.Chunk(entries, aclEntrySize) {
		if tag := binary.LittleEndian.Uint16(entry); tag&(aclOwningGroup|aclOthers) != 0 {
			entry[2] = shared
		}
	}
}
