package rows

import (
	"math/bits"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
)

// A row that is off is alive, but most loops leave it out. Pack moves such rows behind the others, so that a loop need
// not step over them.
//
//	rows:  0 ... all on ... firstOff ... any ... tailFrom ... all off or dead ... tailTo ... any ... Len
type switches struct {
	hasOff bool     // some row may be off; without that, the rest means nothing
	off    []uint64 // one bit per row of capacity, once a row has been off

	firstOff, tailFrom, tailTo int

	// Random must not search the tail, so the rows that have come on in it since the last Pack are listed.
	packedOn int      // where the tail began then
	woken    []uint32 // each such row once
	isWoken  []uint64 // one bit for each row in woken
}

// Which says what rows a loop is over.
type Which bool

// The choices.
const (
	OnlyOn  Which = false
	AllLive Which = true
)

// IsOff reports whether a row is.
func (v *View) IsOff(row int) bool { return v.hasOff && v.off[uint(row)/64]&(1<<(uint(row)%64)) != 0 }

// FirstOff returns a number of rows, of which none is off.
func (v *View) FirstOff() int {
	if v.hasOff {
		return v.firstOff
	}
	return len(v.owners)
}

// Extent returns a number of rows, past which none is on.
func (v *View) Extent() int {
	if v.hasOff && v.tailTo == len(v.owners) {
		return v.tailFrom
	}
	return len(v.owners)
}

// RunOf is Run for some of the rows.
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

// AppendRows appends the rows in [from, to) that a loop is over, each counted from the first.
func (v *View) AppendRows(list []uint32, which Which, from, to int) []uint32 {
	for row := from; row < to; row = row&^63 + 64 {
		for wanted := v.Wanted(which, row, to); wanted != 0; wanted &= wanted - 1 {
			list = append(list, uint32(row-from+bits.TrailingZeros64(wanted)))
		}
	}
	return list
}

// Wanted returns a bit for each row in [from, to) that a loop is over, with the lowest bit for the row from. It covers
// only the rows before the next multiple of 64.
func (v *View) Wanted(which Which, from, to int) uint64 {
	row := uint(from)
	left := v.dead[row/64]
	if v.hasOff && which == OnlyOn {
		left |= v.off[row/64]
	}
	return ^left >> (row % 64) & (everyRow >> (64 - min(64, uint(to)-row)))
}

// NextOf is NextLive for some of the rows.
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

// wake notes that a row of the tail has come on.
func (l *List) wake(row int) {
	l.tailFrom = max(l.tailFrom, row+1)
	l.isWoken = mem.Lengthen(l.isWoken, len(l.off))
	if word, bit := &l.isWoken[row/64], uint64(1)<<(row%64); *word&bit == 0 {
		*word |= bit
		l.woken = append(l.woken, uint32(row))
	}
}

// resetSwitches leaves the list without a tail. It keeps the bits of off, and all memory.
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

// forgetSwitches clears the bits of the rows from n on.
func (l *List) forgetSwitches(n int) {
	if l.hasOff {
		l.off[n/64] &= 1<<(n%64) - 1
		clear(l.off[n/64+1 : len(l.owners)/64+1])
	}
}

// copySwitches is for a list that has just copied the first rows of src.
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

// isParted reports whether, in a list without holes, no row that is on comes after one that is off.
func (v *View) isParted() bool {
	if !v.hasOff {
		return true
	}
	on := len(v.owners) - v.countOff()
	return seek(v.off, v.firstOff, on, noRows) == on
}

// part moves the rows that are off behind the others, in a list without holes. Each of them that is too early changes
// places with one that is on and too late, both in ascending order.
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
