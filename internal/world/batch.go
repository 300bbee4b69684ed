package world

import (
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
)

// A Batch is a run of spawns in which the user's code fills each entity in place, and
// may change the world meanwhile. For each come NewRow, then Lend, that code, and Finish.
type Batch struct {
	w     *World
	t     *Table
	level int    // in w.unborn
	epoch uint64 // at the last Lend
}

// BeginBatch makes space for n entities. End must follow, also after a panic.
func (w *World) BeginBatch(t *Table, n int) Batch {
	w.Reserve("store.SpawnN", t, n)
	w.unborn = append(w.unborn, ids.ID{})
	w.callbacks++
	return Batch{w: w, t: t, level: len(w.unborn) - 1}
}

// Lend readies a new entity for the user's code: it has its ID, but no hook hears of it yet.
func (b *Batch) Lend(id ids.ID, entity mem.Addr) {
	b.t.Header(entity).Set(id)
	b.w.unborn[b.level], b.epoch = id, b.w.epoch
}

// Return ends the loan, and reports whether the entity is still alive.
func (b *Batch) Return(id ids.ID) bool {
	b.w.unborn[b.level] = ids.ID{}
	return b.w.epoch == b.epoch || b.w.Alive(id)
}

// End ends the batch. An entity that is still lent, as after a panic, is dropped.
func (b *Batch) End() {
	defer func() {
		b.w.unborn = b.w.unborn[:b.level]
		b.w.leave()
	}()
	b.w.Despawn(b.w.unborn[b.level])
}
