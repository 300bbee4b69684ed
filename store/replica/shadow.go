package replica

import (
	"iter"
	"slices"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/rows"
	"github.com/entities/entities/internal/track"
	"github.com/entities/entities/internal/world"
)

// A shadow has a copy of the scalars, flat blobs and strings of each row of a table. Comparing those is ten times
// faster than encoding them. After a scan, each of owners is zero or is in the encoded world as its row is here.
type shadow struct {
	*kind
	owners []ids.ID
	// filled is beside owners: a deep blob there was not nil. Those that stay nil need no encoding, and are most of a
	// type with sidecars. A failed Update may leave it set where it need not be.
	filled     []bool
	emptied    []int // the rows in which it is to be cleared
	byteRanges []byteRange
	textCopies [][]string // beside texts. They are not bytes, so that the collector keeps what they point at
}

// A byteRange is leaves that lie side by side.
type byteRange struct {
	lane         int
	offset, size uintptr
	leaves       []*leaf
	copies       []uint64 // as bytes, a size for each row
}

func newShadow(k *kind) *shadow {
	s := &shadow{kind: k, textCopies: make([][]string, len(k.texts))}
	for i := range k.leaves {
		if f := &k.leaves[i]; f.typ.Size > 0 && f.isFlat() {
			s.addByteRange(f)
		}
	}
	return s
}

func (s *shadow) addByteRange(f *leaf) {
	if n := len(s.byteRanges); n > 0 {
		if last := &s.byteRanges[n-1]; last.lane == f.lane && last.offset+last.size == f.offset {
			last.size += f.typ.Size
			last.leaves = append(last.leaves, f)
			return
		}
	}
	s.byteRanges = append(s.byteRanges, byteRange{lane: f.lane, offset: f.offset, size: f.typ.Size, leaves: []*leaf{f}})
}

// batch is how many rows are compared at a time. They stay in the cache from one byte range to the next.
const batch = 128

// batches yields the first row and the length of each run of at most that many live rows.
func (s *shadow) batches(w *world.World) iter.Seq2[int, int] {
	return func(yield func(first, n int) bool) {
		for walk := w.Walk(s.table.Rows()); walk.Next(rows.Max); walk.Row += walk.Len {
			for row, end := walk.Row, walk.Row+walk.Len; row < end; row += batch {
				if !yield(row, min(batch, end-row)) {
					return
				}
			}
		}
	}
}

// span returns a leaf of n live rows that lie side by side.
func (s *shadow) span(lane int, offset uintptr, row, n int) track.Span {
	size := s.table.Plan().Size
	if lane > 0 {
		size = s.table.Plan().Columns[lane-1].Type.Size
	}
	return track.Span{First: mem.Add(s.table.Rows().Cell(lane, row), offset), Stride: size, Len: n}
}

// findDeepChanges has the encoded world stage each row whose deep blobs may have changed.
func (s *shadow) findDeepChanges(ew *encodedWorld, isRewound bool) {
	s.lengthen(s.table.Rows().Len())
	s.emptied = s.emptied[:0]
	for first, n := range s.batches(ew.w) {
		var filled [batch]bool
		s.findFilled(first, filled[:n])
		for i, id := range s.table.Rows().Owners()[first:][:n] {
			row := first + i
			if filled[i] || s.filled[row] || id != s.owners[row] || isRewound {
				ew.stageRow(s.kind, row)
				s.filled[row] = true
				if !filled[i] {
					s.emptied = append(s.emptied, row)
				}
			}
		}
	}
}

// findFilled marks the rows that have a deep blob which is not nil.
func (s *shadow) findFilled(first int, filled []bool) {
	for _, f := range s.deep {
		switch {
		case f.pool != nil:
			for i, id := range s.table.Rows().Owners()[first:][:len(filled)] {
				filled[i] = filled[i] || f.pool.Rows().Row(id) >= 0
			}
		case f.typ.Kind.CanBeNil():
			span := s.span(f.lane, f.offset, first, len(filled))
			for i := range filled {
				filled[i] = filled[i] || !f.typ.At(span.At(i)).IsNil()
			}
		case f.typ.Kind == plan.String:
			span := s.span(f.lane, f.offset, first, len(filled))
			for i := range filled {
				filled[i] = filled[i] || *f.typ.At(span.At(i)).Text() != ""
			}
		default:
			for i := range filled {
				filled[i] = true
			}
		}
	}
}

