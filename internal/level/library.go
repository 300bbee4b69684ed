package level

import (
	"errors"
	"io"
	"io/fs"
	"path"
	"strings"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/save"
	"github.com/entities/entities/internal/save/read"
)

// maxDepth is how many files may lie below a level, each the prefab of the one before.
const maxDepth = 64

// A library has the prefabs of one level. All of them are opened and weighed before any is built, so that those which
// multiply each other are refused before the work is done.
type library struct {
	*read.Loader
	openFile   func(name string) (io.ReadCloser, error)
	prefabs    map[string]*prefab
	opening    int   // how many of them are being opened, each by the one before
	bytesOpen  int64 // of their files
	labelBytes int64 // of the labels made for what is inside prefabs
}

func checkDepth(depth int) {
	if depth > maxDepth {
		fault.RaiseAs(fault.ErrTooLarge, "%s goes more than %d files deep; merge some of them", likeKey, maxDepth)
	}
}

// cleanPath takes a path as people type it on any system.
func cleanPath(name string) string {
	return strings.TrimPrefix(path.Clean(strings.ReplaceAll(name, `\`, "/")), "/")
}

func (l *library) openPrefab(name string) *prefab {
	p := l.prefabs[name]
	if p != nil && p.file == nil {
		fault.Raise("cycle: %s is a prefab of itself; take out one %s", fault.Quote(name), likeKey)
	}
	if p == nil {
		p = &prefab{name: name}
		l.prefabs[name] = p
		l.opening++
		checkDepth(l.opening)
		fault.Within(p.where, func() { p.file = l.open(l.OpenJSON(l.readFile(name))) })
		l.opening--
	}
	return p
}

func (l *library) readFile(name string) string {
	var file io.ReadCloser
	err := fs.ErrInvalid
	if fs.ValidPath(name) {
		file, err = l.openFile(name)
	}
	if err != nil {
		refuseFile(err)
	}
	defer func() { _ = file.Close() }() // it was only read

	var text string
	err = fault.Catch(func() { text = save.NewInput(file).ReadText(l.MaxBytes - l.bytesOpen) })
	if _, isUnreadable := errors.AsType[*fs.PathError](err); isUnreadable { // such as a folder
		refuseFile(err)
	}
	fault.Check(err)
	l.bytesOpen += int64(len(text))
	return text
}

// refuseFile does not wrap the error, since fs.ErrNotExist would say that there is no level.
func refuseFile(err error) {
	fault.Raise("%s; give a file's path from the root of the file system", err.Error())
}
