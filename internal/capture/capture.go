// Package capture keeps a deep copy of a world in memory, for rollback. It raises a fault for what cannot be copied.
package capture

import (
	"slices"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/world"
)

// A Capture is a deep copy of a world, in memory that the next one uses again. The zero Capture is of an empty world.
type Capture struct {
	copied shallowCopy // its slices and maps lie in the arena, so it is read only through Open and Read
	arena  plan.Arena
	shared bool           // some of its slices or maps are the same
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
	if u.copier.MayFail { // the old copy has to outlast a failure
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

// Read is Open for a use that only reads, which spares the copy unless there are maps.
func (c *Capture) Read(use func(*world.Contents)) {
	if c.arena.HasMaps() {
		c.Open(use)
	} else {
		use(&c.copied.Contents)
	}
}
