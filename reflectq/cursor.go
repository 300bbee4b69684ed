package reflectq

import (
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/rows"
	"github.com/entities/entities/internal/world"
	"github.com/entities/entities/store"
)

// A cursor is the state of one loop. It lives on the caller's stack, and the world does not know of it, so a loop that
// is abandoned needs no clean-up.
//
// Each call of next gives it a run whose first entity matches. The loop goes through as much of the run as it likes,
// but stops once *counter has moved. It leaves the number of entities that it has dealt with in used.
type cursor struct {
	w       *world.World
	plan    *queryPlan
	flushes uint64 // the world's count when the loop began
	began   uint64 // the world's clock
	counter *uint64
	seen    uint64 // the value of the counter for which the run is good

	which rows.Which
	flags flagFilter

	// The source of the loop is the rows of some tables, or those of a pool, or a list of IDs.
	tables    []*match
	begun     int       // how many of them
	division  *division // if the loop has only a share of the tables' rows
	share     share
	pool      *world.Pool
	list      *world.List
	limit     int  // the position at which the current table, the pool or the list ends
	wholeRuns bool // adjacent rows are wanted as such, however few they are

	run
	used int
	// reach is how many entities the loop looks ahead. A change to the world wastes that work, so reach shrinks while
	// the body makes changes, and grows again when it stops.
	reach  int
	memory *loopMemory // nil until it is needed

	// Only whole reads these, for debuggers.
	head  world.Head   // the entity in firstRow, unless the run is mixed
	heads []world.Head // the world's
}

// A flagFilter passes the entities whose Flags&mask == want.
type flagFilter struct {
	isSet      bool
	mask, want store.Flags
}

func (f *flagFilter) passes(flags mem.Addr) bool { return *mem.As[store.Flags](flags)&f.mask == f.want }

// next finds the next run, and reports whether there is one. If there is none, it closes the cursor.
func (c *cursor) next() bool {
	if *c.counter != c.seen {
		c.dropRun()
	} else {
		c.drop(c.used)
	}
	for {
		if c.flags.isSet {
			c.dropUnflagged()
		}
		if c.len > 0 {
			c.reach = min(2*c.reach, maxReach)
			c.noteHead()
			return true
		}
		if !c.read() {
			c.close()
			return false
		}
	}
}

// read makes the next run from the loop's source, and reports false at the end of that. The run may be empty.
func (c *cursor) read() bool {
	switch {
	case c.end >= c.limit && !c.nextTable():
		return false
	case c.list != nil:
		c.readList()
	case c.pool != nil:
		c.readPool()
	default:
		c.readTable()
	}
	if c.len == 0 {
		c.reach = min(2*c.reach, maxReach)
	}
	return true
}

func (c *cursor) noteHead() {
	if m := c.match; m != nil {
		c.head.Key, c.head.First, c.head.Size = m.key, m.rows.At(c.firstRow), m.rows.Size()
	}
}

// isOver reports whether next has nothing left to do, which spares a short loop that call.
func (c *cursor) isOver() bool {
	return c.begun == len(c.tables) && c.isBetweenTables() && c.list == nil && c.memory == nil
}

func (c *cursor) isBetweenTables() bool {
	return c.end == c.limit && c.used == c.len && *c.counter == c.seen
}

// dropRun follows a change to the world. The loop goes on from the entity after the last that it has dealt with.
func (c *cursor) dropRun() {
	c.mustNotBeFlushed()
	c.seen = *c.counter
	c.end = c.position(c.used-1) + 1
	c.len, c.reach = 0, c.used
	if c.memory != nil {
		c.memory.sure.forget()
	}
}

// dropUnflagged drops the entities at the start of the run that have the wrong flags.
func (c *cursor) dropUnflagged() {
	n := 0
	for n < c.len && !c.hasFlags(n) {
		n++
	}
	c.drop(n)
}

// hasFlags reports whether the run's i'th entity has the right flags now.
func (c *cursor) hasFlags(i int) bool { return !c.flags.isSet || c.rowHasFlags(c.matchAt(i), c.row(i)) }

func (c *cursor) rowHasFlags(m *match, row int) bool {
	return !c.flags.isSet || c.flags.passes(m.locators[flagsWord].address(m.rows, row))
}

// matchAt returns the type of the run's i'th entity.
func (c *cursor) matchAt(i int) *match {
	if c.match != nil {
		return c.match
	}
	return c.plan.byTable[c.tableOf[i]]
}

// leadingAdjacent returns how many entities at the start of the run match now, and are adjacent both in their table
// and in the loop's source. That is at least one.
func (c *cursor) leadingAdjacent() int {
	switch {
	case c.match == nil:
		return 1
	case c.isAdjacent() && !c.flags.isSet:
		return c.len
	}
	n, row, position := 1, c.row(0), c.position(0)
	for n < c.len && c.row(n) == row+n && c.position(n) == position+n && c.hasFlags(n) {
		n++
	}
	return n
}

func (c *cursor) nextTable() bool {
	for c.begun < len(c.tables) {
		m := c.tables[c.begun]
		c.begun++
		c.end, c.limit = m.rows.Start(), m.table.RowsAt(c.began)
		if c.division != nil {
			c.end, c.limit = c.division.cuts[m.table.Number()].rows(c.share, c.limit)
		}
		if c.end < c.limit {
			return true
		}
	}
	return false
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
	if t, row := c.w.Find(id); t != nil {
		return c.plan.matchOf(uint32(t.Number())), row
	}
	return nil, 0
}

func (c *cursor) mustNotBeFlushed() {
	if c.w.Flushes() != c.flushes {
		world.RefuseFlushed(c.plan.name)
	}
}
