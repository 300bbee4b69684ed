package store

import (
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/world"
)

// Spawn copies v into the world, and gives it a new ID. The new entity shows at once in lookups, counts and loops begun
// later.
//
// All that a save would hold is copied deeply: slices, maps and own fields too. So two entities from one template
// share nothing. To share on purpose, assign after the spawn, or tag the field nosave. A slice keeps its spare capacity
// up to its length or 4 KB, whichever is more.
//
// The value behind each column field is copied into its column, and nil gives a zero value. The value behind each
// sidecar field that is not nil is copied into its pool. So v may be a copy of another entity, made since the last
// Flush. Spawn panics on an older copy whose values have moved since.
//
// Spawn also panics if T cannot be an entity, with the field at fault and the remedy, or if v contains itself.
func Spawn[T AnyEntity](w *World, v T) Ref[T] {
	t := w.in().SpawnTable(mem.KeyOf[T]())
	if w.in().NeedsPreparing(t, mem.Of(&v)) {
		v = prepared(w.in(), t, v)
	}
	id, row := w.in().NewRow(t)
	*(*T)(row) = v
	return Ref[T]{ID(w.in().Finish(t, id, row))}
}

// Spawn is [Spawn] for a store in hand.
func (s *Store[T]) Spawn(v T) Ref[T] {
	if s.w.NeedsPreparing(s.t, mem.Of(&v)) {
		v = prepared(s.w, s.t, v)
	}
	id, row := s.w.NewRow(s.t)
	*(*T)(row) = v
	return Ref[T]{ID(s.w.Finish(s.t, id, row))}
}

func prepared[T any](w *world.World, t *world.Table, v T) T {
	template := (*T)(t.Lend())
	*template = v
	w.Prepare("store.Spawn", t, mem.Of(template))
	v = *template
	*template = *new(T)
	t.Reclaim(mem.Of(template))
	return v
}

// SpawnAny is [Spawn] for a value whose type is known only at run time. It
// panics unless v is an entity struct, not a pointer to one.
func (w *World) SpawnAny(v any) ID { return ID(w.in().SpawnAny(v)) }

// SpawnN spawns n entities. Unless init is nil, it is called for each with a
// zero T that is alive and has its ID and its columns; what it leaves there is treated as
// [Spawn]'s argument, and then its hooks run. Init may do anything but Flush. If it
// panics, that entity is dropped. After a panic in init or in a hook,
// the earlier entities stay and no more are spawned.
//
// SpawnN panics if n is negative or passes a limit.
func (s *Store[T]) SpawnN(n int, init func(i int, e *T)) {
	// A *T is passed exactly as any other pointer is, and the table has only Ts to pass.
	s.w.SpawnN(s.t, n, *mem.As[func(int, mem.Addr)](mem.Of(&init)))
}

// Become replaces an entity with v, and keeps its ID, parent and children. It returns the zero Ref if id is dead.
// It takes v as [Spawn] does, and v may hold the old entity's own sidecar and column pointers.
//
// Once the new entity is in place, the OnRemove hooks run for the old one, and then the OnAdd hooks for the new.
// Pointers to the old one stay readable until the next Flush. A running loop treats it as despawned, and the new one as
// spawned.
func Become[T AnyEntity](w *World, id ID, v T) Ref[T] {
	if !w.in().Become(Of[T](w).t, ids.ID(id), mem.Of(&v)) {
		return Ref[T]{}
	}
	return Ref[T]{id}
}

// Clone spawns a deep copy of an entity and returns its ID, or the zero ID if id
// is dead. Slices, maps, columns, sidecars and own fields are copied; other pointers, and whatever
// another interface holds, are shared. The copy has the same parent, already when its
// hooks run, and no children.
//
// Clone panics if a slice or map in the entity contains itself.
func (w *World) Clone(id ID) ID { return ID(w.in().Clone(ids.ID(id))) }

// Despawn removes the entity that id names, with its sidecars and descendants,
// and reports whether it was alive. The ID is dead at once and for ever. Pointers
// to the entity and its sidecars stay readable until the next Flush.
func (w *World) Despawn(id ID) bool { return w.in().Despawn(ids.ID(id)) }

// Clear despawns every T. All of them are dead before the first hook runs, and
// what hooks spawn meanwhile survives.
func (s *Store[T]) Clear() { s.w.Clear(s.t) }

// Reset despawns every entity, and runs no hooks. All IDs stay dead. Hooks,
// stores and pools stay usable, and the memory is kept for reuse.
//
// The world then goes on as a new one would: given the same program, its loops visit entities in the same order, its
// IDs sort in the same order, and [Store.Random] picks the same entities. Only the generations of IDs differ, and so
// hashes do too. Reset is no Flush: pointers stay readable. It takes time in proportion to the most entities that the
// world has ever had at once.
func (w *World) Reset() { w.in().Reset() }
