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

// A shadow has a copy of each leaf of each row of a table, as it was at the last scan. To compare with that is many
// times as fast as to encode. It compares as a watcher does: by bytes, and where those differ by plan.Equal.
type shadow struct {
	kind    *Kind
	owners  []ids.ID // by row; zero for a dead one
	strips  []strip
	stripOf []int // beside the blobs
	room    int   // for how many rows the strips have memory
}

// A strip has the copies of one leaf, or of several that lie side by side and hold no pointer. The copy of a sidecar is
// a pointer, which is nil if there is none.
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

// at returns the copy of a row, which must be below the shadow's room.
func (s *strip) at(row int) mem.Addr { return mem.Add(s.copies, uintptr(row)*s.typ.Size) }

// resize makes the shadow one of n rows. Any past those must have been vacated.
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

// vacate forgets the entities of some rows, and appends them to a list.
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

// compare adds to each of suspects the leaves that differ from their copies, for live rows that lie side by side. The
// copies that are just bytes are then up to date, and any other is once it has been given to keep.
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

// updateBytes brings one copy up to date, and returns the leaves in which it differed.
func (s *strip) updateBytes(copied, now mem.Addr) (differing wire.LeafSet) {
	before, after := mem.Slice[byte](copied, int(s.typ.Size)), mem.Slice[byte](now, int(s.typ.Size))
	for _, f := range s.leaves {
		at := f.Offset - s.leaves[0].Offset
		a, b := before[at:][:f.Size], after[at:][:f.Size]
		if f.Size == 4 && [4]byte(a) != [4]byte(b) || f.Size != 4 && string(a) != string(b) { // the first needs no call
			differing |= f.Set()
		}
	}
	copy(before, after)
	return differing
}

// compareSidecars asks the pool, and does not trust the entities' fields.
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

// keep brings the copy of a blob up to date with its value. It returns a value like that, which the game cannot change
// before the Update ends, and which points at nothing that anybody will change.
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
