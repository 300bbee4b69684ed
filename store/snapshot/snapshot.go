// Package snapshot saves and loads worlds, rolls them back, and keeps exact copies in step by diffs.
// To feed many clients, each with a part of a world, use package replica instead.
//
// It needs no code per type. The world that loads must only know the types, which
// [store.Of] sees to. Every field is kept, unexported ones too, with sidecars, the
// tree, and IDs, dead ones staying dead. An interface or a pointer is saved if its field is
// tagged `entity:"own"`. Any other, and a func or channel, is an error unless it is tagged `entity:"nosave"`.
//
// Taken right after a Flush, a snapshot resumes exactly: given the same inputs, the
// world goes on as the original does. Taken at another time, it is that of the
// world as a Flush would leave it. Saving, capturing and hashing only read the world.
//
// Loading, restoring and applying end pointers and loops as Flush does, and panic
// where it would. They run no hooks, and after an error the world is as it was.
//
// Types may change between a save and its load. Fields are matched by name, so they
// can be added, reordered, widened, or moved into or out of a sidecar or a column, and the tag
// was=Old renames a field or a type. For any other change there is [Migrate]. Both formats are specified in
// docs/formats.md, and what one release writes, every later one reads.
package snapshot

import (
	"io"
	"sync"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/save/write"
	"github.com/entities/entities/internal/world"
	"github.com/entities/entities/store"
)

// Save writes w in the binary format, which is compact and has a checksum. Equal
// worlds give equal bytes, on any platform. If w cannot be saved, nothing is written.
func Save(dst io.Writer, w *store.World) error {
	return writeSave("snapshot.Save", ofWorld(w), write.Binary, func(data []byte) { writeAll(dst, data) })
}

// SaveJSON is [Save] in indented JSON, which people can diff and edit.
func SaveJSON(dst io.Writer, w *store.World) error {
	return writeSave("snapshot.SaveJSON", ofWorld(w), write.JSON, func(data []byte) { writeAll(dst, data) })
}

// buffers hold whole files. Getting such memory afresh takes as long as filling it.
var buffers = sync.Pool{New: func() any { return new([]byte) }}

// An encoder returns a save in one format, in the memory of spare if that is enough.
type encoder func(of write.Source, spare []byte) []byte

// A source calls a function with what is to be saved.
type source func(use func(write.Source))

func ofWorld(w *store.World) source {
	return func(use func(write.Source)) { use(write.Source{World: (*world.World)(w)}) }
}

func writeSave(op string, from source, encode encoder, put func(data []byte)) error {
	buffer := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	return fault.Attempt(op, func() {
		from(func(of write.Source) { *buffer = encode(of, *buffer) })
		put(*buffer)
	})
}

// Hash returns a hash of all that [Save] would write, but for the zones of times and the names of enums. Compare hashes
// only between programs with the same types and the same release of this library.
func Hash(w *store.World) (hash uint64, err error) {
	err = fault.Attempt("snapshot.Hash", func() { hash = write.Hash((*world.World)(w)) })
	return hash, err
}

func writeAll(dst io.Writer, data []byte) {
	n, err := dst.Write(data)
	fault.Check(err)
	if n < len(data) {
		fault.Check(io.ErrShortWrite)
	}
}
