package store

import (
	"iter"
	"reflect"

	"github.com/entities/entities/internal/column"
	"github.com/entities/entities/internal/core"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/typeid"
)

// A Store is a world's entities of exactly the type T. It stays valid for as
// long as its world, so a hot path can keep it.
type Store[T AnyEntity] struct {
	handle
	rows *[]T // for debuggers, which also learn the type from this field
}

// handle is the part of a Store that does not depend on T. The compiler inlines
// an internal package's code into a user's only through such plain methods.
type handle struct {
	w *World
	t *core.Table
}

// Of returns the store of T, and makes T known to the snapshot loaders. It
// panics if T cannot be an entity, with the field at fault and the remedy.
func Of[T AnyEntity](w *World) *Store[T] { return storeOf[T]("store.Of", w) }

func storeOf[T AnyEntity](op string, w *World) *Store[T] {
	if s, ok := w.cached(typeid.Of[Store[T]]()).(*Store[T]); ok {
		return s
	}
	return core.Cached(&w.core, func() *Store[T] {
		t := w.table(op, reflect.TypeFor[T]())
		s := &Store[T]{handle{w, t}, mem.As[[]T](mem.Of(&t.Head.Header))}
		w.showRows(t, s.rows)
		return s
	})
}

func (w *World) showRows(t *core.Table, rows any) {
	w.rowsMu.Lock()
	defer w.rowsMu.Unlock()
	if w.rows == nil {
		w.rows = map[string]any{}
	}
	w.rows[t.Type.String()] = rows
}

func (w *World) cached(key typeid.Key) any { return w.core.Cache.Get(key) }

func (w *World) table(op string, typ reflect.Type) *core.Table {
	t, err := w.core.Table(typ)
	if err != nil {
		core.Panicf("%s[%v]: %w", op, typ, err)
	}
	return t
}

// Get returns the T that id names, or nil if it is dead or not exactly a T. The
// pointer is good until the next Flush. Get takes constant time and does not allocate.
func (s *Store[T]) Get(id ID) *T { return (*T)(s.find(id)) }

func (h *handle) find(id ID) mem.Addr {
	return inline(func() mem.Addr {
		slots, i := h.w.core.Slots.All, uint(ids.ID(id).Index())
		if i < uint(len(slots)) {
			slot, key := &slots[i], uint64(ids.ID(id).Generation())|h.t.Key
			if slot.Key() == key {
				return mem.Add(h.t.Head.Addr, uintptr(slot.Offset))
			}
			if slot.Key() == key|ids.Far<<32 {
				return h.t.At(int(slot.Row))
			}
		}
		return nil
	})
}

// inline calls f. The compiler allows a closure that is called once ten times
// the size that it allows a function, so this gets a longer body inlined.
func inline(f func() mem.Addr) mem.Addr { return f() }

// First returns the first live T, or nil if there is none. It is the way to read a singleton.
func (s *Store[T]) First() *T {
	walk := s.walk()
	walk.Next(1)
	return (*T)(walk.Addr)
}

// Len returns the number of live entities in the store.
func (s *Store[T]) Len() int { return s.t.Live() }

// EachEntity yields every entity of exactly the type T, in slice order. The body
// may do anything but Flush; it never sees an entity spawned since the loop began.
func EachEntity[T AnyEntity](w *World) iter.Seq[*T] {
	return func(yield func(*T) bool) { storeOf[T]("store.EachEntity", w).All()(yield) }
}

// All is [EachEntity] for a store in hand.
func (s *Store[T]) All() iter.Seq[*T] {
	return func(yield func(*T) bool) {
		world := &s.w.core
		for walk := s.walk(); walk.Next(core.Reach); {
			rows, epoch := mem.Slice[T](walk.Addr, walk.Len), world.Epoch
			i := 0
			for ; i < len(rows) && world.Epoch == epoch; i++ {
				if !yield(&rows[i]) {
					return
				}
			}
			walk.Row += i
		}
	}
}

// Chunks yields the entities as slices: one right after a Flush, and more once
// there are holes or overflow. Each is a run of rows that are alive when it is
// yielded, with no spare capacity. The rows may be written but not reordered.
func (s *Store[T]) Chunks() iter.Seq[[]T] {
	return func(yield func([]T) bool) {
		for walk := s.walk(); walk.Next(column.MaxRows); walk.Row += walk.Len {
			if !yield(mem.Slice[T](walk.Addr, walk.Len)) {
				return
			}
		}
	}
}

func (h *handle) walk() core.Walk { return h.w.core.WalkTable(h.t) }

// Grow makes space for n more entities, so that spawning them does not grow the
// slice again. Nothing moves. It panics if n is negative or passes a limit.
func (s *Store[T]) Grow(n int) { s.w.reserve("store.Grow", s.t, n) }
