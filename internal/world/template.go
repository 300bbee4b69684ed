package world

import (
	"reflect"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/plan"
)

// A template is the value that an entity is spawned from. This file refuses those that cannot be, and gives the others
// copies of what they hold. Both happen before the world changes, so a refusal changes nothing.

// NeedsPreparing reports whether a template of t must go through Prepare.
func (w *World) NeedsPreparing(t *Table, template mem.Addr) bool {
	return t.deep || t.indirect && (w.strict || t.Header(template).Alive)
}

// Lend returns zeroed memory for one template, until Reclaim. With that, the caller's own need not move to the heap.
func (t *Table) Lend() mem.Addr {
	spare := t.spare
	t.spare = nil // since marshalling runs the user's code, which may spawn
	if spare == nil {
		spare = mem.Copy(t.Type(), nil)
	}
	return spare
}

// Reclaim takes back what Lend has returned, which must be zero again.
func (t *Table) Reclaim(spare mem.Addr) { t.spare = spare }

// Prepare has a template share nothing that a save would hold, or panics in the name of op.
func (w *World) Prepare(op string, t *Table, template mem.Addr) {
	w.guard(op, t.Plan())
	w.refuseStale(op, t, template)
	t.unshare(op, template)
}

func (t *Table) unshare(op string, template mem.Addr) {
	if !t.deep {
		return
	}
	if err := t.Plan().At(template).Adopt(); err != nil {
		Panicf("%s[%v]: %w", op, t.Type(), err)
	}
}

// refuseStale panics if a template points at a column's cell or a sidecar that has since moved.
func (w *World) refuseStale(op string, t *Table, template mem.Addr) {
	v, header := t.Plan().At(template), t.Header(template)
	for _, fields := range [...][]plan.Field{t.Plan().Columns, t.Plan().Sidecars} {
		for i := range fields {
			f := &fields[i]
			if p := v.Field(f).Addr(); p != nil && f.Type.Size > 0 && w.isStale(t, f, p, header) {
				Panicf("%s[%v]: the field %s points into the store, where its entity's value is not, "+
					"as in a copy that was kept across a Flush; use Clone to copy an entity, or Disable to put one aside. "+
					"To keep a copy, or to give it another entity's value, point the field at a copy of the value",
					op, t.Type(), f.Path)
			}
		}
	}
}

// isStale reports whether the value that a field of a template points at is no longer what it was.
func (w *World) isStale(t *Table, f *plan.Field, p mem.Addr, header *Header) bool {
	list := &t.list
	if f.Storage == plan.Sidecar {
		list = &t.Sidecar(f.Offset).Pool.set.List
	}
	if !header.Alive { // then it is no copy of an entity, and may point at the value of any
		return w.strict && list.Stale(f.Lane, p)
	}
	owner, inStore := list.OwnerOf(f.Type, p)
	if !inStore { // it may be from a type that t embeds, or the other way round
		owner, inStore = w.columnOwner(f.Type, p)
	}
	return inStore && owner != header.ID
}

func (w *World) columnOwner(t *plan.Type, p mem.Addr) (owner ids.ID, inStore bool) {
	for _, table := range w.sorted {
		if owner, inStore := table.list.OwnerOf(t, p); inStore {
			return owner, true
		}
	}
	return ids.ID{}, false
}

// SpawnAny spawns an entity whose type is known only at run time.
func (w *World) SpawnAny(v any) ids.ID {
	t := w.Table("store.SpawnAny", reflect.TypeOf(v))
	template := t.Lend()
	value := mem.Value(t.Type(), template)
	value.Set(reflect.ValueOf(v))
	w.Prepare("store.SpawnAny", t, template)
	id, entity := w.NewRow(t)
	t.list.Assign(entity, template)
	value.SetZero()
	t.Reclaim(template)
	return w.Finish(t, id, entity)
}
