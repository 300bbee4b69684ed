package sidecar

import (
	"iter"
	"math/bits"
	"reflect"
	"slices"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/rows"
	"github.com/entities/entities/internal/world"
	"github.com/entities/entities/store"
)

// A Pool is a world's sidecars of type F: one contiguous slice after each Flush.
// It stays valid for as long as its world, so a hot path can keep it.
type Pool[F any] struct {
	w        *world.World
	pool     *world.Pool
	deep     bool         // F holds data, such as slices or maps, that Attach must copy deeply
	replaced mem.Shelf[F] // reusable temporaries, for values that would otherwise escape to the heap
}

// The compiler inlines an internal package's function into a user's generic code only if this package has itself
// inlined that function somewhere. This unused function exists to make those calls. TestLoopsInline fails if a call is
// missing.
var _ = func(w *world.World, p *world.Pool, id ids.ID) {
	walk := w.WalkOf(rows.OnlyOn, p.Rows())
	_, _, _, _ = walk.Owners(), w.Epoch(), p.Rows().Find(id), p.Rows().Live()
}

// Of returns the pool of F. It panics if F is a pointer or an interface.
func Of[F any](w *store.World) *Pool[F] { return poolOf[F]("sidecar.Of", w) }

func poolOf[F any](op string, w *store.World) *Pool[F] {
	c := (*world.World)(w)
	return world.Cached(c, func() *Pool[F] {
		typ := reflect.TypeFor[F]()
		switch typ.Kind() {
		case reflect.Pointer:
			world.Panicf("%s[%v]: a sidecar is a value, not a pointer; use %v, without & or *", op, typ, typ.Elem())
		case reflect.Interface:
			world.Panicf("%s[%v]: a sidecar cannot be an interface; wrap it in a struct", op, typ)
		}
		return &Pool[F]{w: c, pool: c.Pool(typ), deep: plan.Of(typ).Deep(plan.Spawned)}
	})
}

// Get returns the sidecar of id, or nil if it has none or is dead. The pointer is
// good until the next Flush. Get takes constant time and does not allocate.
func (p *Pool[F]) Get(id store.ID) *F { return (*F)(p.pool.Rows().Find(ids.ID(id))) }

// Len returns the number of attached values, including the values of entities that are off (see [store.World.Disable]).
func (p *Pool[F]) Len() int { return p.pool.Rows().Live() }

// Grow makes space for n more values. No existing value moves. Grow panics if n is negative, or if n more values would
// exceed the limit of a pool.
func (p *Pool[F]) Grow(n int) { p.w.GrowPool(p.pool, n) }

