package codec

import "github.com/entities/entities/internal/fault"

// Skip passes over n values of a stored struct. concrete gives the schemas of what interfaces hold.
func (r *Reader) Skip(s *Schema, n int, concrete func(name []byte) *Schema) {
	k := skipper{r, concrete}
	// Each segment is some fields of a fixed size, and then one of another.
	type segment struct {
		bytes int
		then  *Schema
	}
	segments := []segment{{}}
	for _, f := range s.Fields {
		last := &segments[len(segments)-1]
		if size := fixedSize(f.Schema, 0); size > 0 {
			last.bytes += size
		} else {
			last.then = f.Schema
			segments = append(segments, segment{})
		}
	}
	if len(s.Fields) == 0 {
		segments[0].then = s
	}
	for range n {
		for _, next := range segments {
			r.Take(next.bytes)
			if next.then != nil {
				k.value(next.then, 1)
			}
		}
	}
}

type skipper struct {
	*Reader
	concrete func(name []byte) *Schema
}

// fixedSizes has, by kind, the bytes of those whose values all have as many. The others have 0.
var fixedSizes = [256]int{Bool: 1, Byte: 1, Float32: 4, Float64: 8, Complex64: 8, Complex128: 16}

func (k *skipper) values(s *Schema, n, depth int) {
	if size := fixedSize(s, 0); size > 0 && n <= k.Left()/size {
		k.Take(n * size)
		return
	}
	for range n { // each takes a byte or more, so the data bounds this
		k.value(s, depth)
	}
}

// fixedSize returns the bytes of each value of a shallow type, or 0 if those may differ.
func fixedSize(s *Schema, depth int) (size int) {
	const shallow, few = 2, 16 // which bounds the work, whatever a file describes
	if s.Kind != Struct || depth == shallow || len(s.Fields) > few {
		return fixedSizes[s.Kind]
	}
	for _, f := range s.Fields {
		fieldSize := fixedSize(f.Schema, depth+1)
		if fieldSize == 0 {
			return 0
		}
		size += fieldSize
	}
	return size
}

func (k *skipper) value(s *Schema, depth int) {
	if depth > maxSkippedDepth {
		fault.RaiseAs(fault.ErrTooLarge, "the data is nested more than %d deep", maxSkippedDepth)
	}
	switch s.Kind {
	case Struct:
		k.fields(s.Fields, depth+1)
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
		k.values(s.Elem, s.Len, depth+1)
	case Slice:
		n, _ := k.Length(1)
		k.values(s.Elem, n, depth+1)
	case Map:
		n, _ := k.Length(1)
		for range n {
			k.value(s.Key, depth+1)
			k.value(s.Elem, depth+1)
		}
	case Optional, Pointer:
		if k.Bool() {
			k.value(s.Elem, depth+1)
		}
	case Interface:
		if name := k.Bytes(); len(name) > 0 {
			k.value(k.concrete(name), depth+1)
		}
	default:
		k.Take(fixedSizes[s.Kind])
	}
}

// maxSkippedDepth is the JSON reader's limit on nesting, so that both formats refuse the same saves.
const maxSkippedDepth = 10_000

func (k *skipper) fields(fields []SchemaField, depth int) {
	if len(fields) == 0 {
		k.Padding()
	}
	for i := range fields {
		k.value(fields[i].Schema, depth)
	}
}
