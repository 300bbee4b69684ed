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

// maxDepth is the longest chain of prefabs that a level may use, where each file names the next with $like.
const maxDepth = 64

// A library holds the prefabs of one level. Prefabs that each use the next several times grow exponentially. So all
// prefabs are opened and their expanded sizes added up (see file.weight) before any is built, and an oversized level is
// refused before the work is done.
type library struct {
	*read.Loader
	openFile   func(name string) (io.ReadCloser, error)
	prefabs    map[string]*prefab
	opening    int   // the length of the chain of prefabs that is being opened
	bytesOpen  int64 // the total length of the prefab files read so far
	labelBytes int64 // the total length of the labels made for members of prefabs
}

func checkDepth(depth int) {
	if depth > maxDepth {
		fault.RaiseAs(fault.ErrTooLarge, "%s goes more than %d files deep; merge some of them", likeKey, maxDepth)
	}
}

// cleanPath normalises a path as typed on any system: it accepts backslashes and a leading slash.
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

// refuseFile raises the fault for a prefab that cannot be read. It does not wrap err, because a caller would take
// fs.ErrNotExist to mean that the level itself is missing.
func refuseFile(err error) {
	fault.Raise("%s; give a file's path from the root of the file system", err.Error())
}
