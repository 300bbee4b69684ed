package rows

import (
	"math/bits"
	"slices"

	"github.com/entities/entities/internal/ids"
)

// Mode says where Pack leaves the rows.
type Mode uint8

// The modes, which combine. With neither, rows change block only if the list has overflowed.
const (
	Shrink Mode = 1 << iota // leave no spare capacity
	Move                    // always change block, and keep the old one for StaleWrite
)

// Pack makes the list one block without holes, and zeroes what it vacates. It
// calls moved for each row that gets a new number, and reports whether all rows
// have a new address.
func (l *List) Pack(mode Mode, moved func(owner ids.ID, row int)) (relocated bool) {
	if mode&Move != 0 {
		l.vacatedBy = append(l.vacatedBy[:0], l.owners...)
	}
	if l.holes > 0 {
		l.fillHoles(moved)
		l.truncate(l.Live())
	}
	capacity := cap(l.owners)
	if mode&Shrink != 0 {
		capacity, l.deadWords = len(l.owners), nil
	}
	relocated = mode&Move != 0 || capacity != l.head.Cap || l.head.next != nil
	if relocated {
		l.relocate(capacity, mode)
	}
	return relocated
}

// fillHoles moves the live rows that lie past the packed length into the holes
// before it, both in ascending order.
func (l *List) fillHoles(moved func(ids.ID, int)) {
	live := l.Live()
	if live == 0 {
		return
	}
	slices.Sort(l.deadWords)
	from := live
	for _, i := range l.deadWords {
		for word := l.dead[i]; word != 0; word &= word - 1 {
			hole := i*64 + bits.TrailingZeros64(word)
			if hole >= live {
				return
			}
			from = l.seek(from, len(l.owners), deadRows)
			l.Assign(l.At(hole), l.At(from))
			l.owners[hole] = l.owners[from]
			moved(l.owners[hole], hole)
			from++
		}
	}
}

// truncate zeroes and drops the rows from n on, and forgets all holes.
func (l *List) truncate(n int) {
	for b := &l.head; b != nil; b = b.next {
		if keep := max(0, n-b.start); keep < b.Len {
			l.typ.Clear(l.typ.At(b.Addr, keep), b.Len-keep)
			b.Len = keep
		}
	}
	for _, i := range l.deadWords {
		l.dead[i] = 0
	}
	l.owners, l.deadWords, l.holes = l.owners[:n], l.deadWords[:0], 0
}

func (l *List) relocate(capacity int, mode Mode) {
	head := l.newBlock(0, capacity)
	head.Len = len(l.owners)
	l.vacated = nil
	for b := &l.head; b != nil; b = b.next {
		if b.Len > 0 {
			l.typ.Copy(l.typ.At(head.Addr, b.start), b.Addr, b.Len)
			l.typ.Clear(b.Addr, b.Len)
		}
		if mode&Move != 0 {
			l.vacated = append(l.vacated, *b)
		}
	}
	l.head = head
	if capacity != cap(l.owners) {
		l.resizeBookkeeping(capacity)
	}
}

// StaleWrite returns the former owner of a row that the last Move vacated and
// that has been written to since. It zeroes the row, so each write is found once.
func (l *List) StaleWrite() (owner ids.ID, found bool) {
	for _, b := range l.vacated {
		for i := range min(b.Cap, len(l.vacatedBy)-b.start) {
			if row := l.typ.At(b.Addr, i); !l.typ.IsZero(row) {
				l.typ.Clear(row, 1)
				return l.vacatedBy[b.start+i], true
			}
		}
	}
	return ids.ID{}, false
}
