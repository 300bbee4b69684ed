package save

import (
	"maps"
	"math"
	"slices"

	"github.com/entities/entities/internal/codec"
)

// A binary world begins with a preface if it has something to put there. The mark is a run of no IDs, with which no
// list begins.
const prefaceMark = 1

// preface returns that of a world whose values have been encoded, or nothing.
func (w *binaryWriter) preface() []byte {
	versioned, concretes := w.to.versioned(), w.values.Concretes
	if len(versioned)+len(concretes) == 0 && !w.to.compacted {
		return nil
	}
	b := codec.AppendBool([]byte{prefaceMark}, w.to.compacted)
	b = codec.AppendCount(b, len(versioned))
	for _, t := range versioned {
		b = codec.AppendBytes(b, t.SavedName())
		b = codec.AppendCount(b, t.Version())
	}
	b = codec.AppendCount(b, len(concretes))
	for _, name := range slices.Sorted(maps.Keys(concretes)) {
		b = codec.AppendBytes(b, name)
		b = codec.AppendBytes(b, w.values.Schema(concretes[name]).Append(nil))
	}
	return b
}

func (r *binaryReader) preface() {
	if r.version == 1 || r.Left() == 0 || r.Rest()[0] != prefaceMark {
		return
	}
	r.Take(1)
	if r.Bool() {
		r.builder.AllowRanges()
	}
	for range r.Count(2) {
		name := string(r.Bytes())
		r.versions[name] = int(min(r.Uint(), math.MaxInt32))
	}
	for range r.Count(2) {
		name := string(r.Bytes())
		r.concretes[name] = &storedConcrete{described: r.Bytes()}
	}
}
