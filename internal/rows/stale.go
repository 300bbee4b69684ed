package rows

import (
	"slices"
	"weak"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/plan"
)

// An abandoned is the address range of one lane of a block that the list has moved out of. It lets the list recognize a
// stale pointer. The weak pointer held says whether some pointer still keeps that memory from the garbage collector.
// Once none does, the addresses may be reused, and the entry does not count.
type abandoned struct {
	start, size uintptr
	held        weak.Pointer[byte]
}

// abandon records the lanes of a block that the list is moving out of, if the fields of entities may point into them.
func (l *List) abandon(b *block) {
	if len(l.abandoned)+len(b.lanes) > cap(l.abandoned) {
		l.abandoned = slices.DeleteFunc(l.abandoned, func(a abandoned) bool { return a.held.Value() == nil })
		l.abandoned = slices.Grow(l.abandoned, len(l.abandoned))
	}
	for lane, first := range b.lanes {
		if size := uintptr(b.Cap) * l.lanes[lane].size; size > 0 && l.isPointedAt(lane) {
			l.abandoned = append(l.abandoned, abandoned{uintptr(first), size, weak.Make(mem.As[byte](first))})
		}
	}
}

// isPointedAt reports whether the fields of entities point into a lane. That is true of every column, and of lane 0 in
// a sidecar pool.
func (l *List) isPointedAt(lane int) bool { return lane > 0 || l.plan.Bases == 0 }

func (l *List) isAbandoned(p mem.Addr) bool {
	holds := func(a abandoned) bool { return uintptr(p)-a.start < a.size && a.held.Value() != nil }
	return slices.ContainsFunc(l.abandoned, holds)
}

// Stale reports whether p, the address of a value of the lane's type, points into a block that the list has moved out
// of. The list zeroes the rows that it leaves, so only a zero value counts as stale.
func (l *List) Stale(lane int, p mem.Addr) bool { return l.types[lane].IsZero(p) && l.isAbandoned(p) }

// OwnerOf reports whether p, the address of a value of type t, points into the list's column cells or sidecar values,
// in a current block or an abandoned one. If p points into a current row, dead or alive, OwnerOf also returns the owner
// of that row.
func (l *List) OwnerOf(t *plan.Type, p mem.Addr) (owner ids.ID, inList bool) {
	for lane := range l.lanes {
		if !l.isPointedAt(lane) || l.lanes[lane].size != t.Size {
			continue
		}
		for b := &l.head; b != nil && b.Cap > 0; b = b.next {
			switch i := (uintptr(p) - uintptr(b.lanes[lane])) / t.Size; { // wraps round if p lies before
			case i < uintptr(b.Len):
				return l.owners[b.start+int(i)], true
			case i < uintptr(b.Cap):
				return ids.ID{}, true
			}
		}
	}
	return ids.ID{}, l.isAbandoned(p)
}

// StaleWrite looks for a write through a stale pointer. The last Pack with the mode Move zeroed the old rows, so an old
// row that is not zero has been written to since. StaleWrite returns the former owner of such a row. It zeroes the row
// again, so each write is found once.
func (l *List) StaleWrite() (owner ids.ID, found bool) {
	for _, b := range l.vacated {
		for i := range min(b.Cap, len(l.vacatedBy)-b.start) {
			for lane, typ := range l.types {
				if !typ.IsZero(l.cell(&b, lane, i)) {
					l.clearRun(&b, i, 1)
					return l.vacatedBy[b.start+i], true
				}
			}
		}
	}
	return ids.ID{}, false
}
