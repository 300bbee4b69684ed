package wire

import (
	"bytes"

	"github.com/entities/entities/internal/codec"
	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/plan"
)

// Absent is the encoding of a sidecar that is not attached, or of a private field that is kept back.
var Absent = []byte{0}

// AppendBlob appends the encoding of a leaf that is no scalar. A sidecar's value may be Absent.
func (f *Leaf) AppendBlob(b []byte, encoder *codec.Encoder, v plan.Value) []byte {
	if f.IsText {
		return append(b, *v.Text()...)
	}
	if f.isOptional {
		b = codec.AppendBool(b, !v.Absent())
	}
	if v.Absent() {
		return b
	}
	return encoder.RoundedValue(b, v, f.Step)
}

// HasValue reports whether the encoding of a blob has one.
func (f *Leaf) HasValue(data []byte) bool { return !f.isOptional || !bytes.Equal(data, Absent) }

// IsAdapted reports whether the other end declares the leaf's entity type differently.
func (f *Leaf) IsAdapted() bool { return f.stored != nil }

// A ValueReader decodes values that the other end has sent.
type ValueReader struct {
	codec.Decoder
	types *Types
	path  string // of what is being read
}

// Init must come first, and the reader must not be copied after it.
func (r *ValueReader) Init(types *Types) {
	r.types = types
	r.Scope = plan.Sent
	r.Defaults = types.options.Defaults
	r.Adapter = &types.adapter
	r.Held = r.held
}

func (r *ValueReader) held(label []byte, into plan.Value, depth int) {
	size := r.Below(r.Left() + 1)
	end := r.Left() - size
	if c := r.types.concreteOf(label, into.Type, r.path); c.typ != nil {
		r.Concrete(into, c.typ, c.stored, depth)
	} else {
		r.Take(size)
		into.SetZero()
	}
	if r.Left() != end {
		r.Damaged("what an interface holds is not as long as it says")
	}
}

// Blob reads a blob that has a value over v.
func (r *ValueReader) Blob(f *Leaf, data []byte, v plan.Value) {
	r.Reset(data)
	r.path = f.path
	if f.isOptional {
		r.Bool()
	}
	r.RoundedValue(v, f.stored, f.Step)
	if r.Left() > 0 {
		r.Damaged("more follows the end of a field")
	}
}

// Set sets a leaf from a blob that has been decoded once already. So nothing fails but a type's own unmarshalling that
// answers differently the second time, and then the leaf is left as it is.
func (r *ValueReader) Set(f *Leaf, data []byte, v plan.Value) {
	switch {
	case f.IsText:
		if *v.Text() != string(data) {
			*v.Text() = string(data)
		}
	case f.HasValue(data):
		_ = fault.Catch(func() { r.Blob(f, data, v) })
	default:
		v.Clear(plan.Sent)
	}
}

// SetOutside is Set for an entity that is in no world. It gives a sidecar new memory, or takes it away.
func (r *ValueReader) SetOutside(f *Leaf, data []byte, in *Body) {
	v := in.Value(f)
	if f.Pool != nil {
		if !f.HasValue(data) {
			in.sidecarField(f).SetZero()
			return
		}
		wasAbsent := v.Absent()
		v = v.Copy()
		if wasAbsent {
			_ = r.Defaults.Start(v) // snapshot.Default has copied each once already
		}
		in.sidecarField(f).Point(v)
	}
	r.Set(f, data, v)
}
