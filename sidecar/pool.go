package sidecar

import (
	"iter"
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
	deep     bool         // an attach has more to copy than assignment does
	replaced mem.Shelf[F] // holds values that would otherwise move to the heap
}

// The compiler inlines an internal package's function into a user's generic code only if
// this package has inlined it somewhere. This is that place. TestLoopsInline holds it complete.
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

// Len returns the number of attached values, those of entities that are off included.
func (p *Pool[F]) Len() int { return p.pool.Rows().Live() }

// Grow makes space for n more values. Nothing moves. It panics if n is negative or passes the limit.
func (p *Pool[F]) Grow(n int) { p.w.GrowPool(p.pool, n) }

// All yields the value of every enabled entity, with its ID, in the pool's order. The body may
// do anything but Flush; it never sees a value attached since the loop began.
func (p *Pool[F]) All() iter.Seq2[store.ID, *F] {
	return func(yield func(store.ID, *F) bool) {
		w := p.w
		for walk := w.WalkOf(rows.OnlyOn, p.pool.Rows()); walk.Next(world.Reach); {
			owners, epoch := walk.Owners(), w.Epoch()
			values := mem.Slice[F](walk.Addr, len(owners))
			i := 0
			for ; i < len(owners) && w.Epoch() == epoch; i++ {
				if !yield(store.ID(owners[i]), &values[i]) {
					return
				}
			}
			walk.Row += i
		}
	}
}

// Chunks yields what All does as slices, each with its owners: one pair right after
// a Flush, and more once there are holes or overflow. Each is a run of values that
// are attached when it is yielded, with no spare capacity. The IDs are read-only.
func (p *Pool[F]) Chunks() iter.Seq2[[]store.ID, []F] {
	return func(yield func([]store.ID, []F) bool) {
		for walk := p.w.WalkOf(rows.OnlyOn, p.pool.Rows()); walk.Next(rows.Max); walk.Row += walk.Len {
			if !yield(mem.Cast[store.ID](walk.Owners()), mem.Slice[F](walk.Addr, walk.Len)) {
				return
			}
		}
	}
}

// Attach is [Attach] for a pool in hand.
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

// attachWithHooks completes the change before any hook runs, so that whatever
// they do, each value is removed exactly once.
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

// Detach is [Detach] for a pool in hand.
func (p *Pool[F]) Detach(id store.ID) bool { return p.w.Detach(p.pool, ids.ID(id)) }

// AttachAll attaches a deep copy of v, as Clone makes one, to each entity in turn, and skips dead IDs.
// Without hooks it is several times faster than a loop of [Pool.Attach]. It panics, before it has attached
// any, if a live entity's type has no *F field tagged sidecar, or if a slice or map in v contains itself.
func (p *Pool[F]) AttachAll(list []store.ID, v F) {
	owners, s := mem.Cast[ids.ID](list), p.pool.Rows().Plan()
	if s.Deep(plan.Whole) {
		v = deepCopy(s, v) // which also keeps hooks from changing it
	}
	allAlive := p.w.ReadyToAttach(p.pool, owners)
	oneByOne := s.Deep(plan.Whole) || p.w.Hooked(p.pool)
	if oneByOne || !allAlive { // a list of our own, which no hook can write to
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
	template := p.replaced.Take() // or v would move to the heap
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

// Clear detaches every value. Hooks run as for [Pool.Detach] on each in the pool's order, and what they newly attach
// stays.
func (p *Pool[F]) Clear() { p.w.DetachAll(p.pool) }

// Group calls [store.World.Flush], and then moves entities and values so that a query over F goes straight through
// memory, as it would over a column. In each entity type's slice those that have an F come first, and both parts keep
// their order. The pool then has its values in the order in which a query without clauses visits their owners.
// Entities that are off stay behind the others.
//
// Later attaches, detaches and despawns wear that order down, and nothing restores it until Group is called again. It
// takes time in proportion to the entities that can have an F.
//
// Group counts as a Flush in every rule: it ends all pointers into the world, and panics where Flush does. It is no
// change to a watcher, a group, a spatial index or a peer.
func (p *Pool[F]) Group() { p.w.Group(p.pool) }
