package world

import (
	"slices"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/plan"
)

// A spawn has four steps. The caller calls Prepare if NeedsPreparing says so, calls NewRow, assigns the entity to the
// new row as a value of its Go type, and calls Finish.

// SpawnTable is Table for a spawn. It takes the key of the entity type, and is fastest for the same type as last time.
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
	w.guard("store.Spawn", t.Plan())
	w.lastKey, w.lastType = key, t
	return t
}

// Reserve makes space in t for n more entities, or panics and changes nothing.
func (w *World) Reserve(op string, t *Table, n int) {
	w.guard(op, t.Plan())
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
func (w *World) NewRow(t *Table) (id ids.ID, entity mem.Addr) {
	// A warm world nearly always has a free slot, and room in the first block. That
	// case is inlined (benchmark CreateSmall).
	entity = mem.Inline(func() mem.Addr {
		row := t.list.Len()
		if !w.marked(t) || row >= t.near || len(w.slots.Free) == 0 {
			id = w.newRowAnywhere(t)
			return t.list.At(row)
		}
		id = w.slots.Reuse()
		offset := uintptr(row) * t.list.Size()
		w.slots.All[id.Index()] = ids.Slot{Generation: id.Generation(), Place: t.number, Row: uint32(row), Offset: uint32(offset)}
		t.list.PushFirst(id)
		return mem.Add(t.list.First().Addr, offset)
	})
	return id, entity
}

// prepareRow does whatever must come before a row is added to t.
func (w *World) prepareRow(t *Table) {
	if !w.marked(t) || t.list.Full() || w.slots.Room() <= 0 {
		w.Reserve("store.Spawn", t, 1)
		w.activate(t)
		w.mark(t)
	}
}

func (w *World) newRowAnywhere(t *Table) ids.ID {
	w.prepareRow(t)
	id := w.slots.Issue()
	w.slots.All[id.Index()] = t.slotOf(id, t.list.Len())
	t.list.Push(id)
	return id
}

// Finish completes a spawn. It writes the ID into the entity, copies the values that its column and sidecar fields
// point at into the store, and runs its OnAdd hooks. It returns id.
func (w *World) Finish(t *Table, id ids.ID, entity mem.Addr) ids.ID {
	return mem.Inline(func() ids.ID { // as in NewRow
		t.Header(entity).Set(id)
		if t.indirect || t.hooked(Added) {
			if t.list.HasColumns() {
				t.list.Adopt(int(w.slots.All[id.Index()].Row))
			}
			if len(t.sidecars) > 0 || t.hooked(Added) {
				w.adopt(t, id, entity)
			}
		}
		return id
	})
}

// Set marks h as the header of the live entity id.
func (h *Header) Set(id ids.ID) { h.ID, h.Alive = id, true }

func (w *World) adopt(t *Table, id ids.ID, entity mem.Addr) {
	w.adoptSidecars(t, id, entity)
	if t.hooked(Added) {
		w.runAdded(id, everyHook)
	}
}

// adoptSidecars makes the pools agree with a new entity's sidecar fields: it copies each value into its pool, and
// points the field there. A pool may have a value for the entity already, if the init of SpawnN attached one.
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
			if len(w.disabled) > 0 {
				w.noteAttached(pool, id)
			}
		}
	}
}

// Clone spawns a deep copy of an entity, with the same parent. It returns the zero ID if id is dead.
func (w *World) Clone(id ids.ID) ids.ID {
	w.guard("store.Clone", nil, id)
	t, row := w.Find(id)
	if t == nil {
		return ids.ID{}
	}
	// The copy is made outside the world, so that a failure changes nothing.
	value := t.Standalone(row)
	if err := t.Plan().At(value).Unshare(plan.Whole); err != nil {
		Panicf("store.Clone(%v): in %v, %w", id, t.Type(), err)
	}

	clone, entity := w.NewRow(t)
	t.list.Assign(entity, value)
	if parent := w.Parent(id); !parent.IsZero() {
		w.tree.Link(clone, parent)
	}
	if w.IsDisabled(id) {
		w.noteDisabled(clone)
	}
	w.spreadSwitch(clone)
	return w.Finish(t, clone, entity)
}

// SpawnUnannounced spawns the value at template, or a zero one if that is nil. No hook hears of the entity, or of what
// is done to it, before Announce.
func (w *World) SpawnUnannounced(t *Table, template mem.Addr) ids.ID {
	id, entity := w.NewRow(t)
	if template != nil {
		t.list.Assign(entity, template)
	}
	w.holdBack(id)
	return w.Finish(t, id, entity)
}

// Announce runs the hooks of an entity that SpawnUnannounced has made, unless it has since died or become another type.
func (w *World) Announce(id ids.ID) {
	if w.claimHooks(id) {
		w.runAdded(id, everyHook)
	}
}
