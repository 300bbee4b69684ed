package core

import (
	"reflect"

	"github.com/entities/entities/internal/column"
	"github.com/entities/entities/internal/mem"
)

// Reach is how far a loop that may be interrupted looks ahead for holes.
const Reach = 512

// A Walk hands out the live rows of one column in runs. Whoever consumes a run
// stops early if the world's Epoch moves, and adds the rows it used to Row.
type Walk struct {
	Row  int      // the first row of the run
	Len  int      // of the run
	Addr mem.Addr // of Row

	world   *World
	column  *column.Column
	typ     reflect.Type
	limit   int
	flushes uint64
}

// Walk begins a walk over the rows that c, a column of typ, has now.
func (w *World) Walk(c *column.Column, typ reflect.Type) Walk {
	return Walk{world: w, column: c, typ: typ, limit: len(c.Owners), flushes: w.Flushes}
}

// Limit ends the walk before the given row.
func (k *Walk) Limit(row int) { k.limit = row }

// Next finds the next run of at most about reach rows, and reports whether there is one.
func (k *Walk) Next(reach int) bool {
	if k.world.Flushes != k.flushes {
		RefuseFlushed(k.typ.String())
	}
	if k.Row >= k.limit {
		return false
	}
	start, end := k.column.Run(k.Row, k.limit, reach)
	if start == end {
		return false
	}
	k.Row, k.Len, k.Addr = start, end-start, k.column.At(start)
	return true
}

// RefuseFlushed panics for a loop that went on after a Flush.
func RefuseFlushed(over string) {
	Panicf("loop over %s: its body went on after a Flush (or Load, Restore or Apply), which moves rows; "+
		"Flush between loops, or break right after it", over)
}

// WalkTable is Walk for a table. It remembers the dead rows at its start, so that
// taking the first entity again and again is not quadratic.
func (w *World) WalkTable(t *Table) Walk {
	walk := w.Walk(&t.Column, t.Type)
	if t.Holes > 0 {
		known := t.deadBefore.Load()
		if walk.Row, _ = t.Run(int(known), walk.limit, 0); int32(walk.Row) != known {
			t.deadBefore.Store(int32(walk.Row))
		}
	}
	return walk
}
