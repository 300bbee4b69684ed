package image

import (
	"maps"
	"math"
	"slices"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/save/codec"
)

// A binary world begins with a preface only if it has something to put there, so any other keeps its bytes of version 1.
// The mark is a run of no IDs, with which no list begins.
const prefaceMark = 1

// preface returns that of a world whose values have been encoded, or nothing.
func preface(values *codec.Encoder, o *outline) (b []byte) {
	versioned := o.versioned()
	if len(versioned)+len(values.Concretes) == 0 && !o.compacted {
		return nil
	}
	values.NeedsVersion2, b = true, []byte{prefaceMark, 0}
	if o.compacted {
		b[1] = 1
	}
	b = codec.AppendCount(b, len(versioned))
	for _, t := range versioned {
		b = codec.AppendCount(codec.AppendBytes(b, t.Name), t.Go.Version())
	}
	b = codec.AppendCount(b, len(values.Concretes))
	for _, name := range slices.Sorted(maps.Keys(values.Concretes)) {
		b = codec.AppendBytes(codec.AppendBytes(b, name), codec.AppendSchema(nil, values.Concretes[name].Type))
	}
	return b
}

func (d *decoder) preface() {
	if rewind := d.Rewinder(); d.Version == 1 || d.Uint() != prefaceMark {
		rewind()
		return
	}
	if d.Bool() {
		d.builder.AllowRanges(d.MaxBytes)
	}
	d.versions, d.Reader.Concretes = map[string]int{}, map[string]*codec.Stored{}
	for range d.Count(2) {
		name := string(d.Bytes())
		d.versions[name] = int(min(d.Uint(), math.MaxInt32))
	}
	for range d.Count(2) {
		name := string(d.Bytes())
		d.Reader.Concretes[name] = &codec.Stored{Schema: d.Bytes()}
	}
}

// free writes the free slots. Those of a compacted world are a list or ranges, whichever is shorter.
func (e *encoder) free(from, to *outline) {
	if !to.compacted {
		e.list(from.free, to.free)
		return
	}
	var ranges []byte
	for first, n := range ids.Ranges(to.free) {
		ranges = codec.AppendID(codec.AppendCount(ranges, n), first)
	}
	start := len(e.out)
	e.count(0)
	if e.list(from.free, to.free); len(ranges)+2 < len(e.out)-start {
		e.out = append(append(append(e.out[:start], 1), ranges...), 0)
	}
}

func (d *decoder) free() {
	if d.builder.img.Compacted && d.Bool() {
		for n := d.Below(math.MaxInt32); n > 0; n = d.Below(math.MaxInt32) {
			d.builder.FreeRange(d.ID(), int64(n))
		}
		return
	}
	d.builder.list = d.IDs(d.from.free, d.builder.list)
	for _, next := range d.builder.list {
		d.builder.Free(next)
	}
}
