package snapshot

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/save/write"
	"github.com/entities/entities/store"
)

// SaveFile saves w to a file: in JSON if the name ends in .json or .jsonc, and otherwise in
// the binary format. It is atomic and synced. Whatever happens, be it a kill or a
// full disk, the file is afterwards the old save or the new one, whole. A kill can
// leave a temporary file beside it, whose name ends in .tmp.
//
// As [os.WriteFile] does, it follows symbolic links, also to a file that is not there
// yet, and fails if it may not write the file. Unlike that, it makes a new file: so it must be able to write the folder
// too, and other hard links keep the old save. On Unix the new file has the old one's permissions, on Linux with its
// ACL, and where the system allows its owner and group. If it cannot have that group, nobody gains access by it.
//
// On Windows the old save is untouched until the new one is whole and synced, but the system
// does not promise that the last step is atomic, and that step fails while the file is open: in another program, or in
// this one, as for a [Peek].
func SaveFile(path string, w *store.World) error {
	return saveFile("snapshot.SaveFile", path, ofWorld(w))
}

func saveFile(op, path string, from source) error {
	encode := write.Binary
	if ext := strings.ToLower(filepath.Ext(path)); ext == ".json" || ext == ".jsonc" {
		encode = write.JSON
	}
	return writeSave(fmt.Sprintf("%s(%q)", op, path), from, encode, func(data []byte) { fault.Check(replaceFile(path, data)) })
}

// followLinks returns the path that is no link, of the file that path leads to. It leaves each ".." to
// the system: filepath.Join and Dir would cancel it against the name before, which may be a link to elsewhere.
func followLinks(path string) string {
	for range 255 { // the caller's Stat refuses a longer chain
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if dir, _ := filepath.Split(path); !filepath.IsAbs(target) && !os.IsPathSeparator(target[0]) {
			target = dir + target
		}
		path = target
	}
	return path
}

// mayReplace returns what there is at path, or nil, unless that is not a file that may be written.
func mayReplace(path string) (fs.FileInfo, error) {
	old, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case !old.Mode().IsRegular():
		return nil, errors.New("the path is not a regular file; give the name of one, or use Save")
	}
	file, err := os.OpenFile(path, os.O_WRONLY, 0) // a rename would not ask the file's own permissions
	if err != nil {
		return nil, err
	}
	return old, file.Close()
}

func replaceFile(path string, data []byte) error {
	old, err := mayReplace(path)
	if err != nil {
		return err
	}
	path = followLinks(path)
	dir, _ := filepath.Split(path)
	dir = cmp.Or(dir, "."+string(filepath.Separator))
	mode := fs.FileMode(0o666)
	if old != nil {
		mode = 0o600 // so that nobody opens it before it has the old file's permissions
	}
	temporary, err := os.OpenFile(dir+"."+rand.Text()+".tmp", os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return fmt.Errorf("cannot create a file in the folder %q: %w", dir, errors.Unwrap(err))
	}
	if old != nil {
		keepAccess(temporary, path, old)
	}
	_, err = temporary.Write(data)
	err = cmp.Or(err, temporary.Sync(), temporary.Close())
	if err == nil {
		err = os.Rename(temporary.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(temporary.Name()))
	}
	// This makes the new name durable. Where a folder cannot be synced, as on Windows, the file is still whole.
	if folder, err := os.Open(dir); err == nil {
		_, _ = folder.Sync(), folder.Close()
	}
	return nil
}

// keepAccess opens a new file to those who may use the one at path. Some file systems have no permissions, so it
// reports no error. Whatever fails leaves the file to its owner alone.
func keepAccess(file *os.File, path string, old fs.FileInfo) {
	hasSameGroup := keepOwner(file, old)
	if needsMode := keepACL(file, path, hasSameGroup); !needsMode {
		return
	}
	mode := old.Mode().Perm()
	if !hasSameGroup { // so anyone may have changed places between the group and the others
		shared := mode >> 3 & mode & 0o7
		mode = mode&0o700 | shared<<3 | shared
	}
	_ = file.Chmod(mode)
}
