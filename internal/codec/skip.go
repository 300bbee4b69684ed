package codec

import (
	"cmp"

	"github.com/entities/entities/internal/fault"
)

// Skip skips n values of the stored struct s in a file. concrete returns the schema of a type inside an interface,
// given the type's name.
func (r *Reader) Skip(s *Schema, n int, concrete func(name []byte) *Schema) {
	// A segment is a run of fixed-size fields, followed by one field of variable size. Skipping by segments is three
	// times as fast as skipping field by field.
	type segment struct {
		bytes int
		then  *Schema
	}
	segments := []segment{{}}
	for _, f := range s.Fields {
		last := &segments[len(segments)-1]
		if size := fixedSize(f.Schema); size > 0 {
			last.bytes += size
		} else {
			last.then = f.Schema
			segments = append(segments, segment{})
		}
	}
	if len(s.Fields) == 0 {
		segments[0].then = s
	}
	k := skipper{r, concrete}
	for range n {
		for _, next := range segments {
			r.Take(next.bytes)
			if next.then != nil {
				k.value(next.then, 0, 1)
			}
		}
	}
}

// fixedSize returns the encoded size of s if s is one of the kinds in fixedSizes, or a struct with only such fields.
// Otherwise it returns 0.
func fixedSize(s *Schema) int {
	size := fixedSizes[s.Kind]
	for _, f := range s.Fields {
		if fixedSizes[f.Schema.Kind] == 0 {
			return 0
		}
		size += fixedSizes[f.Schema.Kind]
	}
	return size
}

// A skipper skips encoded values. It needs their schemas, and the steps that their floats were rounded to.
type skipper struct {
	*Reader
	// concrete returns the schema of a type inside an interface. It is nil for a packet, where such a value is prefixed
	// with its length.
	concrete func(name []byte) *Schema
}

// maxSkippedDepth is the JSON reader's limit on nesting, so that both formats refuse the same saves.
const maxSkippedDepth = 10_000

// fixedSizes has the encoded size in bytes of each fixed-size kind, and 0 for the other kinds. The sizes do not apply
// to floats that are rounded.
var fixedSizes = [256]int{Bool: 1, Byte: 1, Float32: 4, Float64: 8, Complex64: 8, Complex128: 16}

func (k *skipper) values(s *Schema, n int, step float64, depth int) {
	if size := fixedSizes[s.Kind]; size > 0 && step == 0 && n <= k.Left()/size {
		k.Take(n * size)
		return
	}
	for range n { // each value takes at least a byte, so the length of the data bounds this loop
		k.value(s, step, depth)
	}
}

func (k *skipper) value(s *Schema, step float64, depth int) {
	if depth > maxSkippedDepth {
		fault.RaiseAs(fault.ErrTooLarge, "the data is nested more than %d deep", maxSkippedDepth)
	}
	depth++
	switch s.Kind {
	case Struct:
		k.fields(s.Fields, step, depth)
	case Int, Uint:
		k.Uint()
	case ID:
		k.ID()
	case Time:
		k.Moment()
	case String, Binary, Text:
		k.Bytes()
	case Array:
		if s.Len == 0 {
			k.Padding()
		}
		k.values(s.Elem, s.Len, step, depth)
	case Slice:
		n, _ := k.Length(1)
		k.values(s.Elem, n, step, depth)
	case Map:
		n, _ := k.Length(1)
		for range n {
			k.value(s.Key, 0, depth)
			k.value(s.Elem, step, depth)
		}
	case Optional, Pointer:
		if k.Bool() {
			k.value(s.Elem, step, depth)
		}
	case Interface:
		k.held(depth)
	default:
		k.number(s.Kind, step)
	}
}

func (k *skipper) fields(fields []SchemaField, step float64, depth int) {
	if len(fields) == 0 {
		k.Padding()
	}
	for i := range fields {
		k.value(fields[i].Schema, cmp.Or(fields[i].Step, step), depth)
	}
}

func (k *skipper) held(depth int) {
	switch name := k.Bytes(); {
	case len(name) == 0:
	case k.concrete == nil:
		k.Bytes()
	default:
		k.value(k.concrete(name), 0, depth)
	}
}

func (k *skipper) number(kind Kind, step float64) {
	if step == 0 || kind == Bool || kind == Byte {
		k.Take(fixedSizes[kind])
		return
	}
	k.Rounded(step)
	if kind == Complex64 || kind == Complex128 {
		k.Rounded(step)
	}
}
