package form

import (
	"slices"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/rows"
	"github.com/entities/entities/internal/track"
)

// A shadow has a copy of the flat leaves of each row of a table. Comparing those is ten times faster than encoding them.
//
// After a scan, each of owners is zero or has an image that agrees with its row here.
type shadow struct {
	*Form
	owners    []ids.ID
	filled    []bool // beside owners: it had a deep leaf that was not nil
	stretches []stretch
	texts     []text
}

// A stretch is flat leaves, other than strings, that lie side by side.
type stretch struct {
	lane         int
	offset, size uintptr
	copies       []uint64 // as bytes, a size for each row
}

// A text is a string leaf. Its copies are strings, and not bytes, so that the collector keeps what they point at.
type text struct {
	lane   int
	offset uintptr
	copies []string
}

func newShadow(f *Form) *shadow {
	s := &shadow{Form: f}
	for _, l := range f.leaves[:f.flatLeaves] {
		switch last := len(s.stretches) - 1; {
		case l.Kind == plan.String:
			s.texts = append(s.texts, text{lane: l.part, offset: l.offset})
		case last >= 0 && s.stretches[last].lane == l.part && s.stretches[last].offset+s.stretches[last].size == l.offset:
			s.stretches[last].size += l.Size
		case l.Size > 0:
			s.stretches = append(s.stretches, stretch{lane: l.part, offset: l.offset, size: l.Size})
		}
	}
	return s
}

// batch is how many rows are compared at a time. They stay in the cache from one stretch to the next.
const batch = 128

// scan has the census examine each row that may have changed, and suspect each entity that has left its row.
func (s *shadow) scan(c *Census) {
	view, done := s.Table.Rows(), 0
	s.lengthen(view.Len())
	for walk := c.w.Walk(view); walk.Next(rows.Max); walk.Row += walk.Len {
		s.vacate(c, done, walk.Row)
		done = walk.Row + walk.Len
		for row := walk.Row; row < done; row += batch {
			s.scanBatch(c, row, min(batch, done-row))
		}
	}
	s.vacate(c, done, len(s.owners))
	s.shorten(view.Len())
}

func (s *shadow) lengthen(n int) {
	s.owners, s.filled = mem.Lengthen(s.owners, n), mem.Lengthen(s.filled, n)
	for i := range s.stretches {
		s.stretches[i].copies = mem.Lengthen(s.stretches[i].copies, n*int(s.stretches[i].size)/8+1)
	}
	for i := range s.texts {
		s.texts[i].copies = mem.Lengthen(s.texts[i].copies, n)
	}
}

func (s *shadow) shorten(n int) {
	s.owners, s.filled = track.Fitted(s.owners[:n], n), track.Fitted(s.filled[:n], n)
	for i := range s.stretches {
		words := n*int(s.stretches[i].size)/8 + 1
		s.stretches[i].copies = track.Fitted(s.stretches[i].copies[:words], words)
	}
	for i := range s.texts {
		s.texts[i].copies = track.Fitted(slices.Delete(s.texts[i].copies, n, len(s.texts[i].copies)), n)
	}
}

// vacate notes that some rows hold no entity.
func (s *shadow) vacate(c *Census, from, to int) {
	for _, id := range s.owners[from:to] {
		if !id.IsZero() {
			c.suspects = append(c.suspects, id)
		}
	}
	clear(s.owners[from:to])
}

// span returns a leaf of n live rows that lie side by side.
func (s *shadow) span(lane int, offset uintptr, row, n int) track.Span {
	size := s.Table.Plan().Size
	if lane > 0 {
		size = s.Table.Plan().Columns[lane-1].Type.Size
	}
	return track.Span{First: mem.Add(s.Table.Rows().Cell(lane, row), offset), Stride: size, Len: n}
}

func (s *shadow) scanBatch(c *Census, first, n int) {
	var differs [batch]bool
	if owners, known := s.Table.Rows().Owners()[first:][:n], s.owners[first:][:n]; !track.SameIDs(owners, known) {
		for i, id := range owners {
			if differs[i] = id != known[i]; differs[i] {
				s.vacate(c, first+i, first+i+1)
				known[i] = id
			}
		}
	}
	for _, st := range s.stretches {
		span, copies := s.span(st.lane, st.offset, first, n), mem.Add(mem.Of(&st.copies[0]), uintptr(first)*st.size)
		for i := span.Alike(copies, st.size, 0, n); i < n; i = span.Alike(copies, st.size, i+1, n) {
			copy(mem.Slice[byte](mem.Add(copies, uintptr(i)*st.size), int(st.size)), mem.Slice[byte](span.At(i), int(st.size)))
			differs[i] = true
		}
	}
	for _, t := range s.texts {
		span, copies := s.span(t.lane, t.offset, first, n), t.copies[first:][:n]
		for i := range copies {
			if now := mem.As[string](span.At(i)); len(*now) != len(copies[i]) || len(*now) > 0 && *now != copies[i] {
				copies[i], differs[i] = *now, true
			}
		}
	}
	if s.flatLeaves < len(s.leaves) {
		var filled [batch]bool
		s.findFilled(first, filled[:n])
		for i, was := range s.filled[first:][:n] {
			differs[i] = differs[i] || (was || filled[i]) && !c.sameTail(s.Form, first+i)
		}
		copy(s.filled[first:], filled[:n])
	}
	var due [batch]ids.ID
	var rowOf [batch]int
	found := due[:0]
	for i, differs := range differs[:n] {
		if differs {
			found = append(found, s.owners[first+i])
			rowOf[len(found)-1] = first + i
		}
	}
	c.warm(found)
	for _, row := range rowOf[:len(found)] {
		c.examine(s.Form, row)
	}
}

// findFilled marks the rows that have a deep leaf which is not nil. The others, which are most of a type with sidecars, need no encoding.
func (s *shadow) findFilled(first int, filled []bool) {
	for _, l := range s.leaves[s.flatLeaves:] {
		switch {
		case l.sidecar:
			pool := s.pools[l.part-1-s.columns].Rows()
			for i, id := range s.owners[first:][:len(filled)] {
				filled[i] = filled[i] || pool.Row(id) >= 0
			}
		case l.Kind == plan.Slice || l.Kind == plan.Map || l.Kind.IsOwner():
			span := s.span(l.part, l.offset, first, len(filled))
			for i := range filled {
				filled[i] = filled[i] || *mem.As[mem.Addr](span.At(i)) != nil
			}
		default:
			for i := range filled {
				filled[i] = true
			}
		}
	}
}
