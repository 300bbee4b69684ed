// Package snapshot saves and loads worlds, rolls them back, and keeps exact copies of a world up to date by sending
// diffs. To serve many clients that each see only a part of a world, use package replica instead.
//
// The package needs no code per type. The only requirement is that the loading world knows the entity types; calling
// [store.Of] makes a type known. A save keeps every field, including unexported fields, and also the sidecars, the tree
// and the IDs. An ID that was dead is still dead after a load.
//
// An interface or a pointer is saved if its field is tagged `entity:"own"`; comments here call that an "own field". Any
// other interface or pointer, and any func or channel, is an error unless its field is tagged `entity:"nosave"`.
//
// A snapshot that is taken right after a Flush resumes exactly: given the same inputs, the loaded world behaves just as
// the original does. A snapshot that is taken at any other time shows the world as a Flush would leave it. Saving,
// capturing and hashing only read the world.
//
// Loading, restoring and applying a diff invalidate pointers into the world and running loops, as Flush does. They also
// panic wherever Flush would, such as inside a hook. They run no hooks, and after an error the world is unchanged.
//
// Types may change between a save and its load. Fields are matched by name, so they can be added, reordered, widened,
// or moved into or out of a sidecar or a column. The tag was=Old renames a field or a type. For any other change, use
// [Migrate]. The binary and JSON formats are specified in docs/formats.md. A file that one release of the library
// writes can be read by every later release.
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

// buffers is a pool of buffers that each hold a whole encoded file. They are reused because allocating that much memory
// takes as long as filling it.
var buffers = sync.Pool{New: func() any { return new([]byte) }}

// An encoder returns a save in one format. It reuses the memory of spare if spare is large enough.
type encoder func(of write.Source, spare []byte) []byte

// A source calls use with the data to save, which is either a live world or the contents of a State.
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

// Hash returns a hash of everything that [Save] would write, except the time zones of times and the names of enum
// values. Compare hashes only between programs with the same types and the same release of this library.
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
