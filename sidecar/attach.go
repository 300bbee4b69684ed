package sidecar

import (
	"cmp"
	"reflect"

	"github.com/entities/entities/internal/core"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/shape"
	"github.com/entities/entities/store"
)

// Attach is [Attach] for a pool in hand.
func (p *Pool[F]) Attach(id store.ID, v F) *F {
	value, t, had := p.place(ids.ID(id))
	switch {
	case value == nil:
	case t.Hooked(core.Added) || had && t.Hooked(core.Removed):
		return p.attachWithHooks(id, (*F)(value), v, had)
	default:
		*(*F)(value) = v
	}
	return (*F)(value)
}

// attachWithHooks completes the change before any hook runs, so that whatever
// they do, each value is removed exactly once.
func (p *Pool[F]) attachWithHooks(id store.ID, value *F, v F, had bool) *F {
	var old *F
	if had {
		old = p.replaced.Take()
		defer func() {
			*old = *new(F)
			p.replaced.Put(old)
		}()
		*old = *value
	}
	*value = v
	p.w.RunAttached(ids.ID(id), p.pool, mem.Of(old))
	return p.Get(id)
}

// place points the entity's field at its value, which it adds unless it had one.
// It returns nil if id is dead.
func (h *handle) place(id ids.ID) (value mem.Addr, t *core.Table, had bool) {
	w, pool := h.w, h.pool
	if w.Frozen() {
		core.RefuseFrozen("sidecar.Attach[%v](%v)", pool.Type, id)
	}
	slot := w.Slots.Find(id)
	if slot == nil {
		return nil, nil, false
	}
	if !pool.Fits(slot.Table()) {
		h.refuseMissingField(id, w.Tables[slot.Table()])
	}
	row := pool.Row(id.Index())
	if row >= 0 {
		value = pool.At(row)
	} else {
		value = w.AddSidecar(pool, id)
	}
	*w.Field(pool, slot) = value
	return value, w.Tables[slot.Table()], row >= 0
}

func (h *handle) refuseMissingField(id ids.ID, t *core.Table) {
	typ := h.pool.Type
	for f := range t.Layout.Fields() {
		if f.Type == typ {
			core.Panicf("sidecar.Attach[%v](%v): %v holds that type by value, in its field %s; assign to the field, or make it a pointer tagged `entity:\"sidecar\"`",
				typ, id, t.Type, f.Path)
		}
		if f.Type == reflect.PointerTo(typ) {
			core.Panicf("sidecar.Attach[%v](%v): %v has no sidecar of that type, as its field %s is a plain pointer; tag the field `entity:\"sidecar\"`",
				typ, id, t.Type, f.Path)
		}
	}
	name, written := cmp.Or(shape.BareName(typ), "Value"), typ.String()
	if typ.PkgPath() == t.Type.PkgPath() {
		written = cmp.Or(typ.Name(), written)
	}
	core.Panicf("sidecar.Attach[%v](%v): %v has no %s sidecar; add the field: %s *%s `entity:\"sidecar\"`",
		typ, id, t.Type, cmp.Or(typ.Name(), written), name, written)
}

// Detach is [Detach] for a pool in hand.
func (p *Pool[F]) Detach(id store.ID) bool { return p.detach(ids.ID(id)) }

func (h *handle) detach(id ids.ID) bool {
	w, pool := h.w, h.pool
	if w.Frozen() {
		core.RefuseFrozen("sidecar.Detach[%v](%v)", pool.Type, id)
	}
	slot := w.Slots.Find(id)
	if slot == nil {
		return false
	}
	row := w.KillSidecar(pool, id)
	if row < 0 {
		return false
	}
	pool.Forget(id)
	*w.Field(pool, slot) = nil
	if w.Tables[slot.Table()].Hooked(core.Removed) {
		w.RunDetached(id, pool, pool.At(row))
	}
	return true
}
