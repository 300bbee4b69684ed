package read

import (
	"math"

	"github.com/entities/entities/internal/save"
	"github.com/entities/entities/internal/save/notes"
	"github.com/entities/entities/internal/save/option"
)

// The preface is the first part of a world in a binary file. It has what a reader must know about the types before it
// reads any value.

// preface reads the preface, and returns its notes.
func (r *binaryReader) preface() (list []notes.Written) {
	if r.formatVersion < 3 {
		r.earlierPreface()
		return nil
	}
	r.commonPreface()
	for range r.Count(minPairBytes) {
		name := r.name()
		r.binder.Versions.Add(name, r.typeVersion())
	}
	for range r.Count(minPairBytes) {
		note := notes.Written{Name: r.name()}
		for range r.Count(minPairBytes) {
			key := r.name()
			note.Entries = append(note.Entries, notes.Entry{Key: key, Value: r.name()})
		}
		list = append(list, note)
	}
	return list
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

// name reads a name that will be kept, and charges it to the loader's memory budget.
func (r *binaryReader) name() string {
	r.loader.Spend(option.NameBytes)
	return string(r.Bytes())
}

func (r *binaryReader) typeVersion() int { return int(max(1, min(r.Uint(), math.MaxInt32))) }

func (r *binaryReader) earlierPreface() {
	if r.formatVersion > 1 && r.Left() > 0 && r.Rest()[0] == save.PrefaceMark {
		r.Take(1)
		r.commonPreface()
	}
}
