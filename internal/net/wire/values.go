package wire

import (
	"bytes"

	"github.com/entities/entities/internal/codec"
	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/plan"
)

// Absent is the encoding of a sidecar that is not attached, or of a private field that is withheld from the peer.
var Absent = []byte{0}

// AppendBlob appends the encoding of v, the value of a leaf that is not a scalar. For a sidecar, v may be absent.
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

// HasValue reports whether data, an encoding of this leaf, holds a value and is not Absent.
func (f *Leaf) HasValue(data []byte) bool { return !f.isOptional || !bytes.Equal(data, Absent) }

// IsAdapted reports whether the other end declares the leaf's entity type differently.
func (f *Leaf) IsAdapted() bool { return f.stored != nil }

// A ValueReader decodes values that the other end has sent.
type ValueReader struct {
	codec.Decoder
	types *Types
	path  string // the path of the field or the message that is being read
}

// Init must be called before any other method. The reader must not be copied afterwards.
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

// Blob decodes data into v. The data must have a value (see Leaf.HasValue).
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

// Set decodes data into v, the value of the leaf f. The data must have been decoded successfully once before. So the
// only possible failure is a type's own unmarshal method that behaves differently the second time. Set ignores that
// failure, which may leave v partly written.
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

// SetOutside is Set for an entity that is outside a world. For a sidecar it allocates a new value, or sets the pointer
// to nil if data is Absent.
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
			_ = r.Defaults.Start(v) // cannot fail: snapshot.Default has already copied each default once
		}
		in.sidecarField(f).Point(v)
	}
	r.Set(f, data, v)
}
