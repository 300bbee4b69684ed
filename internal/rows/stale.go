package rows

import (
	"slices"
	"weak"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/plan"
)

// An abandoned block is remembered for as long as some pointer into it keeps it from the collector.
type abandoned struct {
	start, size uintptr
	held        weak.Pointer[byte]
}

// abandon notes a block that the list leaves behind.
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

// isPointedAt reports whether the fields of entities point into a lane. They do into a column, and into a pool.
func (l *List) isPointedAt(lane int) bool { return lane > 0 || l.plan.Bases == 0 }

func (l *List) isAbandoned(p mem.Addr) bool {
	holds := func(a abandoned) bool { return uintptr(p)-a.start < a.size && a.held.Value() != nil }
	return slices.ContainsFunc(l.abandoned, holds)
}

// Stale reports whether p, a value of a lane's type, is where a row was before it changed block. Such a row is zero.
func (l *List) Stale(lane int, p mem.Addr) bool { return l.types[lane].IsZero(p) && l.isAbandoned(p) }

// OwnerOf reports whether p, a value of type t, is in the list's columns or sidecars, or was. If it is in a row, dead
// or alive, it also returns that row's owner.
func (l *List) OwnerOf(t *plan.Type, p mem.Addr) (owner ids.ID, inList bool) {
	for lane := range l.lanes {
		if !l.isPointedAt(lane) || l.lanes[lane].size != t.Size {
			continue
		}
		for b := &l.head; b != nil && b.Cap > 0; b = b.next {
			switch i := (uintptr(p) - uintptr(b.lanes[lane])) / t.Size; { // which wraps round if p lies before
			case i < uintptr(b.Len):
				return l.owners[b.start+int(i)], true
			case i < uintptr(b.Cap):
				return ids.ID{}, true
			}
		}
	}
	return ids.ID{}, l.isAbandoned(p)
}

// StaleWrite returns the former owner of a row that the last Move vacated and
// that has been written to since. It zeroes the row, so each write is found once.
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
