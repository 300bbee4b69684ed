package world

import (
	"slices"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/rows"
)

// Flush packs every table and pool that has changed.
func (w *World) Flush() { w.flush("store.Flush") }

func (w *World) flush(op string) {
	w.MustBeIdle(op)
	var mode rows.Mode
	if w.strict || w.shrink {
		mode = w.prepareFullFlush()
	}
	w.pack(mode, false)
}

// pack packs the dirty tables and pools, and updates the slots and sidecar fields that refer to the rows that move. The
// argument replaced says that all the rows are new, as in Replace, so that every slot and field needs updating. No
// running loop may continue afterwards.
func (w *World) pack(mode rows.Mode, replaced bool) {
	w.endRuns()
	w.flushes++
	if w.strict {
		mode |= rows.Move
	}
	for _, t := range w.dirtyTables {
		unrecorded := t.list.First().Cap // overflow rows are Far, so their slots need rewriting after Pack
		if replaced {
			unrecorded = 0
		}
		t.list.Pack(mode, func(owner ids.ID, row int) { w.entityMoved(t, owner, row) })
		w.noteFirstBlock(t)
		for row, owners, slots := unrecorded, t.list.Owners(), w.slots.All; row < len(owners); row++ {
			slots[owners[row].Index()] = t.slotOf(owners[row], row)
		}
		t.dirty, t.stamp, t.marks = false, 0, t.marks[:0]
	}
	for _, p := range w.dirtyPools {
		if replaced {
			w.noteOwners(p, 0)
		}
		relocated := p.set.Pack(mode, func(owner ids.ID, row int) { w.sidecarMoved(p, owner, row) })
		if relocated || replaced {
			p.fitOwnerPlaces()
			w.point(p, 0, p.set.Len(), p.set.First().Addr, p.set.Size())
		}
		p.dirty = false
	}
	w.dirtyTables, w.dirtyPools = w.dirtyTables[:0], w.dirtyPools[:0]
}

// entityMoved records the new row of an entity, in its slot and in the pools of its sidecars.
func (w *World) entityMoved(t *Table, id ids.ID, row int) {
	w.slots.All[id.Index()] = t.slotOf(id, row)
	for i := range t.sidecars {
		p := t.sidecars[i].Pool
		if valueRow := p.set.Row(id); valueRow >= 0 {
			p.ownerRows[valueRow] = uint32(row)
		}
	}
}

// sidecarMoved points the field of an entity at the new row of its sidecar.
func (w *World) sidecarMoved(p *Pool, owner ids.ID, row int) {
	slot := &w.slots.All[owner.Index()]
	p.noteOwner(row, slot)
	*w.field(p, slot) = p.set.At(row)
}

// Shrink makes the next Flush give spare memory back.
func (w *World) Shrink() {
	w.guard("store.Shrink", nil)
	w.shrink = true
}

// Compact sorts the free slots and gives them one generation; see ids.Slots.Compact.
func (w *World) Compact() {
	w.guard("store.Compact", nil)
	w.slots.Compact()
}

// prepareFullFlush does the extra work of a Flush in a strict world, or after Shrink. It returns the mode to pack with.
func (w *World) prepareFullFlush() rows.Mode {
	if w.strict {
		if err := w.Check(); err != nil {
			Panicf("store.Flush in a Strict world: %w", err)
		}
	}
	for _, t := range w.Known() {
		refuseStaleWrite(&t.list)
		w.touch(t)
	}
	for _, p := range w.Pools() {
		refuseStaleWrite(&p.set.List)
		w.touchPool(p)
	}
	if !w.shrink {
		return 0
	}
	w.slots.All, w.slots.Free = slices.Clone(w.slots.All), slices.Clone(w.slots.Free)
	w.shrink, w.subtree, w.dying, w.attached = false, nil, nil, attachments{}
	w.heldBack, w.copier = nil, nil
	w.tree.Shrink()
	disabled := w.appendDisabled(nil)
	w.disabled = nil
	w.replaceDisabled(disabled)
	w.lists.Drop()
	for _, t := range w.sorted {
		t.marks = nil
	}
	return rows.Shrink
}

func refuseStaleWrite(l *rows.List) {
	if owner, found := l.StaleWrite(); found {
		Panicf("store.Flush in a Strict world: the %v of %v was written through a pointer from before the last Flush, "+
			"and the write is lost; keep a Ref or an ID, and get the pointer again after each Flush", l.Plan().Go, owner)
	}
}
