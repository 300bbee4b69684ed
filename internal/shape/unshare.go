package shape

import (
	"bytes"
	"reflect"

	"github.com/entities/entities/internal/mem"
)

// Unshare turns the value at p, a copy made by assignment, into one that shares no
// slice or map in the scope. After an error the value is still valid, but partly shared.
func (s *Shape) Unshare(scope Scope, p mem.Addr) error { return (&Copier{Scope: scope}).Unshare(s, p) }

// Isolate is Unshare for the whole of a value, after giving it copies of what its sidecar and column fields point at.
func (s *Shape) Isolate(p mem.Addr) error {
	for _, fields := range [...][]Field{s.Sidecars, s.Columns} {
		for i := range fields {
			if value := fields[i].At(p); value != nil {
				*mem.Field[mem.Addr](p, fields[i].Offset) = mem.Copy(fields[i].Value.Type, value)
			}
		}
	}
	return s.Unshare(Whole, p)
}

// Fresh returns a copy of the value at p that shares as little with it as two values loaded from a file would.
func (s *Shape) Fresh(p mem.Addr) (mem.Addr, error) {
	p = mem.Copy(s.Type, p)
	err := s.Isolate(p)
	if err == nil && s.holds[Saved]&(opaque|owned) != 0 {
		err = s.Unshare(Saved, p)
	}
	return p, err
}

// A Copier unshares many values from their originals, but not from each other: if it has
// surveyed them all first, those that had memory in common do so again.
type Copier struct {
	Scope Scope
	// Meet, if set, is told by Survey of each type that an owning interface holds.
	Meet func(*Shape)
	// Into, if set, is where the copies go. FromArena says that the originals are such copies. At most one is set.
	Into      *Arena
	FromArena bool
	// MayFail is set by Survey if it meets a value that only its own methods can copy.
	MayFail bool

	checkOnly             bool                     // Survey notes nothing
	extents, spareExtents []extent                 // what the survey has found
	blocks                []block                  // by shape and address
	doneFlags             []byte                   // the memory of each block's done
	remade                map[opaqueValue]mem.Addr // the copy of each opaque value
	mappers               []mapper                 // by the number of a shape
	scrap                 []uint64
	surveyJob, unshareJob job // kept, since each use of a method as a value allocates
}

type opaqueValue struct {
	shape *Shape
	bytes string
}

// Reset forgets the values, and keeps the working memory.
func (c *Copier) Reset() {
	clear(c.blocks)
	c.extents, c.blocks, c.doneFlags, c.remade = c.extents[:0], c.blocks[:0], c.doneFlags[:0], nil
	c.Into, c.FromArena, c.MayFail, c.scrap = nil, false, false, nil
	for _, maps := range c.mappers {
		if maps != nil {
			maps.forget()
		}
	}
}

// Unshare is that of a Shape.
func (c *Copier) Unshare(s *Shape, p mem.Addr) error {
	if c.unshareJob == nil {
		c.unshareJob = c.unshare
	}
	v := visit{scope: c.Scope, after: deep, job: c.unshareJob}
	if !s.simple[c.Scope] || len(c.blocks) > 0 {
		return v.value(s, p, p)
	}
	for _, f := range s.containers[c.Scope] {
		switch p := mem.Add(p, f.offset); {
		case *mem.As[mem.Addr](p) == nil:
		case f.shape.Kind == reflect.Slice:
			c.copySlice(f.shape, p)
		default:
			_ = c.copyMap(v, f.shape, p) // which fails only for what is in its values
		}
	}
	return nil
}

// copySlice gives the slice at p, which is not nil, a shallow copy of its elements.
func (c *Copier) copySlice(s *Shape, p mem.Addr) {
	h := mem.As[mem.Header](p)
	switch size := h.Len * int(s.Elem.Size); {
	case c.Into != nil:
		h.Addr, h.Cap = c.Into.clone(s.Elem, h.Addr, h.Len), h.Len
	case c.FromArena && s.Elem.PointerFree && size > 0 && size <= scrapSize/8:
		// A whole world is copied, so small slices are cut from a common scrap. One that outlives the others keeps all of it.
		words := (size + 7) / 8
		if len(c.scrap) < words {
			c.scrap = make([]uint64, scrapSize/8)
		}
		copy(mem.Slice[byte](mem.Of(&c.scrap[0]), size), mem.Slice[byte](h.Addr, size))
		h.Addr, h.Cap, c.scrap = mem.Of(&c.scrap[0]), h.Len, c.scrap[words:]
	default:
		mem.CloneSlice(s.Type, p, s.Elem.Size, s.Elem.PointerFree)
	}
}

const scrapSize = 4096 // bytes

func (c *Copier) unshare(v visit, s *Shape, p, _ mem.Addr) (goOn bool, err error) {
	word := mem.As[mem.Addr](p)
	switch {
	case !s.Deep(v.scope):
		return false, nil
	case s.isOpaque(v.scope):
		return false, c.copyOpaque(s, p)
	case s.Kind == reflect.Struct, s.Kind == reflect.Array:
		return true, nil
	case *word == nil:
		return false, nil
	case s.Kind == reflect.Interface:
		c.copyHeld(s, p)
		return true, nil
	}
	var shared *block
	if len(c.blocks) > 0 {
		shared = c.blockOf(s, p)
	}
	v.depth++
	switch {
	case s.Kind == reflect.Slice && shared != nil:
		return false, c.copyShared(v, s, p, shared)
	case s.Kind == reflect.Slice:
		c.copySlice(s, p)
		return s.Elem.Deep(v.scope), nil
	case shared != nil && shared.fresh != nil:
		*word = shared.fresh
		return false, nil
	case s.Kind == reflect.Pointer:
		c.copyHeld(s, p)
	default:
		if err := c.copyMap(v, s, p); err != nil {
			return false, err
		}
	}
	if shared != nil {
		shared.fresh = *word
	}
	return s.Kind == reflect.Pointer, nil
}

