package store

import (
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/world"
)

// Spawn copies v into the world, and gives it a new ID. Lookups, counts and loops that begin after the call see the new
// entity at once.
//
// Everything that a save would hold is copied deeply, including slices, maps and fields tagged `entity:"own"`. So two
// entities spawned from one template share nothing. To share data on purpose, assign it after the spawn, or tag the
// field nosave. The copy of a slice keeps the original's spare capacity (cap minus len), up to a limit: as many
// elements as the slice's length, or 4 KB, whichever is more.
//
// The value behind each column field is copied into its column, and a nil column field gives a zero value. The value
// behind each sidecar field that is not nil is copied into its pool. So v may be a struct copy of another entity, if
// that copy was made since the last Flush. The column and sidecar pointers of an older copy may be stale, and Spawn
// panics if the values that they pointed at have moved.
//
// Spawn also panics if T is not a valid entity type; the message names the field at fault and the remedy. It panics too
// if v contains itself.
func Spawn[T AnyEntity](w *World, v T) Ref[T] {
	t := w.in().SpawnTable(mem.KeyOf[T]())
	if w.in().NeedsPreparing(t, mem.Of(&v)) {
		v = prepared(w.in(), t, v)
	}
	id, row := w.in().NewRow(t)
	*(*T)(row) = v
	return Ref[T]{ID(w.in().Finish(t, id, row))}
}

// Spawn is like the function [Spawn], but saves looking up the store.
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

// SpawnAny is [Spawn] for a value whose type is known only at run time. V must be an entity struct. SpawnAny panics on
// anything else, including a pointer to an entity.
func (w *World) SpawnAny(v any) ID { return ID(w.in().SpawnAny(v)) }

// SpawnN spawns n entities. Unless init is nil, SpawnN calls init to fill in each entity in place. Init gets a zero T
// that is already alive and has its ID and its columns. When init returns, the entity's contents are copied as [Spawn]
// copies its argument, and then the entity's OnAdd hooks run.
//
// Init may do anything but Flush. If init panics, the entity that it was filling in is despawned. After a panic in init
// or in a hook, the earlier entities stay and no more are spawned.
//
// SpawnN panics if n is negative, or if n more entities would exceed the limit of the world or of the type.
func (s *Store[T]) SpawnN(n int, init func(i int, e *T)) {
	// Reinterpreting init's type is safe: a *T is passed exactly as any other pointer is, and the table holds only Ts.
	s.w.SpawnN(s.t, n, *mem.As[func(int, mem.Addr)](mem.Of(&init)))
}

// Become replaces an entity with v, which may be of another type, and keeps the entity's ID, parent and children. It
// returns the zero Ref if id is dead. It copies v as [Spawn] does, and v may hold the old entity's own sidecar and
// column pointers.
//
// Once the new entity is in place, the OnRemove hooks run for the old entity, and then the OnAdd hooks for the new
// entity. Pointers to the old entity stay readable until the next Flush. A running loop treats the old entity as
// despawned and the new entity as just spawned, so it visits neither from then on.
func Become[T AnyEntity](w *World, id ID, v T) Ref[T] {
	if !w.in().Become(Of[T](w).t, ids.ID(id), mem.Of(&v)) {
		return Ref[T]{}
	}
	return Ref[T]{id}
}

// Clone spawns a deep copy of an entity and returns the copy's ID, or the zero ID if id is dead. Slices, maps, columns,
// sidecars and fields tagged `entity:"own"` are copied. Data behind any other pointer or interface is shared with the
// original. The copy has no children. It has the same parent as the original, and that parent is set before the copy's
// OnAdd hooks run.
//
// Clone panics if a slice or map in the entity contains itself.
func (w *World) Clone(id ID) ID { return ID(w.in().Clone(ids.ID(id))) }

// Despawn removes the entity that id names, with its sidecars and descendants,
// and reports whether it was alive. The ID is dead at once and for ever. Pointers
// to the entity and its sidecars stay readable until the next Flush.
func (w *World) Despawn(id ID) bool { return w.in().Despawn(ids.ID(id)) }

// Clear despawns every T. All the Ts are dead before the first OnRemove hook runs. Entities that the hooks spawn during
// the call survive.
func (s *Store[T]) Clear() { s.w.Clear(s.t) }

// Reset despawns every entity, and runs no hooks. All IDs stay dead. Hooks,
// stores and pools stay usable, and the memory is kept for reuse.
//
// The world then behaves like a new world: given the same program, its loops visit entities in the same order, its IDs
// sort in the same order, and [Store.Random] picks the same entities. Only the generations of IDs differ, and therefore
// the world's hash differs too.
//
// Reset does not count as a Flush: pointers stay readable. It takes time in proportion to the largest number of
// entities that the world has ever had at once.
func (w *World) Reset() { w.in().Reset() }
