package store

import (
	"reflect"
	"slices"

	"github.com/entities/entities/internal/column"
	"github.com/entities/entities/internal/core"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
)

// Flush packs the world: afterwards each entity type and each sidecar type is
// one slice without holes, and vacated memory is zeroed. It may reorder rows, and
// it ends every pointer into the world. Call it once a frame, outside any loop.
//
// Its amortised cost follows what changed, not the size of the world. A world
// that is never flushed is correct, but keeps growing.
//
// Flush panics inside a hook, SpawnN or Parallel, and a loop that goes on after it panics.
func (w *World) Flush() {
	c := &w.core
	c.MustBeIdle("store.Flush")
	var mode column.Mode
	if c.Strict || w.shrinkAtFlush {
		mode = w.prepareFullFlush()
	}
	c.EndLoops()
	for _, t := range c.DirtyTables {
		overflow := t.Head.Cap
		t.Pack(mode, func(owner ids.ID, row int) { c.Record(t, owner, row) })
		c.NoteHead(t)
		for row := overflow; row < len(t.Owners); row++ {
			c.Record(t, t.Owners[row], row)
		}
	}
	for _, p := range c.DirtyPools {
		p.Pack(mode, func(owner ids.ID, value mem.Addr) { *c.Field(p, &c.Slots.All[owner.Index()]) = value })
	}
	c.Settle()
}

// Shrink makes the next Flush give spare memory back. What stays is 24 bytes for
// each slot ever used, which keep dead IDs dead.
func (w *World) Shrink() {
	if w.core.Frozen() {
		core.RefuseFrozen("store.Shrink")
	}
	w.shrinkAtFlush = true
}

// prepareFullFlush does what a Strict or shrinking Flush adds to a plain one.
func (w *World) prepareFullFlush() (mode column.Mode) {
	c := &w.core
	if c.Strict {
		if err := w.Check(); err != nil {
			core.Panicf("store.Flush in a Strict world: %w", err)
		}
		mode |= column.Move
	}
	for _, t := range c.Known() {
		refuseStaleWrite(&t.Column, t.Type)
		c.Touch(t)
	}
	for _, p := range c.Pools() {
		refuseStaleWrite(&p.Column, p.Type)
		c.TouchPool(p)
	}
	if w.shrinkAtFlush {
		mode |= column.Shrink
		w.shrinkAtFlush = false
		c.Slots.All, c.Slots.Free = slices.Clone(c.Slots.All), slices.Clone(c.Slots.Free)
		w.subtree = nil
		c.Tree.Shrink()
		c.DropScratch()
	}
	return mode
}

func refuseStaleWrite(c *column.Column, typ reflect.Type) {
	if owner, found := c.StaleWrite(); found {
		core.Panicf("store.Flush in a Strict world: the %v of %v was written through a pointer from before the last Flush, "+
			"and the write is lost; keep a Ref or an ID, and get the pointer again after each Flush", typ, owner)
	}
}
