package plan

import (
	"cmp"
	"slices"
	"sort"
)

// sharing is what a Copier knows of the memory that its values have in common.
type sharing struct {
	surveyed              bool
	extents, spareExtents []extent              // what the survey has found
	blocks                []block               // by type and address
	doneFlags             []byte                // the memory of each block's done
	remade                map[opaqueValue]Value // the copy of each opaque value
}

func (s *sharing) forgetSharing() {
	clear(s.blocks)
	*s = sharing{
		extents:      s.extents[:0],
		spareExtents: s.spareExtents,
		blocks:       s.blocks[:0],
		doneFlags:    s.doneFlags[:0],
	}
}

// An extent is the memory of a slice, or the first byte of a map or of what a pointer owns. Addresses can be compared
// as numbers, since the collector does not move what is on the heap.
type extent struct {
	start, end uintptr
	typ        int // the number of a slice's element type, or of a pointer's own; -1 for a map
}

// extentOf returns the extent of a slice, a map or an owning pointer.
func extentOf(v Value) extent {
	start := uintptr(*v.word())
	end := start // a map or a pointer counts as one byte, and nil as none
	if start != 0 {
		end++
	}
	switch v.Type.Kind {
	case Map:
		return extent{start, end, -1}
	case Pointer:
		return extent{start, end, v.Type.number}
	}
	// Spare capacity decides whether an append ends the sharing, so it counts, unless it is so large that the slice is
	// likely cut from a big buffer. Even a part of that would join it to its neighbours there.
	h := v.header()
	used := uintptr(h.Len) * v.Type.Elem.Size
	spare := uintptr(h.Cap-h.Len) * v.Type.Elem.Size
	if spare > max(used, maxSpare) {
		spare = 0
	}
	return extent{start, start + used + spare, v.Type.Elem.number}
}

func (e extent) compare(other extent) int {
	if e.typ != other.typ {
		return e.typ - other.typ
	}
	return cmp.Compare(e.start, other.start)
}

// Survey notes the slices, maps and owning pointers in a value. EndSurvey must follow the last call.
// Unless MayFail is then set, Unshare cannot fail for a value that Survey has passed.
func (c *Copier) Survey(v Value) error {
	in := &v.Type.scoped[c.Scope]
	if !in.shallow {
		if err := c.checkPaths(v); err != nil {
			return err
		}
		return walk{scope: c.Scope, wants: deep, job: (*surveyor)(c)}.value(v, v)
	}
	for _, container := range in.containers {
		c.note(extentOf(container.in(v)))
	}
	return nil
}

// checkPaths passes a copy in an arena, which has been checked already, and whose maps only a Copier can read.
func (c *Copier) checkPaths(v Value) error {
	if c.FromArena {
		return nil
	}
	return v.CheckPaths(c.Scope)
}

func (c *Copier) note(e extent) {
	if e.end > e.start {
		c.extents = append(c.extents, e)
	}
}

// A surveyor is a Copier as the job of its survey.
type surveyor Copier

func (s *surveyor) visit(w walk, v, _ Value) (descend bool, err error) {
	if v.Type.isOpaque() {
		s.MayFail = true
		return false, nil
	}
	v = v.Structure()
	switch kind := v.Type.Kind; {
	case kind == Interface && s.Meet != nil && !v.IsNil():
		return true, s.Meet(v.Held().Type)
	case kind != Slice && kind != Map && kind != Pointer:
		return v.Type.Deep(w.scope), nil
	}
	(*Copier)(s).note(extentOf(v))
	switch {
	case v.IsNil() || !v.Type.Elem.Deep(w.scope):
		return false, nil
	case v.Type.Kind != Map:
		return true, nil
	case s.FromArena:
		values := v.flat().values
		return false, w.deeper().elements(values, values)
	}
	return false, w.deeper().mapValues(v)
}

func (w walk) mapValues(m Value) error {
	for _, value := range m.Entries() {
		if err := w.value(value, value); err != nil {
			return err
		}
	}
	return nil
}

// EndSurvey works out what is shared, and reports whether anything is.
func (s *sharing) EndSurvey() bool {
	s.surveyed = true
	if s.apartInRuns() {
		return false
	}
	slices.SortFunc(s.extents, extent.compare)
	for rest := s.extents; len(rest) > 0; {
		joined := rest[0]
		n := 1
		for n < len(rest) && rest[n].typ == joined.typ && rest[n].start < joined.end {
			joined.end = max(joined.end, rest[n].end)
			n++
		}
		if n > 1 {
			s.blocks = append(s.blocks, block{extent: joined})
		}
		rest = rest[n:]
	}
	return len(s.blocks) > 0
}

// apartInRuns is a quick way to show that nothing is shared. What is allocated together, as by a Restore, lies in
// ascending runs, and if no two of those overlap, nor does anything in them. It gives up if the runs are short.
func (s *sharing) apartInRuns() bool {
	const shortestRun, fewRuns = 8, 64 // the first on average
	maxRuns := len(s.extents)/shortestRun + fewRuns
	s.spareExtents = slices.Grow(s.spareExtents[:0], maxRuns)
	runs := s.spareExtents
	for _, e := range s.extents {
		if continueRun(runs, e) {
			continue
		}
		if len(runs) == maxRuns {
			return false
		}
		runs = append(runs, e)
	}
	slices.SortFunc(runs, extent.compare)
	for i := 1; i < len(runs); i++ {
		if runs[i].typ == runs[i-1].typ && runs[i].start < runs[i-1].end {
			return false
		}
	}
	return true
}

// continueRun adds an extent to one of the last few runs, if it lies shortly after one, and reports whether it did.
func continueRun(runs []extent, e extent) bool {
	const maxGap, openRuns = 256, 8
	for i := len(runs) - 1; i >= max(0, len(runs)-openRuns); i-- {
		run := &runs[i]
		if run.typ == e.typ && e.start-run.end <= maxGap { // the difference wraps round if e lies before
			run.end = e.end
			return true
		}
	}
	return false
}

// blockOf returns the shared block that a slice, a map or an owning pointer lies in, or nil.
func (s *sharing) blockOf(v Value) *block {
	if len(s.blocks) == 0 {
		return nil
	}
	e := extentOf(v)
	i := sort.Search(len(s.blocks), func(i int) bool { return s.blocks[i].compare(e) > 0 }) - 1
	if i < 0 || e.end == e.start {
		return nil
	}
	b := &s.blocks[i]
	if b.typ != e.typ || e.end > b.end {
		return nil
	}
	if v.Type.Kind == Slice && (e.start-b.start)%v.Type.Elem.Size != 0 { // slices of arrays can overlap out of step
		return nil
	}
	return b
}
