package asset

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/entities/entities/internal/level"
)

// A Disk says where the files are, and how much of each to read.
type Disk struct {
	Files fs.FS
	// Prefabs holds the files that $like names. If it is nil, they are in Files.
	Prefabs fs.FS
	// MaxBytes is the size of the largest file that a Loader accepts.
	MaxBytes int64
}

// A path names a file on a Disk.
type path struct {
	name      string
	inPrefabs bool
}

// A content is the result of reading a file.
type content struct {
	data []byte
	err  error
}

func (d Disk) read(p path) content {
	fsys := d.Files
	if p.inPrefabs {
		fsys = d.Prefabs
	}
	file, err := level.OpenFile(fsys, p.name)
	if err != nil {
		return content{err: err}
	}
	defer func() { _ = file.Close() }()                         // it was only read
	data, err := io.ReadAll(io.LimitReader(file, d.MaxBytes+1)) // one byte more, so that the Loader refuses it
	return content{data, err}
}

// contents holds the files that have been read.
type contents map[path]content

// includes reports whether c has every file in files, with the same bytes and the same error. A file that c lacks is
// first read from disk and added to c.
func (c contents) includes(files contents, disk Disk) bool {
	for p, wanted := range files {
		if _, isRead := c[p]; !isRead {
			c[p] = disk.read(p)
		}
		if !bytes.Equal(c[p].data, wanted.data) || fmt.Sprint(c[p].err) != fmt.Sprint(wanted.err) {
			return false
		}
	}
	return true
}

func (c contents) hasMissing() bool {
	for _, file := range c {
		if errors.Is(file.err, fs.ErrNotExist) {
			return true
		}
	}
	return false
}
