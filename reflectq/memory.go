package reflectq

import "github.com/entities/entities/internal/mem"

// A loopMemory is working memory for a loop that needs more than its cursor holds. The plan keeps it for reuse, and
// lends it to one loop at a time.
type loopMemory struct {
	rows, tables, positions [maxList]uint32 // storage for the lists of a run
	sure                    sureRows
	batch                   batch
	order                   parentOrder
}

func (c *cursor) borrowMemory() *loopMemory {
	if c.memory == nil {
		c.memory = c.plan.memories.Take()
	}
	return c.memory
}

// close ends a loop, so that another can reuse its memory.
func (c *cursor) close() {
	if c.list != nil || c.memory != nil {
		c.putBack()
	}
}

func (c *cursor) putBack() {
	if c.list != nil {
		c.w.Lists().Put(c.list)
		c.list = nil
	}
	if c.memory != nil {
		c.memory.batch.clear()
		c.memory.sure.forget()
		c.plan.memories.Put(c.memory)
		c.memory = nil
	}
}

// sureRows caches the results of cursor.isVisible until the world next changes. For each table that the loop has met,
// it holds a count n: every live row below n is visible to the loop, and lies in the table's first block.
type sureRows struct {
	byTable     []uint32
	noted       []int // the tables whose entry in byTable is not 0
	needFilters bool  // a table that the loop has met has sidecar filters that each entity must still pass
}

func (s *sureRows) note(table, n int, needsFilters bool) {
	s.needFilters = s.needFilters || needsFilters
	s.byTable = mem.Lengthen(s.byTable, table+1)
	if n > 0 && s.byTable[table] == 0 {
		s.byTable[table] = uint32(n)
		s.noted = append(s.noted, table)
	}
}

func (s *sureRows) forget() {
	for _, table := range s.noted {
		s.byTable[table] = 0
	}
	s.noted, s.needFilters = s.noted[:0], false
}

func (s *sureRows) has(table, row uint32) bool {
	return uint(table) < uint(len(s.byTable)) && row < s.byTable[table]
}

// hasAll reports whether has is true for every pair of table and row. It is not inlined, so that it has all the
// registers to itself.
//
//go:noinline
func (s *sureRows) hasAll(tables, rows []uint32) bool {
	for i, table := range tables[:len(rows)] {
		if !s.has(table, rows[i]) {
			return false
		}
	}
	return true
}
