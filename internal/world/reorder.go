package world

import (
	"slices"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/rows"
)

// Sort and Group flush first. Each table and pool is then one block, in which the rows that are on come before the rows
// that are off. Those two parts are ordered separately.

// A rowRange is the rows in [from, to).
type rowRange struct{ from, to int }

// onAndOff returns the rows of a packed list that are on, and then the rows that are off.
func onAndOff(v *rows.View) [2]rowRange { return [2]rowRange{{0, v.Extent()}, {v.Extent(), v.Len()}} }

// Sort flushes, and then puts the rows of t in the order of compare. Equal rows keep their order.
func (w *World) Sort(t *Table, compare func(a, b mem.Addr) int) {
	w.flush("store.Sort")
	work := w.lists.Take()
	defer w.lists.Put(work)
	n := t.list.Len()
	work.Keyed = slices.Grow(work.Keyed[:0], 2*n)
	entries, spare := work.Keyed[:n], work.Keyed[n:2*n]
	defer clear(work.Keyed[:2*n]) // or the keys would keep old blocks alive
	for row, id := range t.list.Owners() {
		entries[row] = Keyed{t.list.At(row), id}
	}
	w.whileFrozen(func() {
		for _, part := range onAndOff(t.Rows()) {
			SortKeyed(entries[part.from:part.to], spare, compare)
		}
	})
	work.order = work.order[:0]
	for _, entry := range entries {
		work.order = append(work.order, w.slots.All[entry.ID.Index()].Row)
	}
	w.reorder(t, work.order)
}

func (w *World) whileFrozen(f func()) {
	w.Freeze()
	defer w.Thaw()
	f()
}

func (w *World) reorder(t *Table, order []uint32) {
	t.list.Reorder(order, func(owner ids.ID, row int) { w.entityMoved(t, owner, row) })
}

// Group flushes, and then moves the entities that have a value in p to the front of their tables, and puts the values
// in the order of their owners.
func (w *World) Group(p *Pool) {
	w.flush("sidecar.Group")
	work := w.lists.Take()
	defer w.lists.Put(work)
	for _, t := range w.sorted {
		if p.Fits(t) {
			work.order = p.appendHoldersFirst(work.order[:0], t)
			w.reorder(t, work.order)
		}
	}
	work.order = work.order[:0]
	for part := range 2 {
		for _, t := range w.sorted {
			work.order = p.appendLeadingValues(work.order, t, onAndOff(t.Rows())[part])
		}
	}
	p.set.Reorder(work.order, func(owner ids.ID, row int) { w.sidecarMoved(p, owner, row) })
}

// appendHoldersFirst appends the rows of t in the order that Group gives them. In each part, on and off, the holders
// come first: the entities that have a value in p.
func (p *Pool) appendHoldersFirst(order []uint32, t *Table) []uint32 {
	owners := t.list.Owners()
	for _, part := range onAndOff(t.Rows()) {
		for _, holds := range [...]bool{true, false} {
			for row := part.from; row < part.to; row++ {
				if (p.set.Row(owners[row]) >= 0) == holds {
					order = append(order, uint32(row))
				}
			}
		}
	}
	return order
}

// appendLeadingValues appends the row in p of each holder at the start of a part of t. It stops at the first entity
// that has no value in p.
func (p *Pool) appendLeadingValues(order []uint32, t *Table, part rowRange) []uint32 {
	for _, id := range t.list.Owners()[part.from:part.to] {
		row := p.set.Row(id)
		if row < 0 {
			break
		}
		order = append(order, uint32(row))
	}
	return order
}
