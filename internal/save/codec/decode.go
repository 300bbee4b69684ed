package codec

import (
	"bytes"
	"encoding/binary"
	"reflect"
	"time"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/save/schema"
)

// Value reads a value that was written with the very schema t into p. It leaves
// omitted fields as they are, and writes to no slice, map or sidecar that p refers to.
func (r *Reader) Value(t *schema.Type, p mem.Addr) { r.value(t, p, 0) }

func (r *Reader) value(t *schema.Type, p mem.Addr, depth int) {
	switch t.Kind {
	case schema.Bool:
		*mem.As[bool](p) = r.Bool()
	case schema.Byte:
		*mem.As[byte](p) = r.Take(1)[0]
	case schema.Int:
		t.SetInt(p, r.Int())
	case schema.Uint:
		t.SetUint(p, r.Uint())
	case schema.Float32:
		*mem.As[float32](p) = r.float32()
	case schema.Float64:
		*mem.As[float64](p) = r.float64()
	case schema.Complex64:
		*mem.As[complex64](p) = complex(r.float32(), r.float32())
	case schema.Complex128:
		*mem.As[complex128](p) = complex(r.float64(), r.float64())
	case schema.String:
		*mem.As[string](p) = string(r.Bytes())
	case schema.ID:
		*mem.As[ids.ID](p) = r.ID()
	case schema.Struct:
		if len(t.Leaves) == 0 {
			r.Below(1)
		}
		for i := range t.Leaves {
			switch f := &t.Leaves[i]; f.Type.Kind { // floats are most of a game, and worth sparing a call
			case schema.Float32:
				*mem.As[uint32](f.At(p)) = binary.LittleEndian.Uint32(r.Take(4))
			case schema.Float64:
				*mem.As[uint64](f.At(p)) = binary.LittleEndian.Uint64(r.Take(8))
			default:
				r.value(f.Type, f.At(p), depth)
			}
		}
	default:
		r.other(t, p, depth)
	}
}

func (r *Reader) other(t *schema.Type, p mem.Addr, depth int) {
	switch t.Kind {
	case schema.Time:
		*mem.As[time.Time](p) = r.moment().Time()
	case schema.Binary, schema.Text:
		t.Unmarshal(t.Kind == schema.Text, p, r.Bytes())
	case schema.Array:
		if t.Len == 0 {
			r.Below(1)
		}
		r.elements(t.Elem, p, t.Len, depth)
	case schema.Slice:
		slice := mem.Value(t.Go.Type, p)
		slice.SetZero()
		if n, present := r.length(t.Elem.MinSize); present {
			slice.Set(reflect.MakeSlice(t.Go.Type, n, n))
			r.elements(t.Elem, slice.UnsafePointer(), n, t.Deeper(depth))
		}
	case schema.Map:
		mem.Value(t.Go.Type, p).SetZero()
		if n, present := r.length(t.Key.MinSize + t.Elem.MinSize); present {
			m, depth := t.NewMap(p), t.Deeper(depth)
			for range n {
				m.Put(func(key, value mem.Addr) {
					r.value(t.Key, key, depth)
					r.value(t.Elem, value, depth)
				})
			}
		}
	case schema.Interface:
		mem.Value(t.Go.Type, p).SetZero()
		if name := r.Bytes(); len(name) > 0 {
			r.held(string(name), t, p, t.Deeper(depth))
		}
	case schema.Sidecar, schema.Pointer:
		if r.Bool() {
			if t.Kind == schema.Pointer {
				depth = t.Deeper(depth)
			}
			r.value(t.Elem, t.NewSidecar(p), depth)
		} else {
			*mem.As[mem.Addr](p) = nil
		}
	}
}

// A Stored is a concrete type as a file describes it.
type Stored struct {
	Schema []byte
	root   *schema.Type
	same   *schema.Concrete // the type of today that was last found to have that very schema
}

func (r *Reader) stored(name string) *Stored {
	s := r.Concretes[name]
	if s == nil {
		r.Damaged("an interface holds a type that is not described")
	}
	if s.root == nil {
		s.root = parseSchema(s.Schema)
	}
	return s
}

func (r *Reader) held(name string, t *schema.Type, p mem.Addr, depth int) {
	stored, c := r.stored(name), r.Binder.Concretes.Find(name, t)
	if stored.same != c && r.Binder.Defaults == nil && bytes.Equal(stored.Schema, AppendSchema(nil, c.Type)) {
		stored.same = c
	}
	t.Hold(p, c, func(value mem.Addr) {
		if stored.same == c {
			r.value(c.Type, value, depth)
			return
		}
		binder := *r.Binder
		binder.Source = &Source{Reader: r, Next: stored.root}
		binder.Enter(name)
		schema.Within(binder.Path, func() { binder.Value(c.Type, value, depth) })
	})
}

func (r *Reader) elements(t *schema.Type, first mem.Addr, n, depth int) {
	if t.Kind == schema.Byte {
		copy(mem.Slice[byte](first, n), r.Take(n))
		return
	}
	for i := range n {
		r.value(t, mem.Add(first, uintptr(i)*t.Go.Size), depth)
	}
}
