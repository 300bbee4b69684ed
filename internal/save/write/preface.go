package write

import (
	"maps"
	"slices"

	"github.com/entities/entities/internal/codec"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/save"
	"github.com/entities/entities/internal/save/names"
	"github.com/entities/entities/internal/save/notes"
)

// The preface is the first part of a world in a binary file. It has what a reader must know about the types before it
// reads any value.

// preface returns the encoded preface. The world's values must have been encoded already.
func (w *binaryWriter) preface() []byte {
	if w.to.Version < 3 {
		return w.earlierPreface()
	}
	types := w.to.Types(w.values.Concretes)
	b := w.appendCommonPreface(nil, names.VersionedEntities(types))
	b = appendVersions(b, names.VersionedStructs(types))
	var list []notes.Written
	if w.values.Enums != nil { // a hash has no notes
		concretes := types[len(w.to.Tables):]
		list = notes.Collect(slices.Concat(w.written, concretes), w.values.Enums)
	}
	b = codec.AppendCount(b, len(list))
	for _, note := range list {
		b = codec.AppendBytes(b, note.Name)
		b = codec.AppendCount(b, len(note.Entries))
		for _, entry := range note.Entries {
			b = codec.AppendBytes(b, entry.Key)
			b = codec.AppendBytes(b, entry.Value)
		}
	}
	return b
}

// appendCommonPreface appends the part of the preface that format version 2 has too.
func (w *binaryWriter) appendCommonPreface(b []byte, versioned []*plan.Type) []byte {
	concretes := w.values.Concretes
	b = codec.AppendBool(b, w.to.Compacted)
	b = appendVersions(b, versioned)
	b = codec.AppendCount(b, len(concretes))
	for _, name := range slices.Sorted(maps.Keys(concretes)) {
		b = codec.AppendBytes(b, name)
		b = codec.AppendBytes(b, w.values.Schema(concretes[name]).Append(nil))
	}
	return b
}

func appendVersions(b []byte, types []*plan.Type) []byte {
	b = codec.AppendCount(b, len(types))
	for _, t := range types {
		b = codec.AppendBytes(b, t.SavedName())
		b = codec.AppendCount(b, t.Version())
	}
	return b
}

// earlierPreface is the preface before version 3.
func (w *binaryWriter) earlierPreface() []byte {
	entities := names.VersionedEntities(w.to.Types(nil))
	if len(entities)+len(w.values.Concretes) == 0 && !w.to.Compacted {
		return nil
	}
	return w.appendCommonPreface([]byte{save.PrefaceMark}, entities)
}
