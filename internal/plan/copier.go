package plan

import (
	"reflect"

	"github.com/entities/entities/internal/mem"
)

// A Copier turns shallow copies into deep copies. To unshare a shallow copy is to give it its own slices, maps and
// owned values, in place of those that it shares with its original.
//
// A Copier can preserve sharing between the values. If Survey is called for all of them first, then values that shared
// memory with each other before Unshare also do so after it.
type Copier struct {
	Scope Scope
	// Meet, if set, is called by Survey with the concrete type in each owning interface. An error from Meet ends
	// Survey.
	Meet func(*Type) error
	// Into, if set, is the arena that the copies are allocated in. FromArena says that the originals lie in an arena.
	// At most one of the two is set.
	Into      *Arena
	FromArena bool
	// MayFail is set by Survey if it meets a value that only its own methods can copy.
	MayFail bool

	keepSpare bool // see Value.Unshare
	sharing
	mappers []*mapper // indexed by the Type.number of a map type
	scrap   []uint64  // see scrapSize
}

// Reset makes c ready for another set of values. It keeps Scope, Meet and the working memory.
func (c *Copier) Reset() {
	c.forgetSharing()
	c.Into = nil
	c.FromArena = false
	c.MayFail = false
	c.scrap = nil
	for _, m := range c.mappers {
		if m != nil {
			m.forget()
		}
	}
}

// A container is a slice or a map at an offset in a struct.
type container struct {
	typ    *Type
	offset uintptr
}

func (c container) in(v Value) Value { return c.typ.At(mem.Add(v.at, c.offset)) }

// listContainers appends the slices and maps in t, which lies at offset. It also reports whether t is shallow, which
// means that those slices and maps are the only Deep parts of t, and their elements are not Deep. For a shallow type a
// Copier only goes through the list. That saves a walk, which would take as long as the copy itself.
func (t *Type) listContainers(list []container, scope Scope, offset uintptr) (_ []container, shallow bool) {
	switch {
	case !t.Deep(scope):
		return list, true
	case t.Kind == Slice, t.Kind == Map:
		return append(list, container{t, offset}), !t.Elem.Deep(scope)
	case t.Kind != Struct:
		return nil, false
	}
	for _, f := range t.Members {
		if !f.In(scope) || !f.Type.Deep(scope) {
			continue
		}
		list, shallow = f.Type.listContainers(list, scope, offset+f.Offset)
		if !shallow || f.Storage != Inline {
			return nil, false
		}
	}
	return list, true
}

// Unshare is Value.Unshare, with the copier's settings.
func (c *Copier) Unshare(v Value) error {
	w := walk{scope: c.Scope, wants: deep, job: c}
	in := &v.Type.scoped[c.Scope]
	if !in.shallow || len(c.blocks) > 0 {
		return w.value(v, v)
	}
	for _, container := range in.containers {
		switch inner := container.in(v); {
		case inner.IsNil():
		case inner.Type.Kind == Slice:
			c.copySlice(inner)
		default:
			_ = c.copyMap(w, inner) // can fail only if the map's values are Deep
		}
	}
	return nil
}

func (c *Copier) visit(w walk, v, _ Value) (descend bool, err error) {
	if !v.Type.Deep(w.scope) {
		return false, nil
	}
	if v.Type.isOpaque() {
		return false, c.copyOpaque(w, v)
	}
	v = v.Structure()
	switch {
	case v.Type.Kind == Struct, v.Type.Kind == Array:
		return true, nil
	case v.IsNil():
		return false, nil
	case v.Type.Kind == Interface:
		c.copyHeld(v)
		return true, nil
	}
	if shared := c.blockOf(v); shared != nil {
		return false, c.copyShared(w.deeper(), v, shared)
	}
	switch v.Type.Kind {
	case Slice:
		c.copySlice(v)
	case Pointer:
		c.copyHeld(v)
	default:
		return false, c.copyMap(w.deeper(), v)
	}
	return v.Type.Elem.Deep(w.scope), nil
}

