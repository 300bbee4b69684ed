package core

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
)

// An Event is what a hook waits for.
type Event uint8

// The events.
const (
	Added Event = iota
	Removed
)

// A Hook is a function to call when a fragment comes or goes.
type Hook struct {
	Event    Event
	Fragment reflect.Type
	Call     func(ids.ID, mem.Addr) // nil once the hook is removed
}

// A boundHook is a hook with the place of its fragment in one entity type.
type boundHook struct {
	*Hook
	Place
}

type attachment struct {
	id   ids.ID
	pool *Pool
}

// AddHook registers h, unless an entity type has its fragment more than once.
func (w *World) AddHook(h *Hook) error {
	for _, t := range w.Sorted {
		if _, _, err := t.Find(h.Fragment); err != nil {
			return err
		}
	}
	w.hooks = append(w.hooks, h)
	for _, t := range w.Sorted {
		t.bind(h)
	}
	return nil
}

// RemoveHook unregisters h. It is not called again, even by an event in progress.
func (w *World) RemoveHook(h *Hook) {
	h.Call = nil
	w.hooks = slices.DeleteFunc(w.hooks, func(other *Hook) bool { return other == h })
	for _, t := range w.Sorted {
		// The list is a new one, since an event in progress may be reading the old.
		t.hooks[h.Event] = slices.DeleteFunc(slices.Clone(t.hooks[h.Event]), func(b boundHook) bool { return b.Hook == h })
		if t.hookConflict != nil {
			w.bindHooks(t)
		}
	}
}

func (w *World) bindHooks(t *Table) {
	t.hooks, t.hookConflict = [2][]boundHook{}, nil
	for _, h := range w.hooks {
		t.bind(h)
	}
}

func (t *Table) bind(h *Hook) {
	place, found, err := t.Find(h.Fragment)
	if t.hookConflict = cmp.Or(t.hookConflict, err); found && err == nil {
		t.hooks[h.Event] = append(t.hooks[h.Event], boundHook{h, place})
	}
}

// HookConflict returns an error if t has the fragment of a hook more than once.
func (w *World) HookConflict(t *Table) error {
	if !t.Active() {
		w.bindHooks(t)
	}
	return t.hookConflict
}

// Hooked reports whether any hook waits for the event on t.
func (t *Table) Hooked(e Event) bool { return len(t.hooks[e]) > 0 }

// Enter notes that the user's code is about to be called in the middle of a change.
func (w *World) Enter() { w.callbacks++ }

// Leave undoes Enter.
func (w *World) Leave() {
	if w.callbacks--; w.callbacks == 0 {
		w.attached = w.attached[:0]
	}
}

// RunSpawned runs the hooks of a new entity.
func (w *World) RunSpawned(id ids.ID) { w.runAdded(id, nil, len(w.attached)) }

// RunAttached runs the hooks of a sidecar that a live entity has just been given.
// If it replaced one, old is a copy of that.
func (w *World) RunAttached(id ids.ID, p *Pool, old mem.Addr) {
	w.Enter()
	defer w.Leave()
	w.attached = append(w.attached, attachment{id, p})
	since := len(w.attached)
	if old != nil {
		w.RunDetached(id, p, old)
	}
	w.runAdded(id, p, since)
}

// runAdded runs the hooks of one sidecar, or of all fragments if only is nil. A
// sidecar attached again since the event began has had its own hooks run.
func (w *World) runAdded(id ids.ID, only *Pool, since int) {
	t, entity := w.Locate(id)
	if t == nil || slices.Contains(w.Unborn, id) {
		return
	}
	w.Enter()
	defer w.Leave()
	for _, h := range t.hooks[Added] {
		if (only == nil || h.Pool == only) && w.Slots.Find(id) != nil && !slices.Contains(w.attached[since:], attachment{id, h.Pool}) {
			h.run(id, entity)
		}
	}
}

// RunDetached runs the hooks of a sidecar that a live entity has just lost.
func (w *World) RunDetached(id ids.ID, p *Pool, value mem.Addr) {
	if slices.Contains(w.Unborn, id) {
		return
	}
	w.Enter()
	defer w.Leave()
	t, _ := w.Locate(id)
	for _, h := range t.hooks[Removed] {
		if h.Pool == p && h.Call != nil {
			h.Call(id, value)
		}
	}
}

// RunDespawned runs the hooks of an entity that is Dying. The caller has called Enter.
func (w *World) RunDespawned(d Dying) {
	if t := w.Tables[d.Table]; !slices.Contains(w.Unborn, d.ID) {
		for _, h := range t.hooks[Removed] {
			h.run(d.ID, t.At(int(d.Row)))
		}
	}
}

func (h boundHook) run(id ids.ID, entity mem.Addr) {
	value := mem.Add(entity, h.Offset)
	if h.Pool != nil {
		value = h.Pool.Find(id)
	}
	if value != nil && h.Call != nil {
		h.Call(id, value)
	}
}
