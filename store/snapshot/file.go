package snapshot

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/entities/entities/internal/save/image"
	"github.com/entities/entities/internal/save/schema"
	"github.com/entities/entities/internal/world"
	"github.com/entities/entities/store"
)

// SaveFile saves w to a file: in JSON if the name ends in .json, and otherwise in
// the binary format. It is atomic and synced. Whatever happens, be it a kill or a
// full disk, the file is afterwards the old save or the new one, whole. A kill can
// leave a temporary file beside it, whose name ends in .tmp.
func SaveFile(path string, w *store.World) error {
	return attempt(fmt.Sprintf("snapshot.SaveFile(%q)", path), func() {
		encode := image.Binary
		if strings.EqualFold(filepath.Ext(path), ".json") {
			encode = image.JSON
		}
		schema.Check(replaceFile(path, encode((*world.World)(w))))
	})
}

// LoadFile is [Load] from a file, in either format whatever its name. If there is
// no such file, the error wraps [fs.ErrNotExist].
func LoadFile(path string, w *store.World, options ...Option) error {
	op := fmt.Sprintf("snapshot.LoadFile(%q)", path)
	file, err := os.Open(path)
	if err != nil {
		return fmt.Errorf("%s: %w", op, err)
	}
	defer func() { _ = file.Close() }() // it was only read
	return load(op, file, w, options)
}

func replaceFile(path string, data []byte) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target // so that a link stays a link
	}
	old, err := os.Stat(path)
	if err == nil && !old.Mode().IsRegular() {
		return errors.New("the path is not a regular file; give the name of one, or use Save")
	}
	dir := filepath.Dir(path)
	temporary, err := os.OpenFile(filepath.Join(dir, "."+rand.Text()+".tmp"), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return fmt.Errorf("cannot create a file in the folder %q: %w", dir, errors.Unwrap(err))
	}
	if old != nil {
		_ = temporary.Chmod(old.Mode().Perm()) // some file systems have no permissions
	}
	_, err = temporary.Write(data)
	if err = cmp.Or(err, temporary.Sync(), temporary.Close()); err == nil {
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
