package world

import (
	"cmp"
	"slices"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/rows"
)

// Contents is the whole state of a world: every live entity, and all else that decides what happens next, such as the
// order of the free slots.
//
// Each slot below Slots is in exactly one place: a live row of one of the tables, Free, or Retired. Only the pools say
// which sidecars exist. The sidecar fields in the rows of the tables mean nothing.
type Contents struct {
	Slots int
	ids.Unused
	Tables, Pools []*rows.View // none is empty, but they may have holes
	Families      []ids.Family // in the order of the parents' slots
	Children      []ids.ID     // the children of each family in turn
	Disabled      []ids.ID     // in slot order
	Lineage       Lineage
}

// Drop forgets the tables and pools, so that c keeps no world alive.
func (c *Contents) Drop() {
	clear(c.Tables)
	clear(c.Pools)
	c.Lineage = Lineage{}
	c.Tables, c.Pools = c.Tables[:0], c.Pools[:0]
}

// View fills c with the current state of w. Rows are not copied, so c is valid only until w changes.
func (w *World) View(c *Contents) {
	c.Slots = len(w.slots.All)
	c.CopyFrom(&w.slots.Unused)
	for _, d := range w.dying {
		c.Release(d.id)
	}
	c.Drop()
	c.Lineage = w.lineage.view()
	for _, t := range w.sorted {
		if t.list.Live() > 0 {
			c.Tables = append(c.Tables, t.Rows())
		}
	}
	for _, p := range w.activePools {
		if p.set.Live() > 0 {
			c.Pools = append(c.Pools, p.Rows())
		}
	}
	c.Families, c.Children = w.AppendFamilies(c.Families[:0], c.Children[:0])
	c.Disabled = w.appendDisabled(c.Disabled[:0])
}

// Replace replaces the contents of w with a shallow copy of c, and begins a new Era. It runs no hooks.
func (w *World) Replace(op string, c *Contents) {
	w.MustBeIdle(op)
	w.slots.All = slices.Grow(w.slots.All[:0], c.Slots)[:c.Slots]
	clear(w.slots.All)
	w.slots.CopyFrom(&c.Unused)

	for _, src := range c.Tables {
		t := w.Table(op, src.Plan().Go)
		w.activate(t)
		t.incoming = src
	}
	for _, src := range c.Pools {
		w.Pool(src.Plan().Go).incoming = src
	}
	for _, t := range w.sorted {
		t.list.CopyFrom(cmp.Or(t.incoming, rows.Empty))
		t.incoming = nil
		w.touch(t)
	}
	for _, p := range w.activePools {
		p.set.CopyFrom(cmp.Or(p.incoming, rows.Empty))
		p.fitOwnerPlaces()
		p.incoming = nil
		w.touchPool(p)
	}
	w.pack(0, true)
	w.lineage.beginEra(w.slots.All, &c.Lineage)

	w.tree.Clear()
	w.tree.LinkFamilies(c.Families, c.Children)
	w.replaceDisabled(c.Disabled)
	if len(w.dirtyTables) > 0 { // rows that came from a file have only now been switched off
		w.pack(0, false)
	}
}

// Usage returns how many slots there are, how many of them are retired, and the bytes that the slots and the tree hold.
func (w *World) Usage() (slots, retired, bytes int) {
	bytes = w.slots.Bytes() + w.tree.Bytes()
	bytes += 4 * cap(w.disabled)
	bytes += 8 * (cap(w.lineage.births) + cap(w.lineage.since))
	return len(w.slots.All), len(w.slots.Retired), bytes
}
