package world

import (
	"slices"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
)

// An entity is disabled if the game has called Disable for that very entity. An entity is off while it or any of its
// ancestors is disabled. Its row and the rows of its sidecars are then switched off.

// SetDisabled disables an entity, or enables it again. It ignores a dead entity.
func (w *World) SetDisabled(op string, id ids.ID, disabled bool) {
	w.guard(op, nil, id)
	switch {
	case !w.Alive(id) || w.IsDisabled(id) == disabled:
		return
	case disabled:
		w.noteDisabled(id)
	default:
		w.disabled[id.Index()] = 0
	}
	w.spreadSwitch(id)
}

func (w *World) noteDisabled(id ids.ID) {
	w.disabled = mem.Lengthen(w.disabled, int(id.Index())+1)
	w.disabled[id.Index()] = id.Generation()
}

// IsDisabled reports whether a live entity is itself disabled, whatever its ancestors are.
func (w *World) IsDisabled(id ids.ID) bool {
	return uint(id.Index()) < uint(len(w.disabled)) && w.disabled[id.Index()] == id.Generation()
}

// IsOff reports whether an entity is alive and off.
func (w *World) IsOff(id ids.ID) bool {
	if len(w.disabled) == 0 {
		return false
	}
	t, row := w.Find(id)
	return t != nil && t.list.IsOff(row)
}

// Switches returns a counter that increases whenever an entity is switched off or on.
func (w *World) Switches() uint64 { return w.switches }

// appendDisabled appends the live entities that are disabled, by slot.
func (w *World) appendDisabled(list []ids.ID) []ids.ID {
	for slot, generation := range w.disabled {
		if id := ids.New(uint32(slot), generation); generation != 0 && w.Alive(id) {
			list = append(list, id)
		}
	}
	return list
}

// replaceDisabled makes the entities in list the only disabled ones. It does not look for rows to switch on, so every
// row that is off already must also be off according to list.
func (w *World) replaceDisabled(list []ids.ID) {
	w.disabled = w.disabled[:0]
	w.switches++
	for _, id := range slices.Backward(list) { // highest slot first, so that w.disabled grows only once
		w.noteDisabled(id)
	}
	for _, id := range list {
		w.spreadSwitch(id)
	}
}

// spreadSwitch switches a live entity and its descendants off or on, as they should be. It must be called after the
// entity has got a new parent or a new row, or has been disabled or enabled. It descends only below the entities whose
// state changes.
func (w *World) spreadSwitch(root ids.ID) {
	if len(w.disabled) == 0 {
		return
	}
	w.subtree = append(w.subtree[:0], root)
	pending := w.subtree
	for len(pending) > 0 {
		id := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if w.switchRows(id, w.shouldBeOff(id)) {
			pending = w.tree.AppendChildren(pending, id, ids.MaxSlots)
		}
	}
	w.subtree = pending
}

func (w *World) shouldBeOff(id ids.ID) bool { return w.IsDisabled(id) || w.IsOff(w.Parent(id)) }

// switchRows switches the row of an entity, and the rows of its sidecars, off or on. It reports whether that is a
// change.
func (w *World) switchRows(id ids.ID, off bool) bool {
	t, row := w.Find(id)
	if !t.list.Switch(row, off) {
		return false
	}
	w.touch(t)
	w.endRuns()
	w.switches++
	for _, sidecar := range t.sidecars {
		w.switchSidecar(sidecar.Pool, id, off)
	}
	return true
}

func (w *World) switchSidecar(p *Pool, id ids.ID, off bool) {
	if row := p.set.Row(id); row >= 0 {
		p.set.Switch(row, off)
		w.touchPool(p) // even for a new value that is on, which Pack may have to move before those that are off
	}
}

// noteAttached switches a new sidecar off if its owner is off. Once anything in the world has been disabled, it must be
// called for every value that is added to a pool.
func (w *World) noteAttached(p *Pool, id ids.ID) { w.switchSidecar(p, id, w.IsOff(id)) }
