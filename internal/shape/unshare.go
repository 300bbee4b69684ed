package shape

import (
	"bytes"
	"cmp"
	"reflect"
	"slices"
	"sort"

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

	checkOnly bool                     // Survey notes nothing
	extents   []extent                 // what the survey has found
	blocks    []block                  // the memory that more than one of those is in, by shape and address
	remade    map[opaqueValue]mem.Addr // the copy of each opaque value
}

// An extent is the memory of a slice, or the first byte of a map or of what a pointer owns.
type extent struct {
	elem       *Shape // of the slice; for a map, nil; for a pointer, its own
	start, end uintptr
}

type block struct {
	extent
	fresh mem.Addr // its copy, once that is made
	done  []byte   // 1 for each element that is copied
}

type opaqueValue struct {
	shape *Shape
	bytes string
}

// Reset forgets the values, and keeps the working memory.
func (c *Copier) Reset() {
	clear(c.blocks)
	c.extents, c.blocks, c.remade = c.extents[:0], c.blocks[:0], nil
}

// extentOf returns the extent of the slice or map at p. Spare capacity decides whether an append
// ends the sharing, so it counts, unless it is so large that the slice is likely cut from a big buffer.
func extentOf(s *Shape, p mem.Addr) extent {
	start := uintptr(*mem.As[mem.Addr](p))
	if s.Kind == reflect.Map {
		return extent{nil, start, start + min(start, 1)}
	}
	if s.Kind == reflect.Pointer {
		return extent{s, start, start + min(start, 1)}
	}
	h := mem.As[mem.Header](p)
	used, spare := uintptr(h.Len)*s.Elem.Size, uintptr(h.Cap-h.Len)*s.Elem.Size
	if spare > max(used, 4096) {
		spare = 0
	}
	return extent{s.Elem, start, start + used + spare}
}

// Survey notes the slices and maps in the value at p. EndSurvey must follow the last call.
func (c *Copier) Survey(s *Shape, p mem.Addr) error {
	return visit{scope: c.Scope, after: container, job: c.survey}.value(s, p, p)
}

func (c *Copier) survey(v visit, s *Shape, p, _ mem.Addr) (goOn bool, err error) {
	if s.Holder && s.Kind == reflect.Interface && c.Meet != nil {
		if held, _ := s.Held(p); held != nil {
			c.Meet(held)
		}
	}
	if s.isOpaque(v.scope) || !s.hasExtent() {
		return s.Deep(v.scope) && !s.isOpaque(v.scope), nil
	}
	if e := extentOf(s, p); e.end > e.start && !c.checkOnly {
		c.extents = append(c.extents, e)
	}
	if s.Kind == reflect.Map && s.Elem.Deep(v.scope) {
		v.depth++
		for _, value := range s.Entries(p) {
			if err := v.value(s.Elem, value, value); err != nil {
				return false, err
			}
		}
	}
	return s.Elem.Deep(v.scope), nil
}

func (s *Shape) hasExtent() bool {
	return s.Kind == reflect.Slice || s.Kind == reflect.Map || s.Kind == reflect.Pointer && s.Holder
}

func (e extent) compare(other extent) int {
	if e.elem != other.elem {
		return cmp.Compare(uintptr(mem.Of(e.elem)), uintptr(mem.Of(other.elem)))
	}
	return cmp.Compare(e.start, other.start)
}

// EndSurvey works out what is shared, and reports whether anything is.
func (c *Copier) EndSurvey() bool {
	slices.SortFunc(c.extents, extent.compare)
	for rest := c.extents; len(rest) > 0; {
		joined, n := rest[0], 1
		for ; n < len(rest) && rest[n].elem == joined.elem && rest[n].start < joined.end; n++ {
			joined.end = max(joined.end, rest[n].end)
		}
		if n > 1 {
			c.blocks = append(c.blocks, block{extent: joined})
		}
		rest = rest[n:]
	}
	return len(c.blocks) > 0
}

