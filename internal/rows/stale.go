package rows

import (
	"slices"
	"weak"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
)

// An abandoned block is remembered for as long as some pointer into it keeps it from the collector.
type abandoned struct {
	start, size uintptr
	held        weak.Pointer[byte]
}

// vacate notes a block that a Move leaves behind.
func (l *List) vacate(b block) {
	l.vacated = append(l.vacated, b)
	if len(l.abandoned)+len(b.lanes) > cap(l.abandoned) {
		l.abandoned = slices.DeleteFunc(l.abandoned, func(a abandoned) bool { return a.held.Value() == nil })
		l.abandoned = slices.Grow(l.abandoned, len(l.abandoned))
	}
	for lane, first := range b.lanes {
		if size := uintptr(b.Cap) * l.lanes[lane].size; size > 0 {
			l.abandoned = append(l.abandoned, abandoned{uintptr(first), size, weak.Make(mem.As[byte](first))})
		}
	}
}

// Stale reports whether p, a value of a lane's type, is where a row was before some Move. Such a row reads as zero.
func (l *List) Stale(lane int, p mem.Addr) bool {
	at := uintptr(p)
	return p != nil && l.types[lane].IsZero(p) &&
		slices.ContainsFunc(l.abandoned, func(a abandoned) bool { return at-a.start < a.size && a.held.Value() != nil })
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
