package reflectq

import (
	"encoding/binary"

	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/rows"
	"github.com/entities/entities/internal/world"
)

// readTable, readPool and readList each make the next run from one kind of source. They begin at c.end, where the last
// run ended, and advance c.end by at least one position. The run may be empty.

// shortRun is the length below which a stretch between two holes is not worth a run of its own.
const shortRun = 32

func (c *cursor) readTable() {
	m := c.tables[c.begun-1]
	reach := world.Reach
	if c.wholeRuns && m.inSlices && len(m.filters) == 0 && !c.flags.isSet { // the loop will take all of the run at once
		reach = rows.Max
	}
	start, end := m.rows.RunOf(c.which, c.end, c.limit, reach)
	isWorthARun := c.wholeRuns || c.isLong(start, end) || m.rows.MeanRun() >= shortRun
	if start == end || len(m.filters) == 0 && isWorthARun {
		c.setAdjacent(m, start, start, end-start)
		return
	}
	list, end := c.listRows(m.rows, start, end)
	kept, owners := c.borrowMemory().positions[:], m.rows.Owners()[start:]
	for _, f := range m.filters {
		list = kept[:f.pool.Rows().Filter(kept, list, owners, f.holders)]
	}
	c.run = run{len: len(list), match: m, firstRow: start, rows: list, start: start, end: end, positions: list}
}

func (c *cursor) isLong(start, end int) bool {
	return end == c.limit || end-start >= min(shortRun, c.reach)
}

// listRows lists the next rows that the loop visits in a table or a pool, counted from start. It also returns the
// position at which the listed stretch ends. The rows all lie in one block. The caller knows that there is no hole
// between start and solidEnd.
func (c *cursor) listRows(v *rows.View, start, solidEnd int) (list []uint32, end int) {
	end = start + min(c.reach, maxList, c.limit-start, v.BlockEnd(start)-start)
	if end <= solidEnd {
		return counting[:end-start], end
	}
	return v.AppendRows(c.borrowMemory().positions[:0], c.which, start, end), end
}

func (c *cursor) readPool() {
	values := c.pool.Rows()
	start, end := values.RunOf(c.which, c.end, c.limit, c.reach)
	if start == end {
		c.setAdjacent(nil, 0, start, 0)
		return
	}
	end = start + min(end-start, c.reach)
	tables, ownerRows := c.pool.OwnerPlaces(start, end)
	m := c.plan.matchOf(tables[0])
	switch n := end - start; {
	case !c.isLong(start, end) || !c.takesAllHolders(m) || c.pool.IsShared() && !allEqual(tables):
		positions, end := c.listRows(values, start, end)
		tables, ownerRows = c.pool.OwnerPlaces(start, end)
		c.keepMatches(start, positions, tables, ownerRows)
	case areAdjacent(ownerRows): // as after Pool.Group
		c.setAdjacent(m, int(ownerRows[0]), start, n)
	default: // the pool's own list of rows is the run
		c.run = run{len: n, match: m, rows: ownerRows, start: start, end: end, positions: counting[:n]}
	}
}

// takesAllHolders reports whether the loop can accept every entity of m's type that it finds in its pool, without
// testing each: the type matches, has no other sidecar filter, and had no rows in overflow blocks when the loop began.
func (c *cursor) takesAllHolders(m *match) bool {
	return m != nil && m.isSettledBy(c.pool) && m.table.RowsAt(c.began) <= m.rows.First().Cap
}

func allEqual(list []uint32) bool { return mem.SameBytes(list[1:], list[:len(list)-1]) }

// areAdjacent reports whether each row of a list is one more than the last.
func areAdjacent(list []uint32) bool {
	n := len(list)
	if n < 2 || list[1] != list[0]+1 || list[n-1] != list[0]+uint32(n-1) {
		return false
	}
	// Compare two uint32 rows at a time, as one uint64. From one pair to the next, both halves go up by two.
	const step = 2<<32 | 2
	rest := mem.Slice[byte](mem.Of(&list[0]), 4*n)
	want := binary.NativeEndian.Uint64(rest)
	for ; len(rest) >= 32; rest, want = rest[32:], want+4*step {
		pairs := (*[32]byte)(rest)
		if binary.NativeEndian.Uint64(pairs[:]) != want || binary.NativeEndian.Uint64(pairs[8:]) != want+step ||
			binary.NativeEndian.Uint64(pairs[16:]) != want+2*step || binary.NativeEndian.Uint64(pairs[24:]) != want+3*step {
			return false
		}
	}
	for i := n - len(rest)/4; i < n; i++ {
		if list[i] != list[0]+uint32(i) {
			return false
		}
	}
	return true
}

func (c *cursor) readList() {
	memory, list := c.borrowMemory(), c.list.IDs[c.end:c.limit]
	list = list[:min(len(list), c.reach, maxList)]
	tables, entityRows := memory.tables[:len(list)], memory.rows[:len(list)]
	c.w.Places(list, tables, entityRows)
	c.keepMatches(c.end, counting[:len(list)], tables, entityRows)
}

// keepMatches makes a run of the matching entities in a stretch of the source that begins at start. Positions lists the
// candidates, counted from start. Tables and entityRows give the table and the row for every position of the stretch,
// whether it is a candidate or not.
func (c *cursor) keepMatches(start int, positions, tables, entityRows []uint32) {
	kept, n, end := c.borrowMemory(), 0, start+len(tables)
	if len(positions) == len(tables) && !kept.sure.needFilters && kept.sure.hasAll(tables, entityRows) {
		c.setList(start, end, positions, tables, entityRows)
		return
	}
	for _, position := range positions {
		table, row := tables[position], entityRows[position]
		m, isSure := c.plan.matchOf(table), kept.sure.has(table, row)
		if !isSure && (m == nil || !c.isVisible(m, int(row))) || kept.sure.needFilters && !m.hasSidecars(int(row), c.pool) {
			continue
		}
		hasOverflowed := !isSure && int(row) >= m.rows.First().Cap // such a row gets a run of its own
		if hasOverflowed && n == 0 {
			c.setAdjacent(m, int(row), start+int(position), 1)
			c.reach = 1 // the next row has probably overflowed too, so do not look far ahead
			return
		}
		if hasOverflowed {
			end = start + int(position)
			break
		}
		kept.tables[n], kept.rows[n], kept.positions[n] = table, row, position
		n++
	}
	c.setList(start, end, kept.positions[:n], kept.tables[:n], kept.rows[:n])
}

func (c *cursor) setList(start, end int, positions, tables, entityRows []uint32) {
	c.run = run{len: len(tables), rows: entityRows, tableOf: tables, start: start, end: end, positions: positions}
	c.heads = c.w.Heads()
	if c.len > 0 && allEqual(tables) {
		c.match = c.plan.matchOf(tables[0])
	}
}

// isVisible reports whether the loop may visit a live row: the row existed when the loop began, and is not skipped for
// being off. It also records in sureRows which rows of the table can skip this test.
func (c *cursor) isVisible(m *match, row int) bool {
	old := m.table.RowsAt(c.began) // a row that was added after the loop began can only come from Become
	sure := min(old, m.rows.First().Cap)
	if c.which == rows.OnlyOn {
		sure = min(sure, m.rows.FirstOff())
	}
	c.memory.sure.note(m.table.Number(), sure, !m.isSettledBy(c.pool))
	return row < old && !c.isLeftOut(m, row)
}
