package world

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/shape"
)

// An Event is what a hook waits for.
type Event uint8

// The events.
const (
	Added Event = iota
	Removed
)

// A hook is a function to call when a fragment comes or goes.
type hook struct {
	event    Event
	fragment reflect.Type
	call     func(ids.ID, mem.Addr) // nil once the hook is removed
}

// A boundHook is a hook with the place of its fragment in one entity type.
type boundHook struct {
	*hook
	Place
}

type attachment struct {
	id   ids.ID
	pool *Pool
}

// AddHook registers a hook in the name of op, unless an entity type has its fragment more
// than once. After remove it is not called again, even by an event in progress.
func (w *World) AddHook(op string, event Event, fragment reflect.Type, call func(ids.ID, mem.Addr)) (remove func()) {
	w.guard(op, shape.Of(fragment))
	for _, t := range w.sorted {
		if _, err := t.Find(fragment); err != nil {
			Panicf("%s[%v]: %w", op, fragment, err)
		}
	}
	h := &hook{event, fragment, call}
	w.hooks = append(w.hooks, h)
	for _, t := range w.sorted {
		t.bind(h)
	}
	return func() { w.removeHook("removing a hook of "+op, h) }
}

func (w *World) removeHook(op string, h *hook) {
	w.guard(op, shape.Of(h.fragment))
	h.call = nil
	w.hooks = slices.DeleteFunc(w.hooks, func(other *hook) bool { return other == h })
	for _, t := range w.sorted {
		// The list is a new one, since an event in progress may be reading the old.
		t.hooks[h.event] = slices.DeleteFunc(slices.Clone(t.hooks[h.event]), func(b boundHook) bool { return b.hook == h })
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

func (t *Table) bind(h *hook) {
	place, err := t.Find(h.fragment)
	t.hookConflict = cmp.Or(t.hookConflict, err)
	if place.Origin != Nowhere && err == nil {
		t.hooks[h.event] = append(t.hooks[h.event], boundHook{h, place})
	}
}

func (t *Table) hooked(e Event) bool { return len(t.hooks[e]) > 0 }

// leave undoes the callbacks++ that comes before the user's code is called in the middle of a change.
func (w *World) leave() {
	w.callbacks--
	if w.callbacks == 0 {
		w.attached = w.attached[:0]
	}
}

// RunAttached runs the hooks of a sidecar that a live entity has just been given.
// If it replaced one, old is a copy of that.
func (w *World) RunAttached(id ids.ID, p *Pool, old mem.Addr) {
	w.callbacks++
	defer w.leave()
	w.attached = append(w.attached, attachment{id, p})
	since := len(w.attached)
	if old != nil {
		w.runDetached(id, p, old)
	}
	w.runAdded(id, p, since)
}

// runAdded runs the hooks of one sidecar, or of all fragments if only is nil. A
// sidecar attached again since the event began has had its own hooks run.
func (w *World) runAdded(id ids.ID, only *Pool, since int) {
	t, row := w.Find(id)
	if t == nil || slices.Contains(w.unborn, id) {
		return
	}
	w.callbacks++
	defer w.leave()
	for _, h := range t.hooks[Added] {
		if (only == nil || h.Pool == only) && w.Alive(id) && !slices.Contains(w.attached[since:], attachment{id, h.Pool}) {
			h.run(id, t.list.At(row))
		}
	}
}

// runDetached runs the hooks of a sidecar that a live entity has just lost.
func (w *World) runDetached(id ids.ID, p *Pool, value mem.Addr) {
	if slices.Contains(w.unborn, id) {
		return
	}
	w.callbacks++
	defer w.leave()
	t, _ := w.Find(id)
	for _, h := range t.hooks[Removed] {
		if h.Pool == p && h.call != nil {
			h.call(id, value)
		}
	}
}

// runDespawned runs the hooks of an entity that is dying. The caller has counted the callback.
func (w *World) runDespawned(d dying) {
	if !slices.Contains(w.unborn, d.id) {
		for _, h := range d.table.hooks[Removed] {
			h.run(d.id, d.table.list.At(d.row))
		}
	}
}

func (h boundHook) run(id ids.ID, entity mem.Addr) {
	value := mem.Add(entity, h.Offset)
	if h.Pool != nil {
		value = h.Pool.set.Find(id)
	}
	if value != nil && h.call != nil {
		h.call(id, value)
	}
}
