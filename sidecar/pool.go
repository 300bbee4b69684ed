package sidecar

import (
	"iter"
	"reflect"

	"github.com/entities/entities/internal/bridge"
	"github.com/entities/entities/internal/column"
	"github.com/entities/entities/internal/core"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/scratch"
	"github.com/entities/entities/store"
)

// A Pool is a world's sidecars of type F: one contiguous slice after each Flush.
// It stays valid for as long as its world, so a hot path can keep it.
type Pool[F any] struct {
	handle
	replaced scratch.Shelf[F] // holds overwritten values for their hooks
}

// handle is the part of a Pool that does not depend on F.
type handle struct {
	w    *core.World
	pool *core.Pool
}

// Of returns the pool of F. It panics if F is a pointer or an interface.
func Of[F any](w *store.World) *Pool[F] { return poolOf[F]("sidecar.Of", w) }

func poolOf[F any](op string, w *store.World) *Pool[F] {
	c := inside(w)
	return core.Cached(c, func() *Pool[F] { return &Pool[F]{handle: newHandle(op, c, reflect.TypeFor[F]())} })
}

// inside is a plain function, through which bridge.Core is inlined into generic code.
func inside(w *store.World) *core.World { return bridge.Core(w) }

func newHandle(op string, w *core.World, typ reflect.Type) handle {
	switch typ.Kind() {
	case reflect.Pointer:
		core.Panicf("%s[%v]: a sidecar is a value, not a pointer; use %v, without & or *", op, typ, typ.Elem())
	case reflect.Interface:
		core.Panicf("%s[%v]: a sidecar cannot be an interface; wrap it in a struct", op, typ)
	}
	return handle{w, w.Pool(typ)}
}

// Get returns the sidecar of id, or nil if it has none or is dead. The pointer is
// good until the next Flush. Get takes constant time and does not allocate.
func (p *Pool[F]) Get(id store.ID) *F { return (*F)(p.pool.Find(ids.ID(id))) }

// Len returns the number of attached values.
func (p *Pool[F]) Len() int { return p.pool.Live() }

// Grow makes space for n more values. Nothing moves. It panics if n is negative or passes the limit.
func (p *Pool[F]) Grow(n int) {
	if p.w.Frozen() {
		core.RefuseFrozen("sidecar.Grow[%v]", p.pool.Type)
	}
	if n < 0 {
		core.Panicf("sidecar.Grow[%v](%d): the count is negative; pass zero or more", p.pool.Type, n)
	}
	p.w.GrowPool(p.pool, n)
}

// All yields every value with its owner's ID, in the pool's order. The body may
// do anything but Flush; it never sees a value attached since the loop began.
func (p *Pool[F]) All() iter.Seq2[store.ID, *F] {
	return func(yield func(store.ID, *F) bool) {
		world := p.w
		for walk := p.walk(); walk.Next(core.Reach); {
			owners, epoch := p.owners(&walk), world.Epoch
			values := mem.Slice[F](walk.Addr, len(owners))
			i := 0
			for ; i < len(owners) && world.Epoch == epoch; i++ {
				if !yield(owners[i], &values[i]) {
					return
				}
			}
			walk.Row += i
		}
	}
}

// Chunks yields the values as slices, each with its owners: one pair right after
// a Flush, and more once there are holes or overflow. Each is a run of values that
// are attached when it is yielded, with no spare capacity. The IDs are read-only.
func (p *Pool[F]) Chunks() iter.Seq2[[]store.ID, []F] {
	return func(yield func([]store.ID, []F) bool) {
		for walk := p.walk(); walk.Next(column.MaxRows); walk.Row += walk.Len {
			if !yield(p.owners(&walk), mem.Slice[F](walk.Addr, walk.Len)) {
				return
			}
		}
	}
}

func (h *handle) walk() core.Walk { return h.w.Walk(&h.pool.Column, h.pool.Type) }

func (h *handle) owners(walk *core.Walk) []store.ID {
	return bridge.IDs(h.pool.Owners[walk.Row : walk.Row+walk.Len])
}
