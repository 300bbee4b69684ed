package store

import (
	"reflect"
	"slices"

	"github.com/entities/entities/internal/core"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/typeid"
)

// Spawn copies v into the world, as Go assignment does, and gives it a new ID.
// The value behind each non-nil sidecar field is copied into its pool, so v may
// be a copy of another entity. The new entity shows at once in lookups, counts
// and loops begun later.
//
// Spawn panics if T cannot be an entity, with the field at fault and the remedy.
func Spawn[T AnyEntity](w *World, v T) Ref[T] {
	t := w.lastSpawned.table
	if key := typeid.Of[T](); w.lastSpawned.key != key {
		t = storeOf[T]("store.Spawn", w).t
		w.rememberSpawned(key, t)
	}
	id, row := w.newRow(t)
	*(*T)(row) = v
	w.finishSpawn(t, id, row)
	return Ref[T]{ID(id)}
}

func (w *World) rememberSpawned(key typeid.Key, t *core.Table) {
	if !w.core.Frozen() { // in which case the spawn is about to be refused
		w.lastSpawned.key, w.lastSpawned.table = key, t
	}
}

// Spawn is [Spawn] for a store in hand.
func (s *Store[T]) Spawn(v T) Ref[T] {
	id, row := s.w.newRow(s.t)
	*(*T)(row) = v
	s.w.finishSpawn(s.t, id, row)
	return Ref[T]{ID(id)}
}

// SpawnAny is [Spawn] for a value whose type is known only at run time. It
// panics unless v is an entity struct, not a pointer to one.
func (w *World) SpawnAny(v any) ID {
	t := w.table("store.SpawnAny", reflect.TypeOf(v))
	if !t.Active() {
		w.showRows(t, reflect.NewAt(reflect.SliceOf(t.Type), mem.Of(&t.Head.Header)).Interface())
	}
	id, row := w.newRow(t)
	mem.Value(t.Type, row).Set(reflect.ValueOf(v))
	w.finishSpawn(t, id, row)
	return ID(id)
}

// SpawnN spawns n entities. Unless init is nil, it is called for each with a
// zero T that is alive and has its ID; what it leaves there is treated as
// [Spawn]'s argument, and then its hooks run. Init may do anything but Flush. If it
// panics, that entity is dropped. After a panic in init or in a hook,
// the earlier entities stay and no more are spawned.
//
// SpawnN panics if n is negative or passes a limit.
func (s *Store[T]) SpawnN(n int, init func(i int, e *T)) {
	w, t := s.w, s.t
	w.reserve("store.SpawnN", t, n)
	c, unborn := &w.core, len(w.core.Unborn)
	c.Unborn = append(c.Unborn, ids.ID{})
	c.Enter()
	defer func() {
		defer c.Leave()
		defer func() { c.Unborn = c.Unborn[:unborn] }()
		w.Despawn(ID(c.Unborn[unborn])) // the zero ID, unless init panicked
	}()
	for i := range n {
		id, row := w.newRow(t)
		*(*T)(row) = *new(T) // in case a stale pointer wrote here
		if init != nil {
			stamp(t, id, row)
			c.Unborn[unborn] = id
			epoch := c.Epoch
			init(i, (*T)(row))
			c.Unborn[unborn] = ids.ID{}
			if c.Epoch != epoch && !w.Alive(ID(id)) {
				continue
			}
		}
		w.finishSpawn(t, id, row)
	}
}

// reserve makes space in t for n more entities, or panics and changes nothing.
func (w *World) reserve(op string, t *core.Table, n int) {
	c := &w.core
	switch {
	case c.Frozen():
		core.RefuseFrozen("%s[%v]", op, t.Type)
	case c.HookConflict(t) != nil:
		core.Panicf("%s[%v]: a hook cannot tell which field is its fragment: %w", op, t.Type, c.HookConflict(t))
	case n < 0:
		core.Panicf("%s[%v](%d): the count is negative; pass zero or more", op, t.Type, n)
	case n > c.Slots.Room():
		core.Panicf("%s[%v]: %d more entities would pass the limit of %d in one world; spawn fewer, or despawn some",
			op, t.Type, n, ids.MaxSlots)
	case n > t.Room():
		core.Panicf("%s[%v]: %d more entities would pass this type's limit of %d, which counts those despawned since the last Flush; "+
			"spawn fewer, or Flush more often", op, t.Type, n, len(t.Owners)+t.Room())
	}
	t.Grow(n)
	c.NoteHead(t)
	c.Slots.All = slices.Grow(c.Slots.All, max(0, n-len(c.Slots.Free)))
	c.Touch(t)
}

// newRow appends a live row to t, for the caller to fill and pass to finishSpawn.
func (w *World) newRow(t *core.Table) (id ids.ID, row mem.Addr) {
	row = inline(func() mem.Addr {
		// A warm world nearly always has a free slot, and room in the first block.
		c, n := &w.core, len(t.Owners)
		last := len(c.Slots.Free) - 1
		if !c.Marked(t) || n >= t.Near || last < 0 {
			id = w.newRowSlowly(t)
			return t.At(n)
		}
		id, c.Slots.Free = c.Slots.Free[last], c.Slots.Free[:last]
		offset := uintptr(n) * t.Size
		c.Slots.All[id.Index()] = ids.Slot{Generation: id.Generation(), Place: t.Number, Row: uint32(n), Offset: uint32(offset)}
		t.PushFirst(id)
		return mem.Add(t.Head.Addr, offset)
	})
	return id, row
}

func (w *World) newRowSlowly(t *core.Table) ids.ID {
	c := &w.core
	if !c.Marked(t) || t.Full() || c.Slots.Room() == 0 {
		w.reserve("store.Spawn", t, 1)
		c.Activate(t)
		if !c.Marked(t) {
			c.Mark(t)
		}
	}
	id := c.Slots.Issue()
	c.Record(t, id, len(t.Owners))
	t.Push(id)
	return id
}

func stamp(t *core.Table, id ids.ID, row mem.Addr) {
	header := t.Header(row)
	header.ID, header.Alive = id, true
}

func (w *World) finishSpawn(t *core.Table, id ids.ID, row mem.Addr) {
	inline(func() mem.Addr {
		stamp(t, id, row)
		if len(t.Sidecars) > 0 {
			w.adoptSidecars(t, id, row)
		}
		if t.Hooked(core.Added) {
			w.core.RunSpawned(id)
		}
		return nil
	})
}

// adoptSidecars makes the pools agree with a new entity's sidecar fields. The
// pools can have a value for it already, if SpawnN's init attached one.
func (w *World) adoptSidecars(t *core.Table, id ids.ID, row mem.Addr) {
	for _, sidecar := range t.Sidecars {
		pool, field := sidecar.Pool, sidecar.Pointer(row)
		switch value := pool.Find(id); {
		case value == *field:
		case *field == nil:
			w.core.KillSidecar(pool, id)
			pool.Forget(id)
		default:
			if value == nil {
				value = w.core.AddSidecar(pool, id)
			}
			pool.Assign(value, *field)
			*field = value
		}
	}
}
