package reflectq

import (
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/rows"
	"github.com/entities/entities/internal/world"
	"github.com/entities/entities/store"
)

// A cursor is the state of one loop. It lives on the caller's stack, and the world holds no reference to it, so a loop
// that is abandoned needs no clean-up.
//
// Each call of next loads the cursor with a run whose first entity matches. The loop may consume as much of the run as
// it likes, but must stop as soon as *counter differs from seen, because the world has then changed and the run may be
// stale. Before it calls next again, the loop stores in used how many entities of the run it has consumed.
type cursor struct {
	w       *world.World
	plan    *queryPlan
	flushes uint64 // the world's count of flushes when the loop began
	began   uint64 // the world's clock when the loop began; rows that were added later are not visited
	counter *uint64
	seen    uint64 // the value of *counter for which the run is valid

	which rows.Which
	flags flagFilter

	// The loop's source is where it gets its entities from: the rows of some tables, the rows of a pool, or a list of
	// IDs. A position is an index into the source.
	tables    []*match
	begun     int       // how many of the tables the loop has started on
	division  *division // set if the loop covers only one part's share of the tables' rows
	share     share
	pool      *world.Pool
	list      *world.List
	limit     int  // the position at which the current table, the pool or the list ends
	wholeRuns bool // make a run of each stretch of adjacent rows, however short, rather than a list of rows

	run
	used int
	// reach is how many entities the loop looks ahead when it makes a run. A change to the world discards the run and
	// wastes that work, so reach shrinks while the loop's body makes changes, and grows again when the changes stop.
	reach  int
	memory *loopMemory // nil until it is needed

	// Only the method whole reads these fields, to show the current entity in a debugger.
	head  world.Head   // locates the entity in firstRow, unless the run is mixed
	heads []world.Head // the world's heads, by table number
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

// read makes the next run from the loop's source. It reports false if the source is exhausted. The run may be empty.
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

// isOver reports whether the loop is finished and has nothing to release. It lets a short loop skip its last call of
// next.
func (c *cursor) isOver() bool {
	return c.begun == len(c.tables) && c.isBetweenTables() && c.list == nil && c.memory == nil
}

func (c *cursor) isBetweenTables() bool {
	return c.end == c.limit && c.used == c.len && *c.counter == c.seen
}

// dropRun discards the run after a change to the world. The loop resumes at the position after the last entity that it
// consumed.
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

// matchAt returns the match for the type of the run's i'th entity.
func (c *cursor) matchAt(i int) *match {
	if c.match != nil {
		return c.match
	}
	return c.plan.byTable[c.tableOf[i]]
}

// leadingAdjacent returns how many entities at the start of the run currently match, and are adjacent both in their
// table and in the loop's source. The result is at least 1.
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

// locate is like find, but also returns nil for an entity that the loop skips because the entity is off.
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
