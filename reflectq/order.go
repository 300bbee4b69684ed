package reflectq

import (
	"slices"

	"github.com/entities/entities/internal/core"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
)

// sortList drops from the list what lacks a key, and sorts the rest.
func (c *cursor) sortList(clauses []Clause) {
	l := c.list
	l.Keyed = slices.Grow(l.Keyed[:0], len(l.IDs))
	for _, id := range l.IDs {
		if key := c.keyOf(id, 0); key != nil && c.hasKeys(id, 1) {
			l.Keyed = append(l.Keyed, core.Keyed{Key: key, ID: id})
		}
	}
	l.IDs = l.IDs[:len(l.Keyed)]
	c.sortBy(l.IDs, l.Keyed, 0, clauses)
	clear(l.Keyed) // or the keys would keep old blocks from the collector
}

// keyOf returns the fragment of an entity for the level'th OrderBy, or nil.
func (c *cursor) keyOf(id ids.ID, level int) mem.Addr {
	slot := c.w.Slots.Find(id)
	if slot == nil {
		return nil
	}
	m := c.plan.matchOf(slot.Table)
	if m == nil {
		return nil
	}
	if s := &m.keys[level]; s.origin == inRow {
		return mem.Add(m.table.At(int(slot.Row)), s.Offset)
	}
	return m.keys[level].Pool.Find(id)
}

func (c *cursor) hasKeys(id ids.ID, from int) bool {
	for level := from; level < len(c.plan.keys); level++ {
		if c.keyOf(id, level) == nil {
			return false
		}
	}
	return true
}

// sortBy sorts entries by the first OrderBy among clauses, and puts their IDs in
// out. Ties are left to a later pass: equal keys are common in draw order, and
// a sort that sees them as equal is several times faster.
func (c *cursor) sortBy(out []ids.ID, entries []core.Keyed, level int, clauses []Clause) {
	for clauses[0].kind != orderClause {
		clauses = clauses[1:]
	}
	compare := clauses[0].compare
	slices.SortFunc(entries, func(a, b core.Keyed) int { return compare(a.Key, b.Key) })
	for len(entries) > 0 {
		n := 1
		for out[0] = entries[0].ID; n < len(entries) && compare(entries[0].Key, entries[n].Key) == 0; n++ {
			out[n] = entries[n].ID
		}
		switch {
		case n == 1:
		case level+1 < len(c.plan.keys):
			for i := range entries[:n] {
				entries[i].Key = c.keyOf(entries[i].ID, level+1)
			}
			c.sortBy(out[:n], entries[:n], level+1, clauses[1:])
		default:
			c.list.Spare = ids.Sort(out[:n], c.list.Spare)
		}
		out, entries = out[n:], entries[n:]
	}
}
