package codec

import (
	"cmp"

	"github.com/entities/entities/internal/plan"
)

// skip passes over a value that was written in the scope plan.Sent.
func (r *Reader) skip(s *Schema, step float64, depth int) {
	if depth > plan.MaxDepth {
		r.Damaged("a value nests too deeply")
	}
	switch s.Kind {
	case Complex64, Complex128:
		half := &Schema{Kind: Float64}
		if s.Kind == Complex64 {
			half.Kind = Float32
		}
		r.skip(half, step, depth)
		r.skip(half, step, depth)
	case String, Binary, Text:
		r.Bytes()
	case ID:
		r.ID()
	case Time:
		r.Moment()
	case Optional, Pointer:
		if r.Bool() {
			r.skip(s.Elem, step, depth+1)
		}
	case Interface:
		if label := r.Bytes(); len(label) > 0 {
			r.Bytes()
		}
	case Array, Slice, Map, Struct:
		r.skipParts(s, step, depth)
	default:
		scalar := NewScalar(s.Kind, 8, step)
		scalar.Read(r)
	}
}

func (r *Reader) skipParts(s *Schema, step float64, depth int) {
	n := s.Len
	if s.Kind == Slice || s.Kind == Map {
		n, _ = r.Length(1)
		depth++
	} else if n+len(s.Fields) == 0 {
		r.Padding()
	}
	for _, f := range s.Fields {
		r.skip(f.Schema, cmp.Or(f.Step, step), depth)
	}
	for range n {
		if s.Key != nil {
			r.skip(s.Key, 0, depth)
		}
		r.skip(s.Elem, step, depth)
	}
}
