package reflectq

import (
	"slices"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/world"
)

// sortList removes from the loop's list the entities that do not currently match or that lack an OrderBy key, and sorts
// the rest.
func (c *cursor) sortList(clauses []Clause) {
	l := c.list
	// The sort is stable, so starting in the order of IDs settles all ties.
	l.Spare = ids.Sort(l.IDs, l.Spare)
	l.Keyed = slices.Grow(l.Keyed[:0], 2*len(l.IDs))
	for _, id := range l.IDs {
		// A key that is a sidecar has a filter, so hasSidecars also rejects the entities that lack such a key.
		if m, row := c.locate(id); m != nil && m.hasSidecars(row, nil) && c.rowHasFlags(m, row) {
			l.Keyed = append(l.Keyed, world.Keyed{Key: m.table.At(&m.keys[0], row), ID: id})
		}
	}
	n := len(l.Keyed)
	c.sortBy(l.Keyed, l.Keyed[n:2*n], 0, clauses)
	l.IDs = l.IDs[:n]
	for i, e := range l.Keyed {
		l.IDs[i] = e.ID
	}
	clear(l.Keyed[:2*n]) // or the keys would keep old blocks of rows from being garbage collected
}

// keyOf returns the fragment of an entity for the level'th OrderBy, or nil.
func (c *cursor) keyOf(id ids.ID, level int) mem.Addr {
	m, row := c.locate(id)
	if m == nil {
		return nil
	}
	return m.table.At(&m.keys[level], row)
}

// sortBy sorts entries by the first OrderBy among clauses, and then sorts each stretch of equal entries by the next
// OrderBy. Level is the number of OrderBy clauses that have already been applied.
func (c *cursor) sortBy(entries, spare []world.Keyed, level int, clauses []Clause) {
	for clauses[0].kind != orderClause {
		clauses = clauses[1:]
	}
	compare := clauses[0].compare
	world.SortKeyed(entries, spare, compare)
	for level+1 < len(c.plan.keys) && len(entries) > 1 {
		n := 1
		for n < len(entries) && compare(entries[0].Key, entries[n].Key) == 0 {
			n++
		}
		if n > 1 {
			for i := range entries[:n] {
				entries[i].Key = c.keyOf(entries[i].ID, level+1)
			}
			c.sortBy(entries[:n], spare, level+1, clauses[1:])
		}
		entries = entries[n:]
	}
}
