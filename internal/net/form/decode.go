package form

import (
	"bytes"
	"reflect"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/save/schema"
	"github.com/entities/entities/internal/shape"
)

// value reads over the value at p, of which it keeps what is not sent. It writes to no slice, map or
// pointer that the value holds, since the game may have put those in other places too.
func (d *Decoder) value(n *node, p mem.Addr) {
	if n.padded {
		d.r.Take(1)
	}
	switch n.Kind {
	case schema.ID:
		id := d.id()
		if !id.IsZero() {
			id = d.local(id)
			d.lost = d.lost || id.IsZero()
		}
		*mem.As[ids.ID](p) = id
	case schema.String:
		if text := d.r.Bytes(); *mem.As[string](p) != string(text) {
			*mem.As[string](p) = string(text)
		}
	case schema.Struct:
		for _, f := range n.fields {
			if d.isSent(f.Private) {
				d.value(f.value, f.At(p))
			} else {
				f.value.zero(f.At(p))
			}
		}
	case schema.Array:
		d.elements(n.elem, p, n.Len)
	case schema.Slice, schema.Map, schema.Pointer, schema.Interface:
		if !d.skipIfSame(n, p) {
			d.contents(n, p)
		}
	case schema.Binary, schema.Text:
		n.Go.KeepingOutside(shape.Synced, p, func() { d.r.Value(n.Type, p) })
	default:
		d.scalar(n, p)
	}
}

// skipIfSame passes over a value that is at p already, so that an entity which only moves leaves no garbage.
func (d *Decoder) skipIfSame(n *node, p mem.Addr) bool {
	if !n.exact || *mem.As[mem.Addr](p) == nil {
		return false
	}
	d.encoder.begin(false)
	if schema.Catch(func() { d.encoder.value(n, p, 0) }) != nil || !bytes.HasPrefix(d.r.Rest(), d.encoder.out) {
		return false
	}
	d.r.Take(len(d.encoder.out))
	return true
}

func (d *Decoder) contents(n *node, p mem.Addr) {
	if d.r.Rest()[0] == 0 {
		d.r.Take(1)
		mem.Value(n.Go.Type, p).SetZero()
		return
	}
	switch n.Kind {
	case schema.Slice:
		count, old := int(d.r.Uint()-1), mem.Value(n.Go.Type, p)
		fresh := reflect.MakeSlice(n.Go.Type, count, count)
		for i := reflect.Copy(fresh, old); i < count && d.options.Defaults != nil; i++ {
			d.options.Defaults.Start(n.elem.Go, fresh.Index(i).Addr().UnsafePointer())
		}
		d.elements(n.elem, fresh.UnsafePointer(), count)
		old.Set(fresh)
	case schema.Map:
		d.r.Take(1)
		d.entries(n, p)
	case schema.Pointer:
		d.r.Take(1)
		*mem.As[mem.Addr](p) = d.over(n.elem, *mem.As[mem.Addr](p))
	default:
		c := d.concrete(n)
		held, old := n.Go.Held(p)
		if held != c.Go {
			old = nil
		}
		mem.Value(n.Go.Type, p).Set(mem.Value(c.Go.Type, d.over(c.node, old)))
	}
}

// over returns a new value that is read over a copy of old, which may be nil.
func (d *Decoder) over(n *node, old mem.Addr) mem.Addr {
	fresh := mem.Copy(n.Go.Type, old)
	if old == nil {
		d.options.Defaults.Start(n.Go, fresh)
	}
	d.value(n, fresh)
	return fresh
}

func (d *Decoder) elements(n *node, first mem.Addr, count int) {
	if n.Kind == schema.Byte {
		copy(mem.Slice[byte](first, count), d.r.Take(count))
		return
	}
	for i := range uintptr(count) {
		d.value(n, mem.Add(first, i*n.Go.Size))
	}
}

// entries leaves out those whose keys name an entity that the world lacks.
func (d *Decoder) entries(n *node, p mem.Addr) {
	old, fresh := mem.Value(n.Go.Type, p), reflect.MakeMap(n.Go.Type)
	key, value := reflect.New(n.key.Go.Type).Elem(), reflect.New(n.elem.Go.Type).Elem()
	for d.r.Bool() {
		key.SetZero()
		d.lost = false
		d.value(n.key, key.Addr().UnsafePointer())
		lost := d.lost
		if before := old.MapIndex(key); before.IsValid() {
			value.Set(before)
		} else {
			value.SetZero()
			d.options.Defaults.Start(n.elem.Go, value.Addr().UnsafePointer())
		}
		if d.value(n.elem, value.Addr().UnsafePointer()); !lost {
			fresh.SetMapIndex(key, value)
		}
	}
	old.Set(fresh)
}

// zero clears what an owner would be sent of a value.
func (n *node) zero(p mem.Addr) {
	switch {
	case n.Kind == schema.Struct:
		for _, f := range n.fields {
			f.value.zero(f.At(p))
		}
	case n.Kind == schema.Array && (n.elem.Kind == schema.Struct || n.elem.Kind == schema.Array):
		for i := range uintptr(n.Len) {
			n.elem.zero(mem.Add(p, i*n.elem.Go.Size))
		}
	case len(n.Go.Columns) > 0:
		n.Go.Assign(p, nil)
	default:
		mem.Value(n.Go.Type, p).SetZero()
	}
}