// scan has the encoded world examine each row that may have changed, and suspect each entity that has left its row.
func (s *shadow) scan(ew *encodedWorld, isRewound bool) {
	n, done := s.table.Rows().Len(), 0
	s.lengthen(n)
	if isRewound { // then an ID that is still in its row may name another entity
		s.vacate(ew, 0, len(s.owners))
	}
	for _, row := range s.emptied {
		s.filled[row] = false
	}
	for first, n := range s.batches(ew.w) {
		s.vacate(ew, done, first)
		s.scanBatch(ew, first, n)
		done = first + n
	}
	s.vacate(ew, done, len(s.owners))
	s.shorten(n)
}

func (s *shadow) lengthen(n int) {
	s.owners = mem.Lengthen(s.owners, n)
	s.filled = mem.Lengthen(s.filled, n)
	for i := range s.byteRanges {
		s.byteRanges[i].copies = mem.Lengthen(s.byteRanges[i].copies, s.byteRanges[i].words(n))
	}
	for i := range s.textCopies {
		s.textCopies[i] = mem.Lengthen(s.textCopies[i], n)
	}
}

func (r *byteRange) words(rows int) int { return rows*int(r.size)/8 + 1 }

func (s *shadow) shorten(n int) {
	if n == len(s.owners) {
		return
	}
	s.owners = track.Fitted(s.owners[:n], n)
	s.filled = track.Fitted(s.filled[:n], n)
	for i := range s.byteRanges {
		r := &s.byteRanges[i]
		r.copies = track.Fitted(r.copies[:r.words(n)], r.words(n))
	}
	for i, copies := range s.textCopies {
		s.textCopies[i] = track.Fitted(slices.Delete(copies, n, len(copies)), n)
	}
}

// vacate notes that some rows no longer hold the entities that they did.
func (s *shadow) vacate(ew *encodedWorld, from, to int) {
	for _, id := range s.owners[from:to] {
		if !id.IsZero() {
			ew.displaced = append(ew.displaced, id)
		}
	}
	clear(s.owners[from:to])
}

func (s *shadow) scanBatch(ew *encodedWorld, first, n int) {
	var suspect [batch]leafSet
	if owners, known := s.table.Rows().Owners()[first:][:n], s.owners[first:][:n]; !mem.SameBytes(owners, known) {
		for i, id := range owners {
			if id != known[i] {
				s.vacate(ew, first+i, first+i+1)
				known[i] = id
				ew.identify(id, s.kind)
				suspect[i] = allLeaves
			}
		}
	}
	s.compareByteRanges(first, suspect[:n])
	s.compareTexts(first, suspect[:n])
	for _, change := range ew.staged.changes.All() {
		if change.kind != s.kind || change.row >= first+n {
			break
		}
		suspect[change.row-first] |= change.leaf.set()
	}
	for i, leaves := range suspect[:n] {
		if leaves != 0 {
			ew.examine(s.kind, first+i, leaves)
		}
	}
}

// compareByteRanges marks the leaves that differ from their copies, and brings the copies up to date.
// A byteRange holds no pointer, so its copies may lie in plain words, which have been lengthened to hold every row.
func (s *shadow) compareByteRanges(first int, suspect []leafSet) {
	n := len(suspect)
	for k := range s.byteRanges {
		r := &s.byteRanges[k]
		span := s.span(r.lane, r.offset, first, n)
		copies := mem.Add(mem.Of(&r.copies[0]), uintptr(first)*r.size)
		for i := span.Alike(copies, r.size, 0, n); i < n; i = span.Alike(copies, r.size, i+1, n) {
			suspect[i] |= r.update(mem.Add(copies, uintptr(i)*r.size), span.At(i))
		}
	}
}

// update brings one copy up to date, and returns the leaves in which it differed.
func (r *byteRange) update(copied, now mem.Addr) (differing leafSet) {
	for _, f := range r.leaves {
		at, size := f.offset-r.offset, int(f.typ.Size)
		before, after := mem.Slice[byte](mem.Add(copied, at), size), mem.Slice[byte](mem.Add(now, at), size)
		if size == 4 && [4]byte(before) != [4]byte(after) || size != 4 && string(before) != string(after) {
			differing |= f.set()
		}
	}
	copy(mem.Slice[byte](copied, int(r.size)), mem.Slice[byte](now, int(r.size)))
	return differing
}

func (s *shadow) compareTexts(first int, suspect []leafSet) {
	for t, f := range s.texts {
		span := s.span(f.lane, f.offset, first, len(suspect))
		copies := s.textCopies[t][first:][:len(suspect)]
		for i := range copies {
			if now := mem.As[string](span.At(i)); len(*now) != len(copies[i]) || len(*now) > 0 && *now != copies[i] {
				copies[i] = *now
				suspect[i] |= f.set()
			}
		}
	}
}
