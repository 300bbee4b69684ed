package snapshot

import (
	"encoding/binary"
	"errors"
	"os"
	"slices"
	"syscall"
)

// Linux keeps a file's access control list (ACL) in an extended attribute. The attribute is a header followed by
// entries. Each entry has a 16-bit tag, 16 bits of permissions and a 32-bit user or group ID. See acl(5).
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

// keepACL copies the ACL of the old file at path to the new file, which also sets the new file's mode. It returns true
// if neither file ends up with an ACL, in which case the caller must copy the old mode. Only then is the old mode safe
// to copy: on a file with an ACL, the group bits of the mode are the ACL's mask, not the group's permissions.
func keepACL(file *os.File, path string, hasSameGroup bool) (needsMode bool) {
	list := make([]byte, aclMaxSize)
	n, err := syscall.Getxattr(path, aclAttribute, list)
	switch {
	case meansNoACL(err):
		err = syscall.Removexattr(file.Name(), aclAttribute) // it may have inherited its folder's ACL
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

// narrowForAnotherGroup edits an ACL for a new file that could not get the old file's group. A user without a personal
// entry may then move into or out of the owning group, and must not gain access by that. So the entries for the owning
// group and for "others" keep only the permissions that every group, the mask and "others" all had.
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
