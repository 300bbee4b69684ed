package reflectq

import "github.com/entities/entities/internal/mem"

// A loopMemory is what a plan lends to one loop that needs more than its cursor.
type loopMemory struct {
	rows, tables, positions [maxList]uint32 // of a run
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

// sureRows has, for each table that a loop has met since the world last changed, a number of rows that are all
// visible to it, and in the first block.
type sureRows struct {
	byTable     []uint32
	noted       []int // the tables for which that is not 0
	needFilters bool  // the sidecars of some of those tables have yet to be tested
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

// hasAll is a function of its own so that it has all the registers.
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
