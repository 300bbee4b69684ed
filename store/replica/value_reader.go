package replica

import (
	"bytes"

	"github.com/entities/entities/internal/codec"
	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/plan"
)

// A valueReader decodes values that the other end has sent.
type valueReader struct {
	codec.Decoder
	types *remoteTypes
	path  string // of what is being read
}

func (r *valueReader) useTypes(types *remoteTypes) {
	r.types = types
	r.Scope = plan.Sent
	r.Defaults = types.options.Defaults
	r.Adapter = &types.adapter
	r.Held = r.held
}

func (r *valueReader) held(label []byte, into plan.Value, depth int) {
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

// blob reads a blob that has a value over v.
func (r *valueReader) blob(f *leaf, data []byte, v plan.Value) {
	r.Reset(data)
	r.path = f.path
	if f.isOptional {
		r.Bool()
	}
	r.RoundedValue(v, f.stored, f.step)
	if r.Left() > 0 {
		r.Damaged("more follows the end of a field")
	}
}

// hasValue reports whether the encoding of a blob has one.
func (f *leaf) hasValue(data []byte) bool { return !f.isOptional || !bytes.Equal(data, absent) }

// set sets a leaf that is there.
func (r *valueReader) set(f *leaf, data []byte, v plan.Value) {
	switch {
	case f.isText:
		if *v.Text() != string(data) {
			*v.Text() = string(data)
		}
	case f.hasValue(data):
		_ = fault.Catch(func() { r.blob(f, data, v) })
	default:
		v.Clear(plan.Sent)
	}
}

// setOutside sets any blob of an entity that is in no world.
func (r *valueReader) setOutside(f *leaf, data []byte, in *body) {
	v := in.value(f)
	if f.pool != nil {
		if !f.hasValue(data) {
			in.sidecarField(f).SetZero()
			return
		}
		wasAbsent := v.Absent()
		v = v.Copy()
		if wasAbsent {
			_ = r.Defaults.Start(v)
		}
		in.sidecarField(f).Point(v)
	}
	r.set(f, data, v)
}
