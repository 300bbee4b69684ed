package reflectq

import (
	"slices"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/world"
)

// A loop with a tree clause or an order lists its entities when it begins. The
// list holds all that could match: flags and sidecars are still tested at each one's turn.

func (c *cursor) makeList(clauses []Clause) {
	c.list = c.w.Lists().Take()
	list := c.list.IDs[:0]
	switch first := slices.IndexFunc(clauses, Clause.inTree); {
	case first >= 0:
		list = c.appendRelatives(list, clauses[first:])
	case c.pool != nil:
		list = appendOwners(list, c.w.Walk(c.pool))
	default:
		for _, m := range c.tables {
			list = appendOwners(list, c.w.Walk(m.rows))
		}
	}
	c.list.IDs = list
	if len(c.plan.keys) > 0 {
		c.sortList(clauses)
	}
	c.tables, c.pool, c.limit = nil, nil, len(c.list.IDs)
}

func appendOwners(list []ids.ID, walk world.Walk) []ids.ID {
	for ; walk.Next(world.Reach); walk.Row += walk.Len {
		list = append(list, walk.Owners()...)
	}
	return list
}

// appendRelatives appends the entities that satisfy every tree clause, of which clauses[0] is one.
func (c *cursor) appendRelatives(list []ids.ID, clauses []Clause) []ids.ID {
	first := &clauses[0]
	// The subtree of an entity being despawned is still linked, but all dead, so it yields nothing.
	if first.kind == childClause {
		list = c.w.AppendChildren(list, first.relative, ids.MaxSlots)
	} else {
		list = c.w.AppendDescendants(list, first.relative)
	}
	for _, clause := range clauses[1:] {
		if clause.inTree() {
			list = c.keepRelatives(list, clause.kind, clause.relative)
		}
	}
	return list
}

func (c *cursor) keepRelatives(list []ids.ID, kind clauseKind, relative ids.ID) []ids.ID {
	if kind == childClause {
		return slices.DeleteFunc(list, func(id ids.ID) bool { return c.w.Parent(id) != relative })
	}
	c.list.Spare = c.w.AppendDescendants(c.list.Spare[:0], relative)
	slices.SortFunc(c.list.Spare, ids.ID.Compare)
	return slices.DeleteFunc(list, func(id ids.ID) bool {
		_, found := slices.BinarySearchFunc(c.list.Spare, id, ids.ID.Compare)
		return !found
	})
}

func (c *cursor) nextInList() bool {
	for ; c.row < c.limit; c.row++ {
		if c.row%fetchAhead == 0 {
			c.fetch(c.list.IDs[c.row:min(c.row+fetchAhead, c.limit)])
		}
		if c.beginAt(c.list.IDs[c.row]) {
			return true
		}
	}
	c.close()
	return false
}

const fetchAhead = 32

// fetch brings entities into the cache. A list jumps about in memory, and in a
// loop this tight the processor waits for many misses at once.
func (c *cursor) fetch(list []ids.ID) {
	var matches [fetchAhead]*match
	var rows [fetchAhead]int
	for i, id := range list {
		matches[i], rows[i] = c.locate(id)
	}
	for i, m := range matches[:len(list)] {
		if m != nil { // another goroutine may be writing the others
			c.fetched = m.table.Header(m.rows.At(rows[i])).Alive
		}
	}
}

// close ends a loop, so that another can reuse its list.
func (c *cursor) close() {
	if c.list != nil {
		c.w.Lists().Put(c.list)
		c.list = nil
	}
}
