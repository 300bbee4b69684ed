package store

import (
	"iter"
	"math/rand/v2"
	"reflect"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/rows"
	"github.com/entities/entities/internal/world"
)

// A Store is a world's entities of exactly the type T. It stays valid for as
// long as its world, so a hot path can keep it.
type Store[T AnyEntity] struct {
	w *world.World
	t *world.Table
	_ [0]*[]T // puts this type into the program, for debuggers to show the rows as
}

// The compiler inlines an internal package's function into a user's generic code only if
// this package has inlined it somewhere. This is that place. TestLoopsInline holds it complete.
var _ = func(w *World, t *world.Table) {
	id, entity := w.in().NewRow(w.in().SpawnTable(0))
	w.in().NeedsPreparing(t, entity)
	w.in().GetAs(0, id)
	_ = reflect.TypeFor[int]().Kind()
	w.in().Get(t, w.in().Finish(t, id, entity))
	_ = w.in().WalkOf(rows.OnlyOn, t.Rows())
	_ = w.in().Epoch()
	_ = w.in().Cache().Get(0)
	_ = t.Rows().At(t.Rows().Live())
}

// Of returns the store of T, and makes T known to the snapshot loaders. It
// panics if T cannot be an entity, with the field at fault and the remedy.
func Of[T AnyEntity](w *World) *Store[T] { return storeOf[T]("store.Of", w) }

func storeOf[T AnyEntity](op string, w *World) *Store[T] {
	if s, ok := w.in().Cache().Get(mem.KeyOf[Store[T]]()).(*Store[T]); ok {
		return s
	}
	return world.Cached(w.in(), func() *Store[T] { return &Store[T]{w: w.in(), t: w.in().Table(op, reflect.TypeFor[T]())} })
}

// Get returns the T that id names, or nil if it is dead or not exactly a T. The
// pointer is good until the next Flush. Get takes constant time and does not allocate.
func (s *Store[T]) Get(id ID) *T { return (*T)(s.w.Get(s.t, ids.ID(id))) }

// First returns the first enabled T, or nil if there is none. It is the way to read a singleton.
func (s *Store[T]) First() *T {
	walk := s.w.WalkOf(rows.OnlyOn, s.t.Rows())
	walk.Next(1)
	return (*T)(walk.Addr)
}

// Random returns one of the entities that [Store.All] would yield, each with the same chance, or nil if there is none.
// The choice follows from r and from the world's changes and flushes, and is the same on every platform.
//
// Random only reads the world, and does not allocate. It takes constant time on average, unless nearly all of the
// entities have been despawned or disabled since the last Flush.
func (s *Store[T]) Random(r *rand.Rand) *T {
	row := s.t.Rows().Random(r)
	if row < 0 {
		return nil
	}
	return (*T)(s.t.Rows().At(row))
}

// Sort calls [World.Flush], and then moves the entities into the order of compare, which is as for slices.SortFunc.
// Equal entities keep their order, and those that are off stay behind the others. Loops over T then go in that order,
// until later spawns, despawns and flushes wear it down.
//
// Sort counts as a Flush in every rule: it ends all pointers into the world, and panics where Flush does. It is no
// change to a watcher, a group, a spatial index or a peer. Compare may only read the world. If it panics, the world is
// flushed, and otherwise as it was.
func (s *Store[T]) Sort(compare func(a, b *T) int) {
	if compare == nil {
		world.Panicf("store.Sort[%v]: the function is nil; pass a comparison", s.t.Type())
	}
	s.w.Sort(s.t, mem.Untyped(compare))
}

// Len returns the number of live entities in the store, those that are off included.
func (s *Store[T]) Len() int { return s.t.Rows().Live() }

// EachEntity yields every enabled entity of exactly the type T, in slice order. The body
// may do anything but Flush; it never sees an entity spawned since the loop began.
func EachEntity[T AnyEntity](w *World) iter.Seq[*T] {
	return func(yield func(*T) bool) { storeOf[T]("store.EachEntity", w).All()(yield) }
}

// All is [EachEntity] for a store in hand.
func (s *Store[T]) All() iter.Seq[*T] {
	return func(yield func(*T) bool) {
		w := s.w
		for walk := w.WalkOf(rows.OnlyOn, s.t.Rows()); walk.Next(world.Reach); {
			run, epoch := mem.Slice[T](walk.Addr, walk.Len), w.Epoch()
			i := 0
			for ; i < len(run) && w.Epoch() == epoch; i++ {
				if !yield(&run[i]) {
					return
				}
			}
			walk.Row += i
		}
	}
}

// Chunks yields the enabled entities as slices: one right after a Flush, and more once
// there are holes or overflow. Each is a run of rows that are alive when it is
// yielded, with no spare capacity. The rows may be written but not reordered.
func (s *Store[T]) Chunks() iter.Seq[[]T] {
	return func(yield func([]T) bool) {
		for walk := s.w.WalkOf(rows.OnlyOn, s.t.Rows()); walk.Next(rows.Max); walk.Row += walk.Len {
			if !yield(mem.Slice[T](walk.Addr, walk.Len)) {
				return
			}
		}
	}
}

// Grow makes space for n more entities, so that spawning them does not grow the
// slice again. Nothing moves. It panics if n is negative or passes a limit.
func (s *Store[T]) Grow(n int) { s.w.Reserve("store.Grow", s.t, n) }
