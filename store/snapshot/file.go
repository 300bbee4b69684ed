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

// SaveFile saves w to a file: in JSON if the name ends in .json or .jsonc, and otherwise in the binary format. The
// write is atomic and is synced to disk. Even if the process is killed or the disk is full, the file afterwards holds
// either the complete old save or the complete new save. A killed process can leave a temporary file in the same
// folder, with a name that ends in .tmp.
//
// Like [os.WriteFile], SaveFile follows symbolic links, even to a file that does not exist yet, and fails if it has no
// permission to write the file. Unlike os.WriteFile, it creates a new file and renames it over the old file. So it also
// needs permission to write the folder, and other hard links to the old file keep the old save.
//
// On Unix the new file gets the old file's permissions, and on Linux also its ACL. It gets the old file's owner and
// group where the system allows. If the group cannot be kept, the permissions are narrowed so that nobody gains access.
//
// On Windows the old save is untouched until the new save is complete and synced, but the system does not promise that
// the final rename is atomic. The rename also fails while the file is open, whether in another program or in this one,
// for example for a [Peek].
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

// followLinks follows symbolic links from path, and returns the first path that is not a link. It leaves each ".." for
// the system to resolve. filepath.Join and filepath.Dir would cancel a ".." against the name before it, which is wrong
// if that name is a link to another folder.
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

// mayReplace checks that a save may replace what is at path. It returns the old file's information, or nil if there is
// no file. It returns an error if path is not a regular file, or is not writable.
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
	file, err := os.OpenFile(path, os.O_WRONLY, 0) // a rename alone would ignore the file's own permissions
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
	// Syncing the folder makes the rename durable. Where a folder cannot be synced, as on Windows, the file is still
	// complete.
	if folder, err := os.Open(dir); err == nil {
		_, _ = folder.Sync(), folder.Close()
	}
	return nil
}

// keepAccess gives the new file the owner, group and permissions of the old file at path. Some file systems have no
// permissions, so it reports no error. If the permissions cannot be set, only the new file's owner has access.
func keepAccess(file *os.File, path string, old fs.FileInfo) {
	hasSameGroup := keepOwner(file, old)
	if needsMode := keepACL(file, path, hasSameGroup); !needsMode {
		return
	}
	mode := old.Mode().Perm()
	if !hasSameGroup { // a user may have moved between "group" and "others", so give both only what both had
		shared := mode >> 3 & mode & 0o7
		mode = mode&0o700 | shared<<3 | shared
	}
	_ = file.Chmod(mode)
}
