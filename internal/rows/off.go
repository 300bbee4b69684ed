package rows

import (
	"math/bits"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
)

// switches records which rows are off. A row that is off is alive, but most loops skip it: it belongs to a disabled
// entity, or to a descendant of one. Pack moves such rows behind the others, where they form the tail, so that a loop
// need not step over them one by one. Rows can be switched and appended after a Pack, so in general the layout is:
//
//	rows:  0 ... all on ... firstOff ... any ... tailFrom ... all off or dead ... tailTo ... any ... Len
type switches struct {
	hasOff bool     // some row may be off; if false, the other fields mean nothing
	off    []uint64 // one bit per row of capacity; allocated when a row is first switched off

	firstOff, tailFrom, tailTo int

	// Random must not have to search the tail, so woken lists the rows of the tail that have been switched on since the
	// last Pack.
	packedOn int      // where the tail began after the last Pack
	woken    []uint32 // has each row at most once
	isWoken  []uint64 // one bit per row, set if the row is in woken
}

// Which selects the rows that a loop visits: only the live rows that are on, or all live rows.
type Which bool

// The choices.
const (
	OnlyOn  Which = false
	AllLive Which = true
)

// IsOff reports whether a row is switched off.
func (v *View) IsOff(row int) bool { return v.hasOff && v.off[uint(row)/64]&(1<<(uint(row)%64)) != 0 }

// FirstOff returns a bound below which no row is off. The row at the bound need not be off.
func (v *View) FirstOff() int {
	if v.hasOff {
		return v.firstOff
	}
	return len(v.owners)
}

// Extent returns a bound at and above which no row is on, so a loop over the rows that are on can stop there.
func (v *View) Extent() int {
	if v.hasOff && v.tailTo == len(v.owners) {
		return v.tailFrom
	}
	return len(v.owners)
}

// RunOf is Run for the rows that which selects.
func (v *View) RunOf(which Which, from, limit, reach int) (start, end int) {
	if !v.hasOff || which == AllLive {
		return v.Run(from, limit, reach)
	}
	start, end = v.Run(v.NextOf(OnlyOn, from, limit), limit, reach)
	if end > v.firstOff {
		unsure := max(start, v.firstOff)
		end = seek(v.off, unsure, unsure+min(reach, end-unsure), noRows)
	}
	return start, end
}

// MeanRun returns a lower bound on the mean length of the runs between dead rows and rows that are off.
func (v *View) MeanRun() int { return v.Extent() / (1 + v.holes + max(0, v.Extent()-v.FirstOff())) }

// AppendRows appends the rows in [from, to) that which selects. It appends each as a number relative to from.
func (v *View) AppendRows(list []uint32, which Which, from, to int) []uint32 {
	for row := from; row < to; row = row&^63 + 64 {
		for wanted := v.Wanted(which, row, to); wanted != 0; wanted &= wanted - 1 {
			list = append(list, uint32(row-from+bits.TrailingZeros64(wanted)))
		}
	}
	return list
}

// Wanted returns a bit for each row in [from, to) that which selects, with the lowest bit for the row from. It covers
// only the rows before the next multiple of 64.
func (v *View) Wanted(which Which, from, to int) uint64 {
	row := uint(from)
	left := v.dead[row/64]
	if v.hasOff && which == OnlyOn {
		left |= v.off[row/64]
	}
	return ^left >> (row % 64) & (everyRow >> (64 - min(64, uint(to)-row)))
}

// NextOf is NextLive for the rows that which selects.
func (v *View) NextOf(which Which, from, limit int) int {
	for from < limit {
		from = v.NextLive(from, limit)
		switch {
		case from == limit || which == AllLive || !v.IsOff(from):
			return from
		case from < v.tailFrom:
			from = seek(v.off, from, min(v.tailFrom, limit), everyRow)
		case from < v.tailTo:
			from = v.tailTo
		default:
			from = seek(v.off, from, limit, everyRow)
		}
	}
	return limit
}

// Switch turns a live row off or on, and reports whether that is a change.
func (l *List) Switch(row int, off bool) bool {
	if l.IsOff(row) == off {
		return false
	}
	if !l.hasOff {
		l.beginSwitches(row)
	}
	l.off[uint(row)/64] ^= 1 << (uint(row) % 64)
	if off {
		l.firstOff = min(l.firstOff, row)
	} else if row >= l.packedOn && row < l.tailTo {
		l.wake(row)
	}
	return true
}

// wake records that a row of the tail has been switched on.
func (l *List) wake(row int) {
	l.tailFrom = max(l.tailFrom, row+1)
	l.isWoken = mem.Lengthen(l.isWoken, len(l.off))
	if word, bit := &l.isWoken[row/64], uint64(1)<<(row%64); *word&bit == 0 {
		*word |= bit
		l.woken = append(l.woken, uint32(row))
	}
}

// resetSwitches forgets the tail and the woken rows. It keeps the bits of off, and the memory of all the slices.
func (l *List) resetSwitches(hasOff bool, firstOff int) {
	for _, row := range l.woken {
		l.isWoken[row/64] = 0
	}
	l.switches = switches{hasOff: hasOff, firstOff: firstOff, off: l.off, woken: l.woken[:0], isWoken: l.isWoken}
}

func (l *List) beginSwitches(firstOff int) {
	if len(l.off) != len(l.dead) {
		l.off = make([]uint64, len(l.dead))
	}
	l.resetSwitches(true, firstOff)
}

// forgetSwitches clears the bits of off for row n and all later rows.
func (l *List) forgetSwitches(n int) {
	if l.hasOff {
		l.off[n/64] &= 1<<(n%64) - 1
		clear(l.off[n/64+1 : len(l.owners)/64+1])
	}
}

// copySwitches gives l the bits of off from src. It is called when l has just copied the first rows of src.
func (l *List) copySwitches(src *View) {
	l.forgetSwitches(0)
	l.resetSwitches(false, 0)
	if n := len(l.owners); src.hasOff {
		l.beginSwitches(0)
		copy(l.off, src.off[:n/64+1])
		l.forgetSwitches(n)
	}
}

// countOff returns how many rows are off, in a list without holes.
func (v *View) countOff() (n int) {
	for _, word := range v.off[min(v.firstOff, len(v.owners))/64 : len(v.owners)/64+1] {
		n += bits.OnesCount64(word)
	}
	return n
}

// isParted reports whether all rows that are on come before all rows that are off. The list must have no holes.
func (v *View) isParted() bool {
	if !v.hasOff {
		return true
	}
	on := len(v.owners) - v.countOff()
	return seek(v.off, v.firstOff, on, noRows) == on
}

// part partitions a list without holes, so that the rows that are off come last. It swaps the first misplaced row that
// is off with the first misplaced row that is on, then the second with the second, and so on.
func (l *List) part(moved func(ids.ID, int)) {
	n := len(l.owners)
	on := n - l.countOff()
	late := on
	for early := seek(l.off, l.firstOff, on, noRows); early < on; early = seek(l.off, early, on, noRows) {
		late = seek(l.off, late, n, everyRow)
		l.swap(early, late)
		l.off[early/64] ^= 1 << (early % 64)
		l.off[late/64] ^= 1 << (late % 64)
		moved(l.owners[early], early)
		moved(l.owners[late], late)
	}
	l.resetSwitches(on < n, on)
	if l.hasOff {
		l.packedOn, l.tailFrom, l.tailTo = on, on, n
	}
}
