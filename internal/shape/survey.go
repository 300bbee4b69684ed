package shape

import (
	"cmp"
	"math/bits"
	"reflect"
	"slices"
	"sort"

	"github.com/entities/entities/internal/mem"
)

// An extent is the memory of a slice, or the first byte of a map or of what a pointer owns.
type extent struct {
	start, end uintptr
	elem       int // the number of a slice's element shape, or of a pointer's own; -1 for a map
}

// A block is memory that more than one extent is in.
type block struct {
	extent
	fresh mem.Addr // its copy, once that is made
	done  []byte   // 1 for each element that is copied
}

// extentOf returns the extent of the slice or map at p. Spare capacity decides whether an append
// ends the sharing, so it counts, unless it is so large that the slice is likely cut from a big buffer.
func extentOf(s *Shape, p mem.Addr) extent {
	start := uintptr(*mem.As[mem.Addr](p))
	if s.Kind == reflect.Map {
		return extent{start, start + min(start, 1), -1}
	}
	if s.Kind == reflect.Pointer {
		return extent{start, start + min(start, 1), s.number}
	}
	h := mem.As[mem.Header](p)
	used, spare := uintptr(h.Len)*s.Elem.Size, uintptr(h.Cap-h.Len)*s.Elem.Size
	if spare > max(used, 4096) {
		spare = 0
	}
	return extent{start, start + used + spare, s.Elem.number}
}

// Survey notes the slices and maps in the value at p. EndSurvey must follow the last call.
// Unless MayFail is then set, Unshare cannot fail for a value that Survey has passed.
func (c *Copier) Survey(s *Shape, p mem.Addr) error {
	if c.surveyJob == nil {
		c.surveyJob = c.survey
	}
	if !s.simple[c.Scope] {
		return visit{scope: c.Scope, after: deep, job: c.surveyJob}.value(s, p, p)
	}
	for _, f := range s.containers[c.Scope] {
		c.note(extentOf(f.shape, mem.Add(p, f.offset)))
	}
	return nil
}

func (c *Copier) note(e extent) {
	if e.end > e.start && !c.checkOnly {
		c.extents = append(c.extents, e)
	}
}

func (c *Copier) survey(v visit, s *Shape, p, _ mem.Addr) (goOn bool, err error) {
	if s.Holder && s.Kind == reflect.Interface && c.Meet != nil {
		if held, _ := s.Held(p); held != nil {
			c.Meet(held)
		}
	}
	if s.isOpaque(v.scope) {
		c.MayFail = true
		return false, nil
	}
	if !s.hasExtent() {
		return s.Deep(v.scope), nil
	}
	c.note(extentOf(s, p))
	if s.Kind != reflect.Map || !s.Elem.Deep(v.scope) || *mem.As[mem.Addr](p) == nil {
		return s.Elem.Deep(v.scope), nil
	}
	v.depth++
	if c.FromArena {
		flat := *mem.As[*flatMap](p)
		return false, v.elements(s.Elem, flat.values, flat.values, flat.len)
	}
	return false, v.mapValues(s, p)
}

func (v visit) mapValues(s *Shape, p mem.Addr) error {
	for _, value := range s.Entries(p) {
		if err := v.value(s.Elem, value, value); err != nil {
			return err
		}
	}
	return nil
}

func (s *Shape) hasExtent() bool {
	return s.Kind == reflect.Slice || s.Kind == reflect.Map || s.Kind == reflect.Pointer && s.Holder
}

func (e extent) compare(other extent) int {
	if e.elem != other.elem {
		return e.elem - other.elem
	}
	return cmp.Compare(e.start, other.start)
}

// EndSurvey works out what is shared, and reports whether anything is.
func (c *Copier) EndSurvey() bool {
	if c.apartInRuns() {
		return false
	}
	suspects := c.overlapping()
	slices.SortFunc(suspects, extent.compare)
	for rest := suspects; len(rest) > 0; {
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

// apartInRuns is a quick way to show that nothing is shared. What is allocated together, as by a Restore, lies in
// ascending runs, and if no two of those overlap, nor does anything in them. It gives up if the runs are short.
func (c *Copier) apartInRuns() bool {
	const maxGap, openRuns = 256, 8
	runs := slices.Grow(c.spareExtents[:0], len(c.extents))
	c.spareExtents = runs
next:
	for _, e := range c.extents {
		for i := len(runs) - 1; i >= max(0, len(runs)-openRuns); i-- {
			if run := &runs[i]; run.elem == e.elem && e.start-run.end <= maxGap {
				run.end = e.end
				continue next
			}
		}
		if runs = append(runs, e); len(runs) > len(c.extents)/8+64 {
			return false
		}
	}
	slices.SortFunc(runs, extent.compare)
	for i := 1; i < len(runs); i++ {
		if runs[i].elem == runs[i-1].elem && runs[i].start < runs[i-1].end {
			return false
		}
	}
	return true
}

// overlapping returns the extents that have memory in common with another, of whatever type. Usually there are none.
func (c *Copier) overlapping() []extent {
	c.sortByStart()
	found := c.spareExtents[:0]
	for rest := c.extents; len(rest) > 0; {
		end, n := rest[0].end, 1
		for ; n < len(rest) && rest[n].start < end; n++ {
			end = max(end, rest[n].end)
		}
		if n > 1 {
			found = append(found, rest[:n]...)
		}
		rest = rest[n:]
	}
	return found
}

// sortByStart is a radix sort. Comparing would take longer than the whole copy.
func (c *Copier) sortByStart() {
	const digitBits = 9
	var differing uintptr
	for _, e := range c.extents {
		differing |= e.start ^ c.extents[0].start
	}
	c.spareExtents = slices.Grow(c.spareExtents[:0], len(c.extents))[:len(c.extents)]
	for differing != 0 {
		shift := bits.TrailingZeros(uint(differing)) % bits.UintSize
		differing &^= (1<<digitBits - 1) << shift
		var next [1 << digitBits]int
		for _, e := range c.extents {
			next[e.start>>shift%(1<<digitBits)]++
		}
		total := 0
		for digit, n := range &next {
			next[digit], total = total, total+n
		}
		for _, e := range c.extents {
			digit := e.start >> shift % (1 << digitBits)
			c.spareExtents[next[digit]] = e
			next[digit]++
		}
		c.extents, c.spareExtents = c.spareExtents, c.extents
	}
}

// blockOf returns the shared block that the slice or map at p lies in, or nil.
func (c *Copier) blockOf(s *Shape, p mem.Addr) *block {
	e := extentOf(s, p)
	i := sort.Search(len(c.blocks), func(i int) bool { return c.blocks[i].compare(e) > 0 }) - 1
	if i < 0 || e.end == e.start || c.blocks[i].elem != e.elem || e.end > c.blocks[i].end {
		return nil
	}
	if s.Kind == reflect.Slice && (e.start-c.blocks[i].start)%s.Elem.Size != 0 { // slices of arrays can overlap out of step
		return nil
	}
	return &c.blocks[i]
}
