package sidecar

import (
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/store"
)

// Attach is [Attach] for a pool in hand.
func (p *Pool[F]) Attach(id store.ID, v F) *F {
	value, had, hooksDue := p.w.Attach(p.pool, ids.ID(id))
	if hooksDue {
		return p.attachWithHooks(id, (*F)(value), v, had)
	}
	if value != nil {
		*(*F)(value) = v
	}
	return (*F)(value)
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
