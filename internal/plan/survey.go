package plan

import (
	"cmp"
	"slices"
	"sort"
)

// sharing is a Copier's record of which memory its values share with each other.
type sharing struct {
	surveyed              bool
	extents, spareExtents []extent              // what the survey has found
	blocks                []block               // sorted by type and address
	doneFlags             []byte                // the memory for the field done of all blocks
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

// An extent is a range of addresses that is used to detect sharing. For a slice it covers the elements. For a map or an
// owning pointer it is the one byte pointed at. The addresses can be kept as numbers, since the garbage collector does
// not move objects on the heap.
type extent struct {
	start, end uintptr
	typ        int // the Type.number of a slice's element type, or of a pointer type; -1 for a map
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
	// The extent includes the spare capacity, because that decides whether an append ends the sharing. But a slice with
	// a very large spare capacity is probably cut from a big buffer. Counting even part of that capacity would make the
	// slice overlap its neighbours in the buffer, so none is counted.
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

// Survey records the slices, maps and owning pointers in v. Call it for every value, and then call EndSurvey. If Survey
// has returned no error for a value and MayFail is not set, Unshare cannot fail for that value.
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

// checkPaths is Value.CheckPaths, except that it skips a copy in an arena. Such a copy was checked when it was made,
// and only a Copier can read its maps.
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

// A surveyor is a Copier with the visit method for the walk of Survey.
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

// EndSurvey works out which memory the surveyed values share, and reports whether they share any.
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

// apartInRuns is a quick test that nothing is shared, which avoids sorting all the extents. Values that were allocated
// together, as by a Restore, lie in runs of ascending addresses. If no two runs overlap, then no two extents do. The
// result false proves nothing: the test also gives up if the runs are too short to save time.
func (s *sharing) apartInRuns() bool {
	const shortestRun, fewRuns = 8, 64 // shortestRun is an average length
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

// continueRun extends one of the last few runs to cover e, if e begins shortly after the end of that run. It reports
// whether it did.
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
	if v.Type.Kind == Slice && (e.start-b.start)%v.Type.Elem.Size != 0 { // slices of arrays can be misaligned
		return nil
	}
	return b
}
