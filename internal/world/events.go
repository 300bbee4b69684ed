package world

import (
	"reflect"
	"slices"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
)

// attachments records which sidecars the user's callbacks have attached, and in which order. Attaching a sidecar runs
// its hooks, so an event in progress looks here to avoid running them a second time.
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

// leave decrements w.callbacks, which is incremented before the user's code is called in the middle of a change. After
// the outermost callback, it forgets the attachments.
func (w *World) leave() {
	w.callbacks--
	if w.callbacks == 0 {
		for _, made := range w.attached.list { // clear would take time in proportion to the map's peak size
			delete(w.attached.latest, made)
		}
		w.attached.list = w.attached.list[:0]
	}
}

// isUnborn reports whether an entity is unborn: it has been spawned, but its OnAdd hooks are being held back. No hook
// runs for an unborn entity, whatever is done to it.
func (w *World) isUnborn(id ids.ID) bool { return id == w.unborn || w.heldBack[id] }

// holdBack makes an entity unborn, until claimHooks.
func (w *World) holdBack(id ids.ID) {
	if w.heldBack == nil {
		w.heldBack = map[ids.ID]bool{}
	}
	w.heldBack[id] = true
}

// claimHooks ends an entity's unborn state, and reports whether it was unborn. The caller that gets true is responsible
// for running the entity's hooks.
func (w *World) claimHooks(id ids.ID) bool {
	was := w.isUnborn(id)
	if id == w.unborn {
		w.unborn = ids.ID{}
	}
	delete(w.heldBack, id)
	return was
}

// A removal is a fragment of a live entity whose OnRemove hooks are running. A nil fragment stands for all of the
// entity's fragments.
//
// Those hooks may give the entity a new value of the fragment, and may remove it again. No hooks run for such changes
// until the removal ends. Then the OnAdd hooks run for whatever value the entity has. So every hook hears of a value's
// removal before any hook hears of its successor, whatever the hooks do.
type removal struct {
	id       ids.ID
	fragment reflect.Type
}

func (r removal) covers(id ids.ID, fragment reflect.Type) bool {
	return r.id == id && (r.fragment == nil || r.fragment == fragment)
}

// isBeingRemoved reports whether a removal in progress covers a fragment of an entity.
func (w *World) isBeingRemoved(id ids.ID, fragment reflect.Type) bool {
	for _, r := range w.removals {
		if r.covers(id, fragment) {
			return true
		}
	}
	return false
}

// runRemoval calls tell, which runs the OnRemove hooks for r. Then it runs the OnAdd hooks for whatever has replaced
// the removed fragments.
func (w *World) runRemoval(r removal, tell func()) {
	w.callbacks++
	depth := len(w.removals)
	defer func() {
		w.removals = w.removals[:depth]
		w.leave()
	}()
	w.removals = append(w.removals, r)
	tell()
	w.removals = w.removals[:depth]
	w.runAdded(r.id, func(h *boundHook) bool { return r.covers(r.id, h.fragment) })
}

// RunAttached runs the hooks for a sidecar that a live entity has just been given. If the sidecar replaced an earlier
// value, old is a copy of that value. Otherwise old is nil.
func (w *World) RunAttached(id ids.ID, p *Pool, old mem.Addr) {
	if w.callbacks > 0 { // only an event in progress needs to know
		w.attached.add(attachment{id, p})
	}
	if old == nil || !w.runDetached(id, p, old) {
		w.runAdded(id, func(h *boundHook) bool { return h.Pool == p })
	}
}

func everyHook(*boundHook) bool { return true }

// runAdded runs the OnAdd hooks of an entity for which isDue is true. If one of the hooks attaches a sidecar anew, that
// attach runs the sidecar's hooks itself, so runAdded skips them.
func (w *World) runAdded(id ids.ID, isDue func(*boundHook) bool) {
	t, row := w.Find(id)
	if t == nil || w.isUnborn(id) {
		return
	}
	w.callbacks++
	defer w.leave()
	began, hooks := len(w.attached.list), t.hooks[Added].all
	for i := range hooks {
		h := &hooks[i]
		if isDue(h) && !t.list.IsDead(row) && !w.attached.since(began, attachment{id, h.Pool}) {
			w.runHook(h, id, t, row)
		}
	}
}

// runDetached runs the OnRemove hooks for a sidecar that a live entity has just lost, and then the OnAdd hooks for any
// value that has replaced it. If no OnRemove hook is due, it runs nothing and reports false.
func (w *World) runDetached(id ids.ID, p *Pool, value mem.Addr) bool {
	t, _ := w.Find(id)
	hooks := t.hooks[Removed].all
	isHooked := slices.ContainsFunc(hooks, func(h boundHook) bool { return h.Pool == p })
	if !isHooked || w.isUnborn(id) || w.isBeingRemoved(id, p.Type()) {
		return false
	}
	w.runRemoval(removal{id, p.Type()}, func() {
		for _, h := range hooks {
			if h.Pool == p && h.call != nil {
				h.call(id, value)
			}
		}
	})
	return true
}

// runDespawned runs the OnRemove hooks of a dying entity. The caller must have incremented w.callbacks.
func (w *World) runDespawned(d dying) {
	if w.isUnborn(d.id) {
		return
	}
	hooks := d.table.hooks[Removed].all
	for i := range hooks {
		w.runHook(&hooks[i], d.id, d.table, d.row)
	}
}

func (w *World) runHook(h *boundHook, id ids.ID, t *Table, row int) {
	if value := t.At(&h.Place, row); value != nil && h.call != nil && !w.isBeingRemoved(id, h.fragment) {
		h.call(id, value)
	}
}

// AnnounceAfter calls first, which may run hooks, and then calls Announce for each of the copies, which are unborn. If
// a hook despawns a copy before its turn, neither OnAdd nor OnRemove hooks run for that copy.
func (w *World) AnnounceAfter(copies []ids.Pair, first func()) {
	w.callbacks++
	defer func() {
		for _, pair := range copies { // only after a panic are any still unborn
			w.claimHooks(pair.To)
		}
		w.leave()
	}()
	first()
	for _, pair := range copies {
		w.Announce(pair.To)
	}
}
