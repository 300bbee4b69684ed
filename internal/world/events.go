package world

import (
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
)

// attachments remembers which sidecars the user's callbacks have attached, and in which order.
type attachments struct {
	list   []attachment
	latest map[attachment]int // the length of list after each was last added
}

type attachment struct {
	id   ids.ID
	pool *Pool
}

func (a *attachments) add(made attachment) {
	if a.latest == nil {
		a.latest = map[attachment]int{}
	}
	a.list = append(a.list, made)
	a.latest[made] = len(a.list)
}

// since reports whether an attachment was made after the list had the given length.
func (a *attachments) since(length int, made attachment) bool {
	return len(a.list) > length && a.latest[made] > length
}

// leave undoes the callbacks++ that comes before the user's code is called in the middle of a change.
func (w *World) leave() {
	w.callbacks--
	if w.callbacks == 0 {
		for _, made := range w.attached.list { // clear would take as long as the map has ever been large
			delete(w.attached.latest, made)
		}
		w.attached.list = w.attached.list[:0]
	}
}

// isUnborn reports whether an entity is alive but has not had its hooks run. Until then, no hook hears of it.
func (w *World) isUnborn(id ids.ID) bool { return id == w.unborn || w.heldBack[id] }

// holdBack makes an entity unborn, until claimHooks.
func (w *World) holdBack(id ids.ID) {
	if w.heldBack == nil {
		w.heldBack = map[ids.ID]bool{}
	}
	w.heldBack[id] = true
}

// claimHooks reports whether an entity was unborn, and ends that. Whoever gets true is the one to run its hooks.
func (w *World) claimHooks(id ids.ID) bool {
	was := w.isUnborn(id)
	if id == w.unborn {
		w.unborn = ids.ID{}
	}
	delete(w.heldBack, id)
	return was
}

// RunAttached runs the hooks of a sidecar that a live entity has just been given.
// If it replaced one, old is a copy of that.
func (w *World) RunAttached(id ids.ID, p *Pool, old mem.Addr) {
	if w.callbacks > 0 { // only an event in progress needs to know
		w.attached.add(attachment{id, p})
	}
	w.callbacks++
	defer w.leave()
	began := len(w.attached.list)
	if old != nil {
		w.runDetached(id, p, old)
	}
	w.runAdded(id, p, began)
}

// runAdded runs the hooks of one sidecar, or of all fragments if only is nil. A
// sidecar attached again since the event began has had its own hooks run.
func (w *World) runAdded(id ids.ID, only *Pool, began int) {
	t, row := w.Find(id)
	if t == nil || w.isUnborn(id) {
		return
	}
	w.callbacks++
	defer w.leave()
	for _, h := range t.hooks[Added].all {
		if (only == nil || h.Pool == only) && !t.list.IsDead(row) && !w.attached.since(began, attachment{id, h.Pool}) {
			h.run(id, t, row)
		}
	}
}

// runDetached runs the hooks of a sidecar that a live entity has just lost.
func (w *World) runDetached(id ids.ID, p *Pool, value mem.Addr) {
	if w.isUnborn(id) {
		return
	}
	w.callbacks++
	defer w.leave()
	t, _ := w.Find(id)
	for _, h := range t.hooks[Removed].all {
		if h.Pool == p && h.call != nil {
			h.call(id, value)
		}
	}
}

// runDespawned runs the hooks of an entity that is dying. The caller has counted the callback.
func (w *World) runDespawned(d dying) {
	if !w.isUnborn(d.id) {
		for _, h := range d.table.hooks[Removed].all {
			h.run(d.id, d.table, d.row)
		}
	}
}

func (h boundHook) run(id ids.ID, t *Table, row int) {
	if value := t.At(&h.Place, row); value != nil && h.call != nil {
		h.call(id, value)
	}
}
