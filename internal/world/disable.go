package world

import (
	"slices"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
)

// An entity is disabled if the game has said so of it. It is off while it or an ancestor is disabled, and then its row
// and those of its sidecars are off.

// SetDisabled disables an entity or undoes that, in the name of op. It ignores a dead one.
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

// IsDisabled reports whether a live entity is so itself.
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

// Switches moves whenever an entity goes off or comes on.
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

// replaceDisabled makes the entities of a list the only ones. Any row that is off must be due to stay so.
func (w *World) replaceDisabled(list []ids.ID) {
	w.disabled = w.disabled[:0]
	w.switches++
	for _, id := range slices.Backward(list) { // the highest slot first, which lengthens the list once
		w.noteDisabled(id)
	}
	for _, id := range list {
		w.spreadSwitch(id)
	}
}

// spreadSwitch follows a change to a live entity's parent, row or being disabled. It descends only below those that
// switch.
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

// switchRows reports whether that is a change.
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
		w.touchPool(p) // even for a new value that is on, which may lie behind some that are off
	}
}

// noteAttached must follow the adding of a value to a pool, in a world where anything has been disabled.
func (w *World) noteAttached(p *Pool, id ids.ID) { w.switchSidecar(p, id, w.IsOff(id)) }
