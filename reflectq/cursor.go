package reflectq

import (
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/rows"
	"github.com/entities/entities/internal/world"
	"github.com/entities/entities/store"
)

// A cursor is the state of one loop. It lives on the caller's stack, and the
// world does not know of it, so a loop that is abandoned needs no clean-up.
//
// It hands out runs: adjacent live rows of one type, of which the first matches.
// The loop goes through a run for as long as the world's Epoch stands still, and
// leaves the number of rows it has dealt with in used.
type cursor struct {
	w       *world.World
	plan    *queryPlan
	flushes uint64 // the world's count when the loop began
	began   uint64 // the world's clock

	which      rows.Which
	flagged    bool // an entity matches if its Flags&mask == want
	mask, want store.Flags

	// The loop goes through the rows of tables, or those of pool, or a list.
	tables     []*match
	begun      int       // how many of them
	division   *division // if the loop has only a share of their rows
	share      share
	pool       *rows.View
	list       *world.List
	row, limit int // what is left of the current table, the pool or the list

	run
	scatter
}

type run struct {
	match       *match
	first       int      // its row in the table
	entity      mem.Addr // the first
	owner       mem.Addr // its ID, in the table's Owners
	stride      uintptr
	flags       mem.Addr // its Flags, and how far it is to the next; 0 if they need no reading
	flagsStride uintptr
	len         int
	sure        int     // how many rows at the start are known to match; the rest need admits
	descriptor  uintptr // of a pointer to the entity type
	picky       bool    // some rows may not match
	used        int
}

const idSize = 8

// noFlags stands in for the flags of entities in a loop that does not ask about them. It is never written.
var noFlags store.Flags

// next finds the next run, and reports whether there is one.
func (c *cursor) next() bool {
	c.mustNotBeFlushed()
	c.row += c.used
	if c.pool != nil {
		return c.nextInPool()
	}
	if c.list != nil {
		return c.nextInList()
	}
	for c.row < c.limit || c.begun < len(c.tables) && c.nextTable() {
		start, end := c.match.rows.RunOf(c.which, c.row, c.limit, world.Reach)
		if c.row = start; start == end {
			continue
		}
		if c.begin(c.match, start, end-start) {
			return true
		}
		skipped := 1
		for skipped < c.len && !c.admits(skipped) {
			skipped++
		}
		c.row += skipped
	}
	return false
}

func (c *cursor) nextTable() bool {
	for c.begun < len(c.tables) {
		c.match = c.tables[c.begun]
		c.begun++
		c.row, c.limit = 0, c.match.table.RowsAt(c.began)
		if c.division != nil {
			c.row, c.limit = c.division.cuts[c.match.table.Number()].rows(c.share, c.limit)
		}
		if c.row < c.limit {
			return true
		}
	}
	return false
}

func (c *cursor) nextInPool() bool {
	for ; c.row < c.limit; c.row++ {
		if c.pool.IsDead(c.row) {
			c.row = c.pool.NextOf(c.which, c.row, c.limit) - 1
		} else if c.beginAt(c.pool.Owners()[c.row]) {
			return true
		}
	}
	c.close()
	return false
}

// beginAt makes one entity the run, and reports whether it is alive and matches. A row newer than the loop is from
// Become.
func (c *cursor) beginAt(id ids.ID) bool {
	m, row := c.locate(id)
	return m != nil && row < m.table.RowsAt(c.began) && c.begin(m, row, 1)
}

// locate is find, but returns nil too for an entity that the loop leaves out for being off.
func (c *cursor) locate(id ids.ID) (*match, int) {
	m, row := c.find(id)
	if m == nil || c.isLeftOut(m, row) {
		return nil, 0
	}
	return m, row
}

func (c *cursor) isLeftOut(m *match, row int) bool {
	return m.rows.IsOff(row) && c.which == rows.OnlyOn
}

// find returns the match and the row of an entity, or nil if it is dead or its type does not match.
func (c *cursor) find(id ids.ID) (*match, int) {
	if t, row := c.w.Find(id); t != nil && t.Number() < len(c.plan.byTable) {
		return c.plan.byTable[t.Number()], row
	}
	return nil, 0
}

// begin makes n rows the run, and reports whether the first matches.
func (c *cursor) begin(m *match, row, n int) bool {
	c.setRun(m, row, n)
	if c.picky = c.flagged || len(m.gates) > 0; c.picky {
		c.sure, c.flags = 1, mem.Of(&noFlags)
		if c.flagged {
			c.flags, c.flagsStride = mem.Of(&m.table.Header(c.entity).Flags), c.stride
		}
		return c.admits(0)
	}
	return true
}

func (c *cursor) setRun(m *match, row, n int) {
	c.match, c.entity, c.owner, c.stride = m, m.rows.At(row), mem.Of(&m.rows.Owners()[row]), m.rows.Size()
	c.descriptor, c.first, c.len, c.sure = m.descriptor, row, n, n
}

// admits reports whether the run's i'th entity has the right flags and sidecars now.
func (c *cursor) admits(i int) bool { return c.flagsFit(i) && c.match.admits(c.id(i)) }

func (c *cursor) flagsFit(i int) bool {
	return *mem.Field[store.Flags](c.flags, uintptr(i)*c.flagsStride)&c.mask == c.want
}

func (c *cursor) id(i int) ids.ID { return *mem.Field[ids.ID](c.owner, uintptr(i)*idSize) }

// address returns where the run's i'th entity has a term, or nil. Unless that is in a pool, the next entity has it a
// Stride further on.
func (c *cursor) address(p *world.Place, i int) mem.Addr {
	switch {
	case p.Origin == world.InOwners:
		return mem.Add(c.owner, uintptr(i)*idSize)
	case p.Origin == world.InRow && p.Lane == 0:
		return mem.Add(c.entity, uintptr(i)*c.stride+p.Offset)
	}
	return c.match.table.At(p, c.first+i)
}

// matching returns how many rows at the start of the run match, for callers that
// run none of the user's code in between.
func (c *cursor) matching() int {
	n := c.sure
	for n < c.len && c.admits(n) {
		n++
	}
	return n
}

func (c *cursor) mustNotBeFlushed() {
	if c.w.Flushes() != c.flushes {
		world.RefuseFlushed(c.plan.name)
	}
}
