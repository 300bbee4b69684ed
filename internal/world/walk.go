package world

import (
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/rows"
)

// Reach is how many rows ahead a loop looks for holes, if the loop may be interrupted. It bounds the work that an
// interruption wastes.
const Reach = 512

// A Walk hands out the live rows of a table or pool in runs of adjacent rows. The caller must stop using a run as soon
// as the world's Epoch changes. Before it calls Next again, it must add the number of rows that it has used to Row.
type Walk struct {
	Row   int      // the first row of the run
	Len   int      // of the run
	Addr  mem.Addr // of Row
	Limit int      // the row before which the walk ends

	world   *World
	rows    *rows.View
	which   rows.Which
	flushes uint64
}

// Walk begins a walk over the live rows that v has now.
func (w *World) Walk(v *rows.View) Walk { return w.WalkOf(rows.AllLive, v) }

// WalkOf is Walk for the rows that which selects.
func (w *World) WalkOf(which rows.Which, v *rows.View) Walk {
	return Walk{world: w, rows: v, which: which, Limit: v.Len(), flushes: w.flushes}
}

// Next finds the next run, and reports whether there is one. It looks at most reach rows ahead for a row that is dead
// or off. Where there can be no such row, the run may be longer than reach.
func (k *Walk) Next(reach int) bool {
	if k.world.flushes != k.flushes {
		RefuseFlushed(k.rows.Plan().Go.String())
	}
	if k.Row >= k.Limit {
		return false
	}
	start, end := k.rows.RunOf(k.which, k.Row, k.Limit, reach)
	if start == end {
		return false
	}
	k.Row, k.Len, k.Addr = start, end-start, k.rows.At(start)
	return true
}

// Later returns which of the next rows after the run belong to the walk too, as a set of bits: the lowest bit stands for
// the first row after the run. These rows lie in the same block as the run.
func (k *Walk) Later() uint64 {
	if end := k.Row + k.Len; end < k.Limit {
		return k.rows.Wanted(k.which, end, min(k.Limit, k.rows.BlockEnd(k.Row)))
	}
	return 0
}

// Owners returns the owners of the run, to be read only.
func (k *Walk) Owners() []ids.ID { return k.rows.Owners()[k.Row:][:k.Len] }

// RefuseFlushed panics for a loop that went on after a Flush.
func RefuseFlushed(over string) {
	Panicf("loop over %s: its body went on after a Flush (or Load, Restore or Apply), which moves rows; "+
		"Flush between loops, or break right after it", over)
}

// A List is the working memory of a loop that collects its entities first.
type List struct {
	IDs, Spare []ids.ID
	Keyed      []Keyed
	Positions  ids.Positions
	Slots      ids.SlotSet
	Marks      []bool
	order      []uint32
}

// Lists returns the world's spare lists.
func (w *World) Lists() *mem.Shelf[List] { return &w.lists }
