package image

import (
	"slices"

	"github.com/entities/entities/internal/save/schema"
	"github.com/entities/entities/internal/shape"
	"github.com/entities/entities/internal/world"
)

// A Capture is a deep copy of a world, in memory that the next one uses again. The zero Capture is of an empty world.
type Capture struct {
	img    Image // its slices and maps lie in the arena, so it is read only through Open
	arena  shape.Arena
	view   world.Contents
	shared bool // some of its slices or maps are the same
}

// Take makes c a copy of w, or raises a fault and leaves c as it was.
func (c *Capture) Take(w *world.World) {
	w.View(&c.view)
	defer c.view.Drop()
	for _, t := range c.view.Tables {
		schema.Of(t.Shape(), schema.Save)
	}
	if !slices.ContainsFunc(c.view.Tables, isDeep) {
		c.img.CopyFrom(&c.view)
		c.arena = shape.Arena{}
		return
	}
	u := newUnsharer(&c.view)
	defer u.release()
	shared := u.survey()
	if u.copier.Into = &c.arena; u.copier.MayFail {
		u.copier.Into = new(shape.Arena) // the old copy has to outlast a failure
	}
	u.copier.Into.Reset()
	u.unshare()
	u.copier.Into.Trim()
	c.img.CopyFrom(&u.own)
	c.arena, c.shared = *u.copier.Into, shared
}

// Open calls use with contents that share no slice or map with c, or raises a fault. It only reads c.
func (c *Capture) Open(use func(*world.Contents)) {
	if !slices.ContainsFunc(c.img.Tables, isDeep) {
		use(&c.img.Contents)
		return
	}
	u := newUnsharer(&c.img.Contents)
	defer u.release()
	u.copier.FromArena = true
	if c.shared {
		u.survey()
	}
	u.unshare()
	use(&u.own)
}

// Read is Open for a use that only reads, which spares the copy unless there are maps.
func (c *Capture) Read(use func(*world.Contents)) {
	if c.arena.HasMaps() {
		c.Open(use)
	} else {
		use(&c.img.Contents)
	}
}
