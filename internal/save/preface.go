package save

import (
	"maps"
	"math"
	"slices"

	"github.com/entities/entities/internal/codec"
	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/plan"
)

// The preface begins a binary world. It has what a reader must know of the types before it reads any value.

// preface returns the preface of a world whose values have been encoded.
func (w *binaryWriter) preface() []byte {
	if w.to.version < 3 {
		return w.earlierPreface()
	}
	types := w.to.types(w.values.Concretes)
	b := w.appendCommonPreface(nil, versionedEntities(types))
	b = appendVersions(b, versionedStructs(types))
	notes := noteEnums(w.to, w.values)
	b = codec.AppendCount(b, len(notes))
	for _, name := range slices.Sorted(maps.Keys(notes)) {
		b = codec.AppendBytes(b, name)
		b = codec.AppendCount(b, len(notes[name]))
		for _, key := range notes.keys(name) {
			b = codec.AppendBytes(b, key)
			b = codec.AppendBytes(b, notes[name][key])
		}
	}
	return b
}

// appendCommonPreface appends the part that version 2 has too.
func (w *binaryWriter) appendCommonPreface(b []byte, versioned []*plan.Type) []byte {
	concretes := w.values.Concretes
	b = codec.AppendBool(b, w.to.compacted)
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

func (r *binaryReader) preface() {
	if r.formatVersion < 3 {
		r.earlierPreface()
		return
	}
	r.commonPreface()
	for range r.Count(minPairBytes) {
		name := r.name()
		r.binder.versions.add(name, r.typeVersion())
	}
	notes := enumNotes{}
	for range r.Count(minPairBytes) {
		entries := map[string]string{}
		notes[r.name()] = entries
		for range r.Count(minPairBytes) {
			key := r.name()
			entries[key] = r.name()
		}
	}
	r.binder.enums.link(notes)
}

func (r *binaryReader) commonPreface() {
	if r.Bool() {
		r.builder.AllowRanges()
	}
	for range r.Count(minPairBytes) {
		name := r.name()
		r.entityVersions[name] = r.typeVersion()
	}
	for range r.Count(minPairBytes) {
		name := r.name()
		r.concretes[name] = &storedConcrete{described: r.Bytes()}
	}
}

// name reads a name that the loader keeps, and so pays for.
func (r *binaryReader) name() string {
	fault.Check(r.Budget.Spend(1, nameBytes))
	return string(r.Bytes())
}

func (r *binaryReader) typeVersion() int { return int(max(1, min(r.Uint(), math.MaxInt32))) }
