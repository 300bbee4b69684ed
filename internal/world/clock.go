package world

import "sort"

// A loop must not visit entities spawned after it began, also in tables that it
// reaches much later. Rows are only appended between flushes, so it is enough to
// know how long each table was at that time.
//
// The clock is even until a loop reads it, which makes it odd, and the next
// spawn makes it even again. A table is marked at its first spawn at each time,
// so a burst of spawns with no loop in between costs one mark.
type mark struct {
	time uint64
	rows int // the table's length before the first spawn at that time
}

// Now returns a time that is later than every spawn so far and earlier than
// every spawn to come. Concurrent readers all store the same value.
func (w *World) Now() uint64 {
	now := w.clock.Load()
	if now&1 == 0 {
		now++
		w.clock.Store(now)
	}
	return now
}

// marked reports whether t can take a spawn without a call of mark. If so it is
// also active and touched, and the world is not frozen, as Freeze calls Now.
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

// RowsAt returns how many rows t had at a time given by Now since the last Flush.
func (t *Table) RowsAt(time uint64) int {
	if t.Unchanged(time) {
		return t.list.Len()
	}
	return t.rowsBeforeMark(time)
}

func (t *Table) rowsBeforeMark(time uint64) int {
	return t.marks[sort.Search(len(t.marks), func(i int) bool { return t.marks[i].time > time })].rows
}
