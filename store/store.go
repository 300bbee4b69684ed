package store

import (
	"iter"
	"math/bits"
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
	_ [0]*[]T // puts the type *[]T into the binary, so that a debugger can show the rows as a []T
}

// The compiler inlines an internal package's function into a user's generic code only if this package has itself
// inlined that function somewhere. This unused function exists to make those calls. TestLoopsInline fails if a call is
// missing.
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

// Of returns the store of T. It also makes T known to the world, so that snapshots that contain a T can be loaded. Of
// panics if T is not a valid entity type; the message names the field at fault and the remedy.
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
// The choice depends only on r and on the world's sequence of changes and flushes, and is the same on every platform.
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

// Sort calls [World.Flush], and then sorts the entities in memory by compare, which works as in slices.SortFunc. Equal
// entities keep their order, and entities that are off (see [World.Disable]) stay after all the enabled entities. Loops
// over T then visit the entities in sorted order. The order is not maintained: later spawns, despawns and flushes
// gradually disturb it.
//
// Sort counts as a Flush in every rule: it invalidates all pointers into the world, and panics wherever Flush would.
// Watchers, groups, spatial indexes and network peers do not see the reordering as a change.
//
// The compare function may only read the world. If compare panics, the world has been flushed but is otherwise
// unchanged.
func (s *Store[T]) Sort(compare func(a, b *T) int) {
	if compare == nil {
		world.Panicf("store.Sort[%v]: the function is nil; pass a comparison", s.t.Type())
	}
	s.w.Sort(s.t, mem.Untyped(compare))
}

// Len returns the number of live entities in the store, including entities that are off (see [World.Disable]).
func (s *Store[T]) Len() int { return s.t.Rows().Live() }

// EachEntity yields every enabled entity of exactly the type T, in slice order. The loop's body may do anything but
// Flush. The loop never visits an entity that was spawned after the loop began.
func EachEntity[T AnyEntity](w *World) iter.Seq[*T] {
	return func(yield func(*T) bool) { storeOf[T]("store.EachEntity", w).All()(yield) }
}

// All is like [EachEntity], but saves looking up the store.
func (s *Store[T]) All() iter.Seq[*T] {
	return func(yield func(*T) bool) {
		w := s.w
		for walk := w.WalkOf(rows.OnlyOn, s.t.Rows()); walk.Next(world.Reach); {
			// After the run, the loop goes on to the live rows among the next few, which spares it a search at each hole.
			// It repeats with goto for the same reason as the loops of package reflectq: see each.go there.
			i, last, later := 0, walk.Len-1, walk.Later()
			run, epoch := mem.Slice[T](walk.Addr, walk.Len+bits.Len64(later)), w.Epoch()
		turn:
			if !yield(&run[i]) {
				return
			}
			if w.Epoch() == epoch {
				if i < last {
					i++
					goto turn
				}
				if later != 0 {
					i, later = last+1+bits.TrailingZeros64(later), later&(later-1)
					goto turn
				}
			}
			walk.Row += i + 1
		}
	}
}

// Chunks yields the enabled entities as slices. Right after a Flush there is a single slice. There are more once
// despawns have left holes or spawns have overflowed. Each slice is a run of adjacent rows that are alive when the
// slice is yielded, and has no spare capacity. The rows may be written but not reordered.
func (s *Store[T]) Chunks() iter.Seq[[]T] {
	return func(yield func([]T) bool) {
		for walk := s.w.WalkOf(rows.OnlyOn, s.t.Rows()); walk.Next(rows.Max); walk.Row += walk.Len {
			if !yield(mem.Slice[T](walk.Addr, walk.Len)) {
				return
			}
		}
	}
}

// Grow makes space for n more entities, so that spawning them does not grow the slice again. No existing entity moves.
// Grow panics if n is negative, or if n more entities would exceed the limit of the world or of the type.
func (s *Store[T]) Grow(n int) { s.w.Reserve("store.Grow", s.t, n) }
