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

// sureRows has, for each table that a loop has met since the world last changed, a number of rows that all match.
type sureRows struct {
	byTable []uint32
	noted   []int // the tables for which that is not 0
}

func (s *sureRows) note(table, n int) {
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
	s.noted = s.noted[:0]
}

// keepSure adds entities to the n that are kept, for as long as they are sure to match. It returns how many it added.
//
//go:noinline
func (m *loopMemory) keepSure(n int, positions, tables, entityRows []uint32) int {
	sure, entityRows := m.sure.byTable, entityRows[:len(tables)]
	for i, position := range positions {
		table, row := tables[position], entityRows[position]
		if uint(table) >= uint(len(sure)) || row >= sure[table] {
			return i
		}
		k := uint(n+i) % maxList // which changes nothing, but spares the bounds checks
		m.tables[k], m.rows[k], m.positions[k] = table, row, position
	}
	return len(positions)
}
