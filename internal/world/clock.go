package world

import "sort"

// A mark records how long a table was at some time on the world's logical clock.
//
// A loop must not visit entities spawned after it began, even in tables that it reaches much later. Rows are only
// appended between flushes, so it is enough to know how long each table was when the loop began.
//
// The clock is even until a loop reads it with Now, which advances it to an odd number. The next spawn advances it to
// an even number again. A table gets a mark at its first spawn at each time, so a burst of spawns with no loop in
// between costs one mark.
type mark struct {
	time uint64
	rows int // the table's length before the first spawn at that time
}

// Now returns a time that is later than every spawn so far and earlier than every spawn to come. Concurrent readers may
// call it, because they all store the same value.
func (w *World) Now() uint64 {
	now := w.clock.Load()
	if now&1 == 0 {
		now++
		w.clock.Store(now)
	}
	return now
}

// marked reports whether t has a mark for the current time, so that a spawn need not call mark. If so, t is also active
// and dirty. The world is then not frozen either, because Freeze advances the clock.
func (w *World) marked(t *Table) bool { return t.stamp == w.clock.Load() }

// mark records the length of t before a spawn, unless it is marked.
func (w *World) mark(t *Table) {
	if w.marked(t) {
		return
	}
	now := w.clock.Load()
	if now&1 != 0 {
		now++
		w.clock.Store(now)
	}
	t.stamp = now
	t.marks = append(t.marks, mark{now, t.list.Len()})
	w.lineage.spawned = true
}

// Unchanged reports whether t has had no spawn since a time given by Now.
func (t *Table) Unchanged(time uint64) bool { return t.stamp < time }

// RowsAt returns how many rows t had at the given time, which must be a result of Now since the last Flush.
func (t *Table) RowsAt(time uint64) int {
	if t.Unchanged(time) {
		return t.list.Len()
	}
	return t.rowsBeforeMark(time)
}

func (t *Table) rowsBeforeMark(time uint64) int {
	return t.marks[sort.Search(len(t.marks), func(i int) bool { return t.marks[i].time > time })].rows
}
