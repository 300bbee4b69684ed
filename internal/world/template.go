package world

import (
	"reflect"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/plan"
)

// A template is the value that an entity is spawned from. This file refuses invalid templates, and gives valid ones
// their own copies of the slices, maps and owned values that they hold. Both happen before the world changes, so a
// refusal changes nothing.

// NeedsPreparing reports whether a template of t must go through Prepare.
func (w *World) NeedsPreparing(t *Table, template mem.Addr) bool {
	return t.deep || t.indirect && (w.strict || t.Header(template).Alive)
}

// Lend returns zeroed memory for one template, which the caller gives back with Reclaim. By copying its template there,
// the caller keeps its own variable from escaping to the heap.
func (t *Table) Lend() mem.Addr {
	spare := t.spare
	t.spare = nil // marshalling runs the user's code, which may spawn and so call Lend again
	if spare == nil {
		spare = mem.Copy(t.Type(), nil)
	}
	return spare
}

// Reclaim takes back what Lend has returned, which must be zero again.
func (t *Table) Reclaim(spare mem.Addr) { t.spare = spare }

// Prepare makes a template ready to be spawned. It unshares the template, so that nothing which a save would hold is
// shared with the caller. It panics if the template has a stale pointer, or cannot be copied.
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

// isStale reports whether p, the pointer in the column or sidecar field f of a template, is stale: it points into the
// store, at memory that its value has left. The argument header is the template's.
func (w *World) isStale(t *Table, f *plan.Field, p mem.Addr, header *Header) bool {
	list := &t.list
	if f.Storage == plan.Sidecar {
		list = &t.Sidecar(f.Offset).Pool.set.List
	}
	if !header.Alive { // the template is not a copy of an entity, so it may point at any entity's value
		return w.strict && list.Stale(f.Lane, p)
	}
	owner, inStore := list.OwnerOf(f.Type, p)
	if !inStore { // the template may be from a type that t embeds, or a type that embeds t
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
