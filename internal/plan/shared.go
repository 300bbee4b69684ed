package plan

import (
	"bytes"
	"reflect"

	"github.com/entities/entities/internal/mem"
)

// This file copies what a survey has found to be shared, so that the copies share it too.

// A block is a range of memory that several values share: the union of two or more extents that overlap.
type block struct {
	extent
	fresh mem.Addr // the copy of the block; nil until it is made
	done  []byte   // for a block of slices: 1 for each element that has been copied
}

// copyShared points a slice, a map or an owning pointer at the copy of its block. It makes that copy if v is the first
// value to need it.
func (c *Copier) copyShared(w walk, v Value, b *block) (err error) {
	switch {
	case v.Type.Kind == Slice:
		return c.copySharedSlice(w, v, b)
	case b.fresh != nil:
		*v.word() = b.fresh
	case v.Type.Kind == Map:
		err = c.copyMap(w, v)
		b.fresh = *v.word()
	default:
		c.copyHeld(v)
		b.fresh = *v.word()
		err = w.value(v.Held(), v.Held())
	}
	return err
}

// copySharedSlice points a slice at its part of the block's copy. It copies only the elements that no earlier slice of
// the block has copied.
func (c *Copier) copySharedSlice(w walk, v Value, b *block) error {
	old, e, size := v.List(), extentOf(v), v.Type.Elem.Size
	if b.fresh == nil {
		n := int((b.end - b.start) / size)
		b.fresh = c.newList(old.Elem, n).first
		c.doneFlags = mem.Lengthen(c.doneFlags, len(c.doneFlags)+n)
		b.done = c.doneFlags[len(c.doneFlags)-n:]
	}
	*v.header() = mem.Header{Addr: mem.Add(b.fresh, e.start-b.start), Len: old.Len, Cap: int((e.end - e.start) / size)}
	done := b.done[(e.start-b.start)/size:][:old.Len]
	for from, to := claimRun(done, 0); from < to; from, to = claimRun(done, to) {
		run := v.List().slice(from, to)
		c.assign(run, old.slice(from, to))
		if !run.Elem.Deep(w.scope) {
			continue
		}
		if err := w.elements(run, run); err != nil {
			return err
		}
	}
	return nil
}

// claimRun finds the next run of elements, from start on, that are not done, and marks them done. If there is none,
// from == to.
func claimRun(done []byte, start int) (from, to int) {
	skipped := bytes.IndexByte(done[start:], 0)
	if skipped < 0 {
		return 0, 0
	}
	from = start + skipped
	for to = from; to < len(done) && done[to] == 0; to++ {
		done[to] = 1
	}
	return from, to
}

func (l List) slice(from, to int) List { return List{l.Elem, to - from, l.At(from).at} }

// newList returns n zero values.
func (c *Copier) newList(t *Type, n int) List {
	if c.Into == nil {
		return List{t, n, reflect.MakeSlice(reflect.SliceOf(t.Go), n, n).UnsafePointer()}
	}
	list := c.Into.take(t, n)
	c.Into.supplyOf(t).values.Clear(list.first, n)
	return list
}

func (c *Copier) assign(dst, src List) {
	if c.Into == nil {
		reflect.Copy(dst.reflect(), src.reflect())
		return
	}
	c.Into.supplyOf(dst.Elem).values.Copy(dst.first, src.first, dst.Len)
}

// An opaqueValue identifies an opaque value by its type and its bytes. Two opaque values with the same bytes have the
// same pointers, so they share memory, and their copies should too.
type opaqueValue struct {
	typ   *Type
	bytes string
}

// reuseRemade looks for an opaque value with the same bytes as v that has already been copied. If there is one, it
// assigns that copy to v and reports true.
func (s *sharing) reuseRemade(v Value) bool {
	remade, found := s.remade[opaqueValue{v.Type, string(v.bytes())}]
	if found {
		v.Assign(remade)
	}
	return found
}

func (s *sharing) noteRemade(original string, remade Value) {
	if !s.surveyed {
		return
	}
	if s.remade == nil {
		s.remade = map[opaqueValue]Value{}
	}
	s.remade[opaqueValue{remade.Type, original}] = remade.Standalone()
}