// copyHeld gives the owning pointer or interface at p, which is not nil, a shallow copy of what it holds.
func (c *Copier) copyHeld(s *Shape, p mem.Addr) {
	held, value := s.Held(p)
	word := mem.As[mem.Addr](p)
	if s.Kind == reflect.Interface {
		if word = dataWord(p); held.unboxed || held.holds[Whole]&(container|reference|anID) == 0 { // any other is never written
			return
		}
	}
	if c.Into != nil {
		*word = c.Into.clone(held, value, 1)
	} else {
		*word = mem.Copy(held.Type, value)
	}
}

// copyShared makes the slice at p one of the block's copy, and copies those of its elements that no other slice has.
func (c *Copier) copyShared(v visit, s *Shape, p mem.Addr, b *block) error {
	e, h, size := extentOf(s, p), mem.As[mem.Header](p), s.Elem.Size
	if n := int((b.end - b.start) / size); b.fresh == nil {
		b.fresh = c.zeroed(s, n)
		c.doneFlags = mem.Lengthen(c.doneFlags, len(c.doneFlags)+n)
		b.done = c.doneFlags[len(c.doneFlags)-n:]
	}
	old, first := *h, int((e.start-b.start)/size)
	*h = mem.Header{Addr: mem.Add(b.fresh, e.start-b.start), Len: h.Len, Cap: int((e.end - e.start) / size)}
	for i, done := 0, b.done[first:][:h.Len]; bytes.IndexByte(done[i:], 0) >= 0; {
		from := i + bytes.IndexByte(done[i:], 0)
		for i = from; i < len(done) && done[i] == 0; i++ {
			done[i] = 1
		}
		to := mem.Add(h.Addr, uintptr(from)*size)
		c.assign(s.Elem, to, mem.Add(old.Addr, uintptr(from)*size), i-from)
		if !s.Elem.Deep(v.scope) {
			continue
		}
		if err := v.elements(s.Elem, to, to, i-from); err != nil {
			return err
		}
	}
	return nil
}

// zeroed returns n zero elements for a slice.
func (c *Copier) zeroed(s *Shape, n int) mem.Addr {
	if c.Into == nil {
		return reflect.MakeSlice(s.Type, n, n).UnsafePointer()
	}
	first, values := c.Into.take(s.Elem, n)
	values.Clear(first, n)
	return first
}

func (c *Copier) assign(s *Shape, dst, src mem.Addr, n int) {
	if c.Into == nil {
		reflect.Copy(reflect.SliceAt(s.Type, dst, n), reflect.SliceAt(s.Type, src, n))
		return
	}
	_, values := c.Into.take(s, 0)
	values.Copy(dst, src, n)
}

// copyMap replaces the map at p, which is not nil, with a copy.
func (c *Copier) copyMap(v visit, s *Shape, p mem.Addr) error {
	if c.Into != nil || c.FromArena {
		return c.copyFlatMap(v, s, p)
	}
	return v.remakeMap(s, p)
}

func (c *Copier) copyFlatMap(v visit, s *Shape, p mem.Addr) (err error) {
	if s.number >= len(c.mappers) || c.mappers[s.number] == nil {
		c.mappers = mem.Lengthen(c.mappers, s.number+1)
		c.mappers[s.number] = newMapper(s)
	}
	maps := c.mappers[s.number]
	if c.Into != nil {
		flat := c.Into.flatten(s, p, maps)
		if *mem.As[*flatMap](p) = flat; s.Elem.Deep(v.scope) {
			err = v.elements(s.Elem, flat.values, flat.values, flat.len)
		}
		return err
	}
	flat := **mem.As[*flatMap](p)
	if s.Elem.Deep(v.scope) { // the arena is only read
		values := reflect.MakeSlice(reflect.SliceOf(s.Elem.Type), flat.len, flat.len).UnsafePointer()
		c.assign(s.Elem, values, flat.values, flat.len)
		flat.values, err = values, v.elements(s.Elem, values, values, flat.len)
	}
	maps.inflate(p, flat)
	return err
}

// copyOpaque gives values with the same bytes, and so the same pointers, one copy.
func (c *Copier) copyOpaque(s *Shape, p mem.Addr) error {
	if len(s.Columns) > 0 { // then no two have the same bytes
		return s.remake(c.Scope, p)
	}
	key := opaqueValue{s, string(mem.Slice[byte](p, int(s.Size)))}
	if c.remade[key] == nil {
		if c.remade == nil {
			c.remade = map[opaqueValue]mem.Addr{}
		}
		c.remade[key] = mem.Copy(s.Type, p)
		if err := s.remake(c.Scope, c.remade[key]); err != nil {
			return err
		}
	}
	mem.Value(s.Type, p).Set(mem.Value(s.Type, c.remade[key]))
	return nil
}

func (v visit) remakeMap(s *Shape, p mem.Addr) error {
	fresh := reflect.MakeMapWithSize(s.Type, mem.Value(s.Type, p).Len())
	for key, value := range s.Entries(p) {
		if err := v.value(s.Elem, value, value); err != nil {
			return err
		}
		fresh.SetMapIndex(mem.Value(s.Key.Type, key), mem.Value(s.Elem.Type, value))
	}
	*mem.As[mem.Addr](p) = fresh.UnsafePointer()
	return nil
}
