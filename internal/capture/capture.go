// Package capture keeps a deep copy of a world in memory, for rollback. It raises a fault for what cannot be copied.
package capture

import (
	"slices"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/world"
)

// A Capture is a deep copy of a world. Each Take reuses the memory of the previous copy. The zero Capture is a copy of
// an empty world.
type Capture struct {
	copied shallowCopy // its slices and maps lie in arena, so it may be read only through Open and Read
	arena  plan.Arena
	shared bool           // some slices, maps or owning pointers in the copy share memory
	view   world.Contents // working memory
}

// Take makes c a copy of w, or raises a fault and leaves c as it was.
func (c *Capture) Take(w *world.World) {
	w.View(&c.view)
	defer c.view.Drop()
	for _, t := range c.view.Tables {
		if t.Plan().In(plan.Saved) {
			fault.Check(t.Plan().CheckEntity(plan.Saved))
		}
	}
	if !slices.ContainsFunc(c.view.Tables, isDeep) {
		c.copied.copyFrom(&c.view)
		c.arena = plan.Arena{}
		return
	}
	u := newUnsharer(&c.view)
	defer u.release()
	shared := u.survey()
	arena := &c.arena
	if u.copier.MayFail { // use a new arena, as the old copy must survive a failure
		arena = new(plan.Arena)
	}
	arena.Reset()
	u.copier.Into = arena
	u.unshare()
	arena.Trim()
	c.copied.copyFrom(&u.result)
	c.arena = *arena
	c.shared = shared
}

// Open calls use with contents that share no slice or map with c, or raises a fault. It only reads c.
func (c *Capture) Open(use func(*world.Contents)) {
	if !slices.ContainsFunc(c.copied.Tables, isDeep) {
		use(&c.copied.Contents)
		return
	}
	u := newUnsharer(&c.copied.Contents)
	defer u.release()
	u.copier.FromArena = true
	if c.shared {
		u.survey()
	}
	u.unshare()
	use(&u.result)
}

// Read is like Open, but use must not change or keep the contents. That saves making a copy, unless the capture has
// maps, which the arena stores in a form that only a plan.Copier can read.
func (c *Capture) Read(use func(*world.Contents)) {
	if c.arena.HasMaps() {
		c.Open(use)
	} else {
		use(&c.copied.Contents)
	}
}