// blockOf returns the shared block that the slice or map at p lies in, or nil.
func (c *Copier) blockOf(s *Shape, p mem.Addr) *block {
	if len(c.blocks) == 0 {
		return nil
	}
	e := extentOf(s, p)
	i := sort.Search(len(c.blocks), func(i int) bool { return c.blocks[i].compare(e) > 0 }) - 1
	if i < 0 || e.end == e.start || c.blocks[i].elem != e.elem || e.end > c.blocks[i].end {
		return nil
	}
	if e.elem != nil && (e.start-c.blocks[i].start)%e.elem.Size != 0 { // slices of arrays can overlap out of step
		return nil
	}
	return &c.blocks[i]
}

// Unshare is that of a Shape.
func (c *Copier) Unshare(s *Shape, p mem.Addr) error {
	return visit{scope: c.Scope, after: container | opaque, job: c.unshare}.value(s, p, p)
}

func (c *Copier) unshare(v visit, s *Shape, p, _ mem.Addr) (goOn bool, err error) {
	switch {
	case !s.Deep(v.scope):
		return false, nil
	case s.isOpaque(v.scope):
		return false, c.copyOpaque(s, p)
	case s.Kind == reflect.Struct, s.Kind == reflect.Array:
		return true, nil
	case *mem.As[mem.Addr](p) == nil:
		return false, nil
	case s.Kind == reflect.Interface:
		s.copyHeld(p)
		return true, nil
	}
	shared := c.blockOf(s, p)
	v.depth++
	switch {
	case s.Kind == reflect.Pointer && shared != nil && shared.fresh != nil:
		*mem.As[mem.Addr](p) = shared.fresh
		return false, nil
	case s.Kind == reflect.Pointer:
		if s.copyHeld(p); shared != nil {
			shared.fresh = *mem.As[mem.Addr](p)
		}
		return true, nil
	case s.Kind == reflect.Map:
		return false, c.copyMap(v, s, p, shared)
	case shared != nil:
		return false, shared.copySlice(v, s, p)
	}
	mem.CloneSlice(s.Type, p, s.Elem.PointerFree)
	return s.Elem.Deep(v.scope), nil
}

// copySlice makes the slice at p one of the block's copy, and copies those of its elements that no other slice has.
func (b *block) copySlice(v visit, s *Shape, p mem.Addr) error {
	e, h, size := extentOf(s, p), mem.As[mem.Header](p), s.Elem.Size
	if n := int((b.end - b.start) / size); b.fresh == nil {
		b.fresh, b.done = reflect.MakeSlice(s.Type, n, n).UnsafePointer(), make([]byte, n)
	}
	old, first := *h, int((e.start-b.start)/size)
	*h = mem.Header{Addr: mem.Add(b.fresh, e.start-b.start), Len: h.Len, Cap: int((e.end - e.start) / size)}
	for i, done := 0, b.done[first:][:h.Len]; bytes.IndexByte(done[i:], 0) >= 0; {
		from := i + bytes.IndexByte(done[i:], 0)
		for i = from; i < len(done) && done[i] == 0; i++ {
			done[i] = 1
		}
		to := mem.Add(h.Addr, uintptr(from)*size)
		reflect.Copy(reflect.SliceAt(s.Elem.Type, to, i-from), reflect.SliceAt(s.Elem.Type, mem.Add(old.Addr, uintptr(from)*size), i-from))
		if !s.Elem.Deep(v.scope) {
			continue
		}
		if err := v.elements(s.Elem, to, to, i-from); err != nil {
			return err
		}
	}
	return nil
}

func (c *Copier) copyMap(v visit, s *Shape, p mem.Addr, shared *block) error {
	if shared != nil && shared.fresh != nil {
		*mem.As[mem.Addr](p) = shared.fresh
		return nil
	}
	fresh := reflect.MakeMapWithSize(s.Type, mem.Value(s.Type, p).Len())
	for key, value := range s.Entries(p) {
		if err := v.value(s.Elem, value, value); err != nil {
			return err
		}
		fresh.SetMapIndex(mem.Value(s.Key.Type, key), mem.Value(s.Elem.Type, value))
	}
	*mem.As[mem.Addr](p) = fresh.UnsafePointer()
	if shared != nil {
		shared.fresh = fresh.UnsafePointer()
	}
	return nil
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