// scrapSize is the size in bytes of a scrap: a buffer that small slices without pointers are cut from when a whole
// world is copied out of an arena. That saves most of their allocations. The price is that one slice which outlives the
// others keeps its whole scrap alive.
const scrapSize = 4096

// copySlice gives a non-nil slice a new backing array, and copies the elements by assignment.
func (c *Copier) copySlice(v Value) {
	list := v.List()
	size := len(list.Bytes())
	switch {
	case c.Into != nil:
		*v.header() = mem.Header{Addr: c.Into.clone(list), Len: list.Len, Cap: list.Len}
	case c.FromArena && list.Elem.PointerFree && size > 0 && size <= scrapSize/8:
		*v.header() = mem.Header{Addr: c.cutScrap(size), Len: list.Len, Cap: list.Len}
		copy(v.List().Bytes(), list.Bytes())
	default:
		mem.CloneSlice(v.Type.Go, v.at, c.capacityFor(v), list.Elem.Size, list.Elem.PointerFree)
	}
}

// capacityFor returns the capacity of a slice's copy.
func (c *Copier) capacityFor(slice Value) int {
	h := slice.header()
	if !c.keepSpare {
		return h.Len
	}
	most := max(h.Len, maxSpare/max(1, int(slice.Type.Elem.Size)))
	return h.Len + min(h.Cap-h.Len, most)
}

// cutScrap returns size bytes of the scrap, for elements that hold no pointer. The scrap is a []uint64, which is
// aligned enough for any Go type.
func (c *Copier) cutScrap(size int) mem.Addr {
	words := (size + 7) / 8
	if len(c.scrap) < words {
		c.scrap = make([]uint64, scrapSize/8)
	}
	first := mem.Of(&c.scrap[0])
	c.scrap = c.scrap[words:]
	return first
}

// copyHeld makes a non-nil owning pointer or interface hold a shallow copy of its value.
func (c *Copier) copyHeld(v Value) {
	held := v.Held()
	word := v.word()
	if v.Type.Kind == Interface {
		if held.Type.unboxed || !held.Type.holds(Whole, deep|anID) { // never written to, so it can stay shared
			return
		}
		word = dataWord(v.at)
	}
	if c.Into != nil {
		*word = c.Into.clone(List{held.Type, 1, held.at})
	} else {
		*word = held.Copy().at
	}
}

// copyMap replaces a map that is not nil with a copy.
func (c *Copier) copyMap(w walk, m Value) error {
	switch {
	case c.Into != nil:
		return c.flatten(w, m)
	case c.FromArena:
		return c.inflate(w, m)
	}
	fresh := reflect.MakeMapWithSize(m.Type.Go, m.MapLen())
	for key, value := range m.Entries() {
		if err := w.value(value, value); err != nil {
			return err
		}
		fresh.SetMapIndex(key.Reflect(), value.Reflect())
	}
	*m.word() = fresh.UnsafePointer() // a map is that one pointer
	return nil
}

// copyOpaque deep-copies an opaque value by marshalling it and unmarshalling the result. The fields that are not saved
// keep their values, and are unshared if they are in the walk's scope, as in any other copy.
func (c *Copier) copyOpaque(w walk, v Value) error {
	if v.isZeroOpaque() { // it points at nothing
		return nil
	}
	if c.reuseRemade(v) {
		return nil
	}
	original := string(v.bytes())
	as := v.Type.Marshalling(AsBinary)
	data, err := v.Marshal(as)
	if err != nil {
		return err
	}
	if err := v.UnmarshalKeeping(Saved, as, data); err != nil {
		return err
	}
	c.noteRemade(original, v)
	for i := range v.Type.Members {
		f := &v.Type.Members[i]
		if inner := v.Field(f); f.In(w.scope) && !f.In(Saved) && !inner.Absent() {
			if err := w.value(inner, inner); err != nil {
				return err
			}
		}
	}
	return nil
}
