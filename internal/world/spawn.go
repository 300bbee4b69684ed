package world

import (
	"reflect"
	"slices"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/shape"
)

// A spawn has three steps: NewRow, then the caller assigns the entity with its own type, then Finish.

// SpawnTable is Table for a spawn, by the key of the type.
func (w *World) SpawnTable(key mem.Key) *Table {
	if w.lastKey == key {
		return w.lastType
	}
	return w.findSpawnTable(key)
}

func (w *World) findSpawnTable(key mem.Key) *Table {
	t := w.byKey.Get(key)
	if t == nil {
		t = w.byKey.Ensure(key, func() *Table { return w.Table("store.Spawn", key.Type()) })
	}
	w.guard("store.Spawn", t.Shape())
	w.lastKey, w.lastType = key, t
	return t
}

// Reserve makes space in t for n more entities, or panics and changes nothing.
func (w *World) Reserve(op string, t *Table, n int) {
	w.guard(op, t.Shape())
	if t.number == inactive {
		w.bindHooks(t)
	}
	switch {
	case t.hookConflict != nil:
		Panicf("%s[%v]: a hook cannot tell which field is its fragment: %w", op, t.Type(), t.hookConflict)
	case n < 0:
		Panicf("%s[%v](%d): the count is negative; pass zero or more", op, t.Type(), n)
	case n > w.slots.Room():
		Panicf("%s[%v]: %d more entities would pass the limit of %d in one world; spawn fewer, or despawn some", op, t.Type(), n, ids.MaxSlots)
	case n > t.list.Room():
		Panicf("%s[%v]: %d more entities would pass this type's limit of %d, which counts those despawned since the last Flush; "+
			"spawn fewer, or Flush more often", op, t.Type(), n, t.list.Len()+t.list.Room())
	}
	t.list.Grow(n)
	w.noteFirstBlock(t)
	w.slots.All = slices.Grow(w.slots.All, max(0, n-len(w.slots.Free)))
	w.touch(t)
}

// NewRow appends a live row to t.
func (w *World) NewRow(t *Table) (ids.ID, mem.Addr) {
	if !w.marked(t) || t.list.Full() || w.slots.Room() == 0 {
		w.Reserve("store.Spawn", t, 1)
		w.activate(t)
		w.mark(t)
	}
	id := w.slots.Issue()
	w.slots.All[id.Index()] = t.slotOf(id, t.list.Len())
	return id, t.list.Push(id)
}

// Finish gives a new entity its ID, takes the values behind its sidecar fields into the pools, and runs its hooks.
func (w *World) Finish(t *Table, id ids.ID, entity mem.Addr) {
	t.Header(entity).Set(id)
	if len(t.sidecars) > 0 {
		w.adoptSidecars(t, id, entity)
	}
	if t.hooked(Added) {
		w.runAdded(id, nil, len(w.attached))
	}
}

// Set makes h the base of the live entity id.
func (h *Header) Set(id ids.ID) { h.ID, h.Alive = id, true }

// adoptSidecars makes the pools agree with a new entity's sidecar fields. The
// pools can have a value for it already, if SpawnN's init attached one.
func (w *World) adoptSidecars(t *Table, id ids.ID, entity mem.Addr) {
	for _, sidecar := range t.sidecars {
		pool, field := sidecar.Pool, sidecar.pointer(entity)
		switch value := pool.set.Find(id); {
		case value == *field:
		case *field == nil:
			w.killSidecar(pool, id)
			pool.set.Forget(id)
		default:
			if value == nil {
				value = w.addSidecar(pool, id)
			}
			pool.set.Assign(value, *field)
			*field = value
		}
	}
}

// SpawnAny spawns an entity whose type is known only at run time.
func (w *World) SpawnAny(v any) ids.ID {
	t := w.Table("store.SpawnAny", reflect.TypeOf(v))
	id, entity := w.NewRow(t)
	mem.Value(t.Type(), entity).Set(reflect.ValueOf(v))
	w.Finish(t, id, entity)
	return id
}

// Clone spawns a deep copy of an entity, with the same parent. It returns the zero ID if id is dead.
func (w *World) Clone(id ids.ID) ids.ID {
	w.guard("store.Clone", nil, id)
	t, original := w.Locate(id)
	if t == nil {
		return ids.ID{}
	}
	// The copy is made outside the world, so that a failure changes nothing.
	value := mem.Copy(t.Type(), original)
	for _, sidecar := range t.sidecars {
		*sidecar.pointer(value) = nil
		if attached := sidecar.Pool.set.Find(id); attached != nil {
			*sidecar.pointer(value) = mem.Copy(sidecar.Pool.Type(), attached)
		}
	}
	if err := t.Shape().Unshare(shape.Whole, value); err != nil {
		Panicf("store.Clone(%v): in %v, %w", id, t.Type(), err)
	}

	clone, entity := w.NewRow(t)
	t.list.Assign(entity, value)
	if parent := w.Parent(id); !parent.IsZero() {
		w.tree.Link(clone, parent)
	}
	w.Finish(t, clone, entity)
	return clone
}
