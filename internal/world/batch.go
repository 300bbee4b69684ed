package world

import (
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
)

// A Batch is a run of spawns in which the user's code fills each entity in place, and may
// change the world meanwhile. For each come NewRow, Lend, that code, Return and Finish.
type Batch struct {
	outer ids.ID // what the batch around this one has lent
}

// BeginBatch makes space for n entities. EndBatch must follow, also after a panic.
func (w *World) BeginBatch(t *Table, n int) Batch {
	w.Reserve("store.SpawnN", t, n)
	b := Batch{w.unborn}
	if !b.outer.IsZero() {
		w.holdBack(b.outer)
		w.unborn = ids.ID{}
	}
	w.callbacks++
	return b
}

// Lend readies a new entity for the user's code: it has its ID and its columns, but
// no hook hears of it yet. It returns the epoch.
func (w *World) Lend(t *Table, id ids.ID, entity mem.Addr) uint64 {
	return mem.Inline(func() uint64 { // as in NewRow
		t.Header(entity).Set(id)
		if t.list.HasColumns() {
			t.list.Adopt(t.list.Len() - 1)
		}
		w.unborn = id
		return w.epoch
	})
}

// Return ends the loan that began at the given epoch, and reports whether the entity is still alive, and of its type.
func (w *World) Return(t *Table, entity mem.Addr, epoch uint64) bool {
	return mem.Inline(func() bool { // as in NewRow
		alive := w.epoch == epoch || w.Alive(w.unborn)
		if (t.deep || t.indirect) && alive {
			w.vetLoan(t, entity)
		}
		w.unborn = ids.ID{}
		return alive
	})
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
