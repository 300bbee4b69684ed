package encoded

import (
	"reflect"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/net/wire"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/track"
)

// A shadow holds a copy of each leaf of each row of a table, as of the last scan. Comparing a leaf with its copy is
// many times faster than encoding the leaf. Like a watcher, the shadow compares bytes first, and calls plan.Equal only
// where the bytes differ.
type shadow struct {
	kind    *Kind
	owners  []ids.ID // the entity in each row; zero for a dead row
	strips  []strip
	stripOf []int // parallel to kind.Blobs: the index in strips of each blob's strip
	room    int   // how many rows the strips have memory for
}

// A strip is an array with one element for each row. An element is the copy of one leaf, or of several adjacent leaves
// that hold no pointers. For a sidecar, the element is a pointer to the copy, or nil if the sidecar is not attached.
type strip struct {
	leaves []*wire.Leaf
	typ    *mem.Type
	copies mem.Addr
}

func newShadow(k *Kind) *shadow {
	s := &shadow{kind: k}
	for i := range k.Leaves {
		f, last := &k.Leaves[i], len(s.strips)-1
		if last < 0 || !areJoinable(s.strips[last].leaves[len(s.strips[last].leaves)-1], f) {
			s.strips = append(s.strips, strip{})
			last++
		}
		s.strips[last].leaves = append(s.strips[last].leaves, f)
		if !f.IsScalar {
			s.stripOf = append(s.stripOf, last)
		}
	}
	for i := range s.strips {
		s.strips[i].typ = mem.NewType(s.strips[i].typeOfCopy())
	}
	return s
}

func isJustBytes(f *wire.Leaf) bool { return f.Pool == nil && f.Type.PointerFree }

func areJoinable(a, b *wire.Leaf) bool {
	return isJustBytes(a) && isJustBytes(b) && a.Lane == b.Lane && a.Offset+a.Size == b.Offset
}

func (s *strip) typeOfCopy() reflect.Type {
	switch first, last := s.leaves[0], s.leaves[len(s.leaves)-1]; {
	case first.Pool != nil:
		return reflect.PointerTo(first.Type.Go)
	case isJustBytes(first):
		return reflect.ArrayOf(int(last.Offset+last.Size-first.Offset), reflect.TypeFor[byte]())
	default:
		return first.Type.Go
	}
}

// at returns the address of a row's copy. row must be less than shadow.room.
func (s *strip) at(row int) mem.Addr { return mem.Add(s.copies, uintptr(row)*s.typ.Size) }

// resize sets the number of rows to n. Any rows from n on must have been vacated.
func (s *shadow) resize(n int) {
	const alwaysKept = 64
	s.owners = track.Fitted(mem.Lengthen(s.owners, n)[:n], n)
	if n <= s.room && s.room <= alwaysKept+4*n {
		return
	}
	kept := min(n, s.room)
	s.room = n + n/4
	for i := range s.strips {
		strip := &s.strips[i]
		old := strip.copies
		strip.copies = strip.typ.Alloc(s.room)
		if kept > 0 {
			strip.typ.Copy(strip.copies, old, kept)
		}
	}
}

// vacate clears the rows in [from, to), and appends the entities that were in them to displaced.
func (s *shadow) vacate(displaced []ids.ID, from, to int) []ids.ID {
	for row := from; row < to; row++ {
		if s.owners[row].IsZero() {
			continue
		}
		displaced = append(displaced, s.owners[row])
		s.owners[row] = ids.ID{}
		for i := range s.strips {
			s.strips[i].typ.Clear(s.strips[i].at(row), 1)
		}
	}
	return displaced
}

// compare checks len(suspects) consecutive live rows, starting at first. It adds to suspects[i] the leaves of row
// first+i that differ from their copies. It also updates the copies of the leaves for which isJustBytes is true. The
// caller updates the other copies, by calling keep.
func (s *shadow) compare(first int, suspects []wire.LeafSet) {
	view, n := s.kind.Table.Rows(), len(suspects)
	for k := range s.strips {
		strip := &s.strips[k]
		f := strip.leaves[0]
		if f.Pool != nil {
			strip.compareSidecars(first, view.Owners()[first:][:n], suspects)
			continue
		}
		span := track.Span{First: mem.Add(view.Cell(f.Lane, first), f.Offset), Stride: view.Size(), Len: n}
		if f.Lane > 0 {
			span.Stride = view.Plan().Columns[f.Lane-1].Type.Size
		}
		copies, size := strip.at(first), strip.typ.Size
		for i := span.Alike(copies, size, 0, n); i < n; i = span.Alike(copies, size, i+1, n) {
			if f.Type.PointerFree {
				suspects[i] |= strip.updateBytes(strip.at(first+i), span.At(i))
			} else if suspects[i]&f.Set() == 0 && !plan.Equal(plan.Sent, f.Type.At(strip.at(first+i)), f.Type.At(span.At(i))) {
				suspects[i] |= f.Set()
			}
		}
	}
}

// updateBytes overwrites one row's copy with the current bytes, and returns the leaves that differed.
func (s *strip) updateBytes(copied, now mem.Addr) (differing wire.LeafSet) {
	before, after := mem.Slice[byte](copied, int(s.typ.Size)), mem.Slice[byte](now, int(s.typ.Size))
	for _, f := range s.leaves {
		at := f.Offset - s.leaves[0].Offset
		a, b := before[at:][:f.Size], after[at:][:f.Size]
		// Comparing as [4]byte avoids a function call.
		if f.Size == 4 && [4]byte(a) != [4]byte(b) || f.Size != 4 && string(a) != string(b) {
			differing |= f.Set()
		}
	}
	copy(before, after)
	return differing
}

// compareSidecars is compare for the strip of a sidecar. It looks each value up in the pool, and does not trust the
// pointer fields of the entities.
func (s *strip) compareSidecars(first int, owners []ids.ID, suspects []wire.LeafSet) {
	f := s.leaves[0]
	pool := f.Pool.Rows()
	for i, copied := range mem.Slice[mem.Addr](s.at(first), len(owners)) {
		now := pool.Find(owners[i])
		if (copied == nil) != (now == nil) || now != nil && !plan.Equal(plan.Sent, f.Type.At(copied), f.Type.At(now)) {
			suspects[i] |= f.Set()
		}
	}
}

// keep updates the shadow's copy of a blob from its current value v, and returns an equal value for use as a Secret.
// The game cannot change the returned value before the Update ends, and nothing that the value points to is ever
// changed.
func (s *shadow) keep(f *wire.Leaf, row int, v plan.Value) plan.Value {
	if isJustBytes(f) {
		return v
	}
	strip := &s.strips[s.stripOf[f.Index]]
	copied := f.Type.At(strip.at(row))
	if f.Pool != nil {
		pointer := mem.As[mem.Addr](strip.at(row))
		if v.Absent() {
			*pointer = nil
			return v
		}
		if *pointer == nil {
			*pointer = f.Type.New().Addr()
		}
		copied = f.Type.At(*pointer)
		copied.Assign(v)
	} else {
		strip.typ.Copy(copied.Addr(), v.Addr(), 1)
	}
	fault.Check(copied.IsolateIn(plan.Sent))
	return copied
}
