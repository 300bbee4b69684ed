package world

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/plan"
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
	number   uint64 // rises in the order of registration
	event    Event
	fragment reflect.Type
	call     func(ids.ID, mem.Addr) // nil once the hook is removed
}

// A boundHook is a hook with the place of its fragment in one entity type.
type boundHook struct {
	*hook
	Place
}

// A hookList has hooks in the order of registration. A removed hook stays in the list until more than half of the list
// is removed hooks, so that a removal is cheap.
type hookList struct {
	all  []boundHook // its elements never change, since an event in progress may be reading them
	live int
}

func (l *hookList) add(h boundHook) {
	l.all = append(l.all, h)
	l.live++
}

func (l *hookList) remove(h *hook) {
	byNumber := func(b boundHook, n uint64) int { return cmp.Compare(b.number, n) }
	if _, found := slices.BinarySearchFunc(l.all, h.number, byNumber); found {
		l.live--
	}
	if len(l.all) > 2*l.live {
		l.all = slices.DeleteFunc(slices.Clone(l.all), func(b boundHook) bool { return b.call == nil })
	}
}

// AddHook registers a hook. It panics if an active entity type has the fragment more than once. Once remove has been
// called, the hook is never called again, even by an event in progress.
func (w *World) AddHook(op string, event Event, fragment reflect.Type, call func(ids.ID, mem.Addr)) (remove func()) {
	w.guard(op, plan.Of(fragment))
	for _, t := range w.sorted {
		if _, err := t.Find(fragment); err != nil {
			Panicf("%s[%v]: %w", op, fragment, err)
		}
	}
	w.hooksMade++
	w.revision++ // so that a SpawnN in progress notices the hook
	h := &hook{w.hooksMade, event, fragment, call}
	w.hooks.add(boundHook{hook: h})
	for _, t := range w.sorted {
		t.bind(h)
	}
	return func() { w.removeHook("removing a hook of "+op, h) }
}

func (w *World) removeHook(op string, h *hook) {
	w.guard(op, plan.Of(h.fragment))
	if h.call == nil {
		return
	}
	h.call = nil
	w.hooks.remove(h)
	for _, t := range w.sorted {
		t.hooks[h.event].remove(h)
		if t.hookConflict != nil {
			w.bindHooks(t)
		}
	}
}

func (w *World) bindHooks(t *Table) {
	t.hooks, t.hookConflict = [2]hookList{}, nil
	for _, h := range w.hooks.all {
		if h.call != nil {
			t.bind(h.hook)
		}
	}
}

func (t *Table) bind(h *hook) {
	place, err := t.Find(h.fragment)
	t.hookConflict = cmp.Or(t.hookConflict, err)
	if place.Origin != Nowhere && err == nil {
		t.hooks[h.event].add(boundHook{h, place})
	}
}

func (t *Table) hooked(e Event) bool { return t.hooks[e].live > 0 }
