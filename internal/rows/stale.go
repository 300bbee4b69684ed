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
	if b.Cap == 0 || l.size == 0 {
		return
	}
	if len(l.abandoned) == cap(l.abandoned) {
		l.abandoned = slices.DeleteFunc(l.abandoned, func(a abandoned) bool { return a.held.Value() == nil })
		l.abandoned = slices.Grow(l.abandoned, len(l.abandoned))
	}
	l.abandoned = append(l.abandoned, abandoned{uintptr(b.Addr), uintptr(b.Cap) * l.size, weak.Make(mem.As[byte](b.Addr))})
}

// Stale reports whether p is where a row was before some Move. Such a row reads as zero.
func (l *List) Stale(p mem.Addr) bool {
	at := uintptr(p)
	return p != nil && l.typ.IsZero(p) &&
		slices.ContainsFunc(l.abandoned, func(a abandoned) bool { return at-a.start < a.size && a.held.Value() != nil })
}

// StaleWrite returns the former owner of a row that the last Move vacated and
// that has been written to since. It zeroes the row, so each write is found once.
func (l *List) StaleWrite() (owner ids.ID, found bool) {
	for _, b := range l.vacated {
		for i := range min(b.Cap, len(l.vacatedBy)-b.start) {
			if row := mem.Add(b.Addr, uintptr(i)*l.size); !l.typ.IsZero(row) {
				l.typ.Clear(row, 1)
				return l.vacatedBy[b.start+i], true
			}
		}
	}
	return ids.ID{}, false
}
