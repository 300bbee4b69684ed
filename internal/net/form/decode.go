package form

import (
	"bytes"
	"reflect"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/plan"
)

// value reads over the value at p, of which it keeps what is not sent. It writes to no slice, map or
// pointer that the value holds, since the game may have put those in other places too.
func (d *Decoder) value(n *node, p mem.Addr) {
	if n.padded {
		d.r.Take(1)
	}
	switch n.Kind {
	case plan.ID:
		id := d.id()
		if !id.IsZero() {
			id = d.local(id)
			d.lost = d.lost || id.IsZero()
		}
		*mem.As[ids.ID](p) = id
	case plan.String:
		if text := d.r.Bytes(); *mem.As[string](p) != string(text) {
			*mem.As[string](p) = string(text)
		}
	case plan.Struct:
		for _, f := range n.fields {
			if d.isSent(f.Private) {
				d.value(f.value, f.at(p))
			} else {
				f.value.zero(f.at(p))
			}
		}
	case plan.Array:
		d.elements(n.elem, p, n.Len)
	case plan.Slice, plan.Map, plan.Pointer, plan.Interface:
		if !d.skipIfSame(n, p) {
			d.contents(n, p)
		}
	case plan.Marshalled:
		fault.Check(n.At(p).UnmarshalKeeping(plan.Sent, n.Marshalling(plan.AsBinary), d.r.Bytes()))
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
	if fault.Catch(func() { d.encoder.value(n, p, 0) }) != nil || !bytes.HasPrefix(d.r.Rest(), d.encoder.out) {
		return false
	}
	d.r.Take(len(d.encoder.out))
	return true
}

func (d *Decoder) contents(n *node, p mem.Addr) {
	if d.r.Rest()[0] == 0 {
		d.r.Take(1)
		mem.Value(n.Go, p).SetZero()
		return
	}
	switch n.Kind {
	case plan.Slice:
		count, old := int(d.r.Uint()-1), mem.Value(n.Go, p)
		fresh := reflect.MakeSlice(n.Go, count, count)
		for i := reflect.Copy(fresh, old); i < count && d.options.Defaults != nil; i++ {
			_ = d.options.Defaults.Start(n.elem.At(fresh.Index(i).Addr().UnsafePointer()))
		}
		d.elements(n.elem, fresh.UnsafePointer(), count)
		old.Set(fresh)
	case plan.Map:
		d.r.Take(1)
		d.entries(n, p)
	case plan.Pointer:
		d.r.Take(1)
		*mem.As[mem.Addr](p) = d.over(n.elem, *mem.As[mem.Addr](p))
	default:
		c := d.concrete(n)
		held := n.At(p).Held()
		old := held.Addr()
		if held.Type == nil || held.Type.Go != c.Go {
			old = nil
		}
		mem.Value(n.Go, p).Set(mem.Value(c.Go, d.over(c.node, old)))
	}
}

// over returns a new value that is read over a copy of old, which may be nil.
func (d *Decoder) over(n *node, old mem.Addr) mem.Addr {
	fresh := mem.Copy(n.Go, old)
	if old == nil {
		_ = d.options.Defaults.Start(n.At(fresh))
	}
	d.value(n, fresh)
	return fresh
}

func (d *Decoder) elements(n *node, first mem.Addr, count int) {
	if n.Kind == plan.Byte {
		copy(mem.Slice[byte](first, count), d.r.Take(count))
		return
	}
	for i := range uintptr(count) {
		d.value(n, mem.Add(first, i*n.Size))
	}
}

// entries leaves out those whose keys name an entity that the world lacks.
func (d *Decoder) entries(n *node, p mem.Addr) {
	old, fresh := mem.Value(n.Go, p), reflect.MakeMap(n.Go)
	key, value := reflect.New(n.key.Go).Elem(), reflect.New(n.elem.Go).Elem()
	for d.r.Bool() {
		key.SetZero()
		d.lost = false
		d.value(n.key, key.Addr().UnsafePointer())
		lost := d.lost
		if before := old.MapIndex(key); before.IsValid() {
			value.Set(before)
		} else {
			value.SetZero()
			_ = d.options.Defaults.Start(n.elem.At(value.Addr().UnsafePointer()))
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
	case n.Kind == plan.Struct:
		for _, f := range n.fields {
			f.value.zero(f.at(p))
		}
	case n.Kind == plan.Array && (n.elem.Kind == plan.Struct || n.elem.Kind == plan.Array):
		for i := range uintptr(n.Len) {
			n.elem.zero(mem.Add(p, i*n.elem.Size))
		}
	default:
		n.At(p).SetZero()
	}
}
