package world

import (
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
)

// A Batch is a run of spawns in which the user's code fills each entity in place, and may
// change the world meanwhile. For each come NewRow, Lend, that code, Return and Finish.
type Batch struct {
	outer   ids.ID // what the batch around this one has lent
	cleared int    // the new rows before this one are in the first block, and their columns are zero
	isPlain bool   // the type has nothing to copy or attach
}

// BeginBatch makes space for n entities. EndBatch must follow, also after a panic.
func (w *World) BeginBatch(t *Table, n int) Batch {
	w.Reserve("store.SpawnN", t, n)
	b := Batch{outer: w.unborn, cleared: t.list.ClearColumns(n), isPlain: !t.deep && len(t.Plan().Sidecars) == 0}
	if !b.outer.IsZero() {
		w.holdBack(b.outer)
		w.unborn = ids.ID{}
	}
	w.callbacks++
	return b
}

// Lend readies the newest entity of t for the user's code: it has its ID and its columns, but no hook hears of it yet.
func (w *World) Lend(b Batch, t *Table, id ids.ID, entity mem.Addr) Loan {
	return mem.Inline(func() Loan { // as in NewRow
		t.Header(entity).Set(id)
		row := t.list.Len() - 1
		switch {
		case !t.indirect:
		case row < b.cleared:
			t.list.LinkFirst(row, entity)
		default:
			t.list.Adopt(row)
		}
		w.unborn = id
		return Loan{row, w.epoch}
	})
}

// A Loan is the time during which the user's code has an entity.
type Loan struct {
	row   int
	epoch uint64
}

// Return ends a loan, and reports whether the entity needs its Finish: it is still alive and of its type, and that has
// more to do than this.
func (w *World) Return(b Batch, t *Table, id ids.ID, entity mem.Addr, loan Loan) bool {
	return mem.Inline(func() bool { // as in NewRow
		if w.epoch == loan.epoch && b.isPlain && !t.hooked(Added) && (!t.indirect || loan.row < b.cleared && t.list.LinkedFirst(loan.row, entity)) {
			t.Header(entity).Set(id)
			w.unborn = ids.ID{}
			return false
		}
		return w.endLoan(t, entity)
	})
}

func (w *World) endLoan(t *Table, entity mem.Addr) (alive bool) {
	alive = w.Alive(w.unborn)
	if (t.deep || t.indirect) && alive {
		w.vetLoan(t, entity)
	}
	w.unborn = ids.ID{}
	return alive
}

// vetLoan looks at the pointers that the user's code has left in an entity.
func (w *World) vetLoan(t *Table, entity mem.Addr) {
	if w.strict || t.Header(entity).ID != w.unborn { // else its pointers are its own, or were set one by one
		w.refuseStale("store.SpawnN", t, entity)
	}
	t.unshare("store.SpawnN", entity)
	row := int(w.slots.All[w.unborn.Index()].Row)
	if !t.list.HasColumns() || t.list.Linked(row) {
		return
	}
	// One column may now point at another's cell, which Finish could overwrite before it has read it.
	columns := t.Plan().Columns
	for i := range columns {
		f, v := &columns[i], t.Plan().At(entity)
		for k := 0; k < i && v.Field(f).Addr() != t.list.Cell(f.Lane, row); k++ {
			if uintptr(v.Field(f).Addr())-uintptr(t.list.Cell(k+1, row)) < columns[k].Type.Size {
				v.Declared(f).Point(v.Field(f).Copy())
			}
		}
	}
}

// EndBatch ends a batch. An entity that is still lent, as after a panic, is dropped.
func (w *World) EndBatch(b Batch) {
	defer func() {
		if w.unborn = (ids.ID{}); w.heldBack[b.outer] { // unless it has since become another type
			w.claimHooks(b.outer)
			w.unborn = b.outer
		}
		w.leave()
	}()
	w.Despawn(w.unborn)
}
