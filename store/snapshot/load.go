package snapshot

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"reflect"

	"github.com/entities/entities/internal/level"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/save"
	"github.com/entities/entities/internal/save/option"
	"github.com/entities/entities/internal/save/read"
	"github.com/entities/entities/internal/world"
	"github.com/entities/entities/store"
)

// Load reads src to its end, and replaces the contents of w with what it has read: a binary save, a JSON save or a
// level. A type or field that w does not know is an error, unless [SkipUnknown] is given. Fields that the file lacks,
// and fields tagged nosave, are zero unless [Default] gives them a value.
//
// A JSON file with the key "slots" is a save, and is read as strictly as a binary save. Any other JSON file is a level,
// which may use labels, prefabs and shorthands.
func Load(src io.Reader, w *store.World, options ...Option) error {
	return load("snapshot.Load", src, level.Source{}, w, options)
}

// LoadFile is [Load] from a file. The format is detected from the file's contents, not from its name. If there is no
// such file, the error wraps [fs.ErrNotExist].
func LoadFile(path string, w *store.World, options ...Option) error {
	op := fmt.Sprintf("snapshot.LoadFile(%q)", path)
	file, err := os.Open(path)
	if err != nil {
		return fmt.Errorf("%s: %w", op, err)
	}
	defer func() { _ = file.Close() }() // it was only read
	return load(op, file, level.Source{}, w, options)
}

// LoadFS is [LoadFile] from a file system, such as an embed.FS. A level names a prefab with the key "$like", and LoadFS
// takes that name as a path from the root of fsys. The error wraps [fs.ErrNotExist] if the named file does not exist,
// but not if a prefab is missing.
func LoadFS(fsys fs.FS, name string, w *store.World, options ...Option) error {
	op := fmt.Sprintf("snapshot.LoadFS(%q)", name)
	file, err := level.OpenFile(fsys, name)
	if err != nil {
		return fmt.Errorf("%s: %w", op, err)
	}
	defer func() { _ = file.Close() }() // it was only read
	return load(op, file, level.Source{Open: opener(fsys), Name: name}, w, options)
}

// Peek returns the first entity of type T in a binary or JSON save, without building any other entity. Use it to read
// the title of a save slot, for example. The other entities' types need not be known. The options are those of [Load],
// so migrations and [Default] apply.
//
// Peek returns an error if the file is damaged or contains no T. JSON has no checksum, so in a JSON save Peek detects
// only syntax errors and damage to the T that it returns.
func Peek[T store.AnyEntity](src io.Reader, options ...Option) (T, error) {
	op, w := fmt.Sprintf("snapshot.Peek[%v]", reflect.TypeFor[T]()), store.NewWorld()
	store.Of[T](w)
	l := read.NewLoader((*world.World)(w), option.Gather(op, options))
	defer l.Close()
	var first T
	err := attemptRead(op, func() { first = l.Peek(save.NewInput(src), plan.For[T]()).Reflect().Interface().(T) })
	if err == nil {
		reportSkipped(l)
	}
	return first, err
}

func opener(fsys fs.FS) func(name string) (io.ReadCloser, error) {
	return func(name string) (io.ReadCloser, error) { return fsys.Open(name) }
}

func load(op string, src io.Reader, from level.Source, w *store.World, options []Option) error {
	inside := (*world.World)(w)
	return replace(op, inside, inside, options, func(l *read.Loader) (*world.Contents, level.Labels) {
		if l.Prefabs != nil {
			from = level.Source{Open: opener(l.Prefabs)}
		}
		return readAny(l, src, from)
	})
}

// readAny reads a save in either format, or a level.
func readAny(l *read.Loader, src io.Reader, from level.Source) (*world.Contents, level.Labels) {
	in := save.NewInput(src)
	if in.IsBinary() {
		return l.ReadBinary(in), level.Labels{}
	}
	doc := l.OpenJSON(in.ReadText(l.MaxBytes))
	if !doc.IsSave() {
		return level.Read(l, doc, from)
	}
	doc.Begin()
	doc.ReadSave()
	return doc.Builder.Finish(), level.Labels{}
}

// A filler reads the new contents of a world, and returns them with their labels.
type filler func(*read.Loader) (*world.Contents, level.Labels)

// replace calls fill, and installs the resulting contents in w. The contents may use the types that the world knowing
// knows; knowing is usually w itself. Until the contents are complete, w is only read, so an error leaves w unchanged.
func replace(op string, w, knowing *world.World, options []Option, fill filler) error {
	w.MustBeIdle(op)
	l := read.NewLoader(knowing, option.Gather(op, options))
	defer l.Close()
	var labels level.Labels
	err := attemptRead(op, func() {
		var contents *world.Contents
		contents, labels = fill(l)
		w.Replace(op, contents)
	})
	if err != nil {
		return err
	}
	for _, take := range l.TakeLabels {
		take(labels.Known)
	}
	reportSkipped(l)
	return nil
}

func reportSkipped(l *read.Loader) {
	for _, path := range l.Skipped {
		if l.Report != nil {
			l.Report(path)
		}
	}
}