// All yields the ID and the F sidecar of every enabled entity that has one, in the pool's order. The loop's body may do
// anything but Flush. The loop never visits a value that was added to the pool after the loop began.
func (p *Pool[F]) All() iter.Seq2[store.ID, *F] {
	return func(yield func(store.ID, *F) bool) {
		w := p.w
		for walk := w.WalkOf(rows.OnlyOn, p.pool.Rows()); walk.Next(world.Reach); {
			// This steps over holes as Store.All does.
			i, last, later := 0, walk.Len-1, walk.Later()
			owners := p.pool.Rows().Owners()[walk.Row:][:walk.Len+bits.Len64(later)]
			values, epoch := mem.Slice[F](walk.Addr, len(owners)), w.Epoch()
		turn:
			if !yield(store.ID(owners[i]), &values[i]) {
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

// Chunks yields the same entities as [Pool.All], as pairs of parallel slices: the owners' IDs and their values. Right
// after a Flush there is a single pair. There are more once detaches have left holes or attaches have overflowed. Each
// pair is a run of adjacent values that are attached when the pair is yielded. The slices have no spare capacity, and
// the IDs are read-only.
func (p *Pool[F]) Chunks() iter.Seq2[[]store.ID, []F] {
	return func(yield func([]store.ID, []F) bool) {
		for walk := p.w.WalkOf(rows.OnlyOn, p.pool.Rows()); walk.Next(rows.Max); walk.Row += walk.Len {
			if !yield(mem.Cast[store.ID](walk.Owners()), mem.Slice[F](walk.Addr, walk.Len)) {
				return
			}
		}
	}
}

// Attach is like the function [Attach], but saves looking up the pool.
func (p *Pool[F]) Attach(id store.ID, v F) *F {
	if p.deep {
		v = p.adopted(id, v)
	}
	value, had, hooksDue := p.w.Attach(p.pool, ids.ID(id))
	if hooksDue {
		return p.attachWithHooks(id, (*F)(value), v, had)
	}
	if value != nil {
		*(*F)(value) = v
	}
	return (*F)(value)
}

// adopted returns a deep copy of v.
func (p *Pool[F]) adopted(id store.ID, v F) F {
	spare := p.replaced.Take()
	*spare = v
	if err := p.pool.Rows().Plan().At(mem.Of(spare)).Adopt(); err != nil {
		world.Panicf("sidecar.Attach[%v](%v): %w", p.pool.Type(), id, err)
	}
	v = *spare
	*spare = *new(F)
	p.replaced.Put(spare)
	return v
}

// attachWithHooks stores v in value, and then runs the hooks. Had says whether v replaces an earlier value. The change
// is complete before any hook runs, so that each value is removed exactly once, whatever the hooks do.
func (p *Pool[F]) attachWithHooks(id store.ID, value *F, v F, had bool) *F {
	var old *F
	if had {
		old = p.replaced.Take()
		defer func() {
			*old = *new(F)
			p.replaced.Put(old)
		}()
		*old = *value
	}
	*value = v
	p.w.RunAttached(ids.ID(id), p.pool, mem.Of(old))
	return p.Get(id)
}

// Detach is like the function [Detach], but saves looking up the pool.
func (p *Pool[F]) Detach(id store.ID) bool { return p.w.Detach(p.pool, ids.ID(id)) }

// AttachAll attaches a separate copy of v to each entity in the list, in order, and skips dead IDs. The copies are as
// deep as those of [store.World.Clone]. Without hooks, AttachAll is several times faster than a loop of [Pool.Attach].
//
// It panics, before it has attached anything, if a live entity's type has no *F field tagged sidecar, or if a slice or
// map in v contains itself.
func (p *Pool[F]) AttachAll(list []store.ID, v F) {
	owners, s := mem.Cast[ids.ID](list), p.pool.Rows().Plan()
	if s.Deep(plan.Whole) {
		v = deepCopy(s, v) // a private copy, which hooks cannot change
	}
	allAlive := p.w.ReadyToAttach(p.pool, owners)
	oneByOne := s.Deep(plan.Whole) || p.w.Hooked(p.pool)
	if oneByOne || !allAlive { // use a private list of the live IDs, which hooks cannot change
		alive := p.w.Lists().Take()
		defer p.w.Lists().Put(alive)
		alive.IDs = slices.DeleteFunc(append(alive.IDs[:0], owners...), func(id ids.ID) bool { return !p.w.Alive(id) })
		owners = alive.IDs
	}
	if oneByOne {
		for _, id := range owners {
			p.Attach(store.ID(id), deepCopy(s, v))
		}
		return
	}
	template := p.replaced.Take() // taking the address of v would make v escape to the heap
	*template = v
	added := p.w.AttachAll(p.pool, owners, mem.Of(template))
	*template = *new(F)
	p.replaced.Put(template)
	for ; added.Next(rows.Max); added.Row += added.Len {
		values := mem.Slice[F](added.Addr, added.Len)
		for i := range values {
			values[i] = v
		}
	}
}

func deepCopy[F any](s *plan.Type, v F) F {
	if !s.Deep(plan.Whole) {
		return v
	}
	copied := new(v)
	if err := s.At(mem.Of(copied)).Unshare(plan.Whole); err != nil {
		world.Panicf("sidecar.AttachAll[%v]: %w", s.Go, err)
	}
	return *copied
}

// Clear detaches every value. Hooks run as if [Pool.Detach] were called for each value, in the pool's order. Values
// that the hooks add to the pool during the call stay attached.
func (p *Pool[F]) Clear() { p.w.DetachAll(p.pool) }

// Group calls [store.World.Flush], and then reorders entities and values so that a query over F reads memory
// sequentially, as it would over a column. In each entity type's slice, the entities that have an F move ahead of the
// entities that have none; both sets keep their relative order. The pool's values are put in the order in which a query
// without clauses visits their owners. Entities that are off (see [store.World.Disable]) stay after all the enabled
// entities.
//
// The order is not maintained: later attaches, detaches and despawns gradually disturb it, until Group is called again.
// Group takes time in proportion to the number of entities that can have an F.
//
// Group counts as a Flush in every rule: it invalidates all pointers into the world, and panics wherever Flush would.
// Watchers, reflectq.Groups, spatial indexes and network peers do not see the reordering as a change.
func (p *Pool[F]) Group() { p.w.Group(p.pool) }
