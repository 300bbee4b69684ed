package reflectq

import (
	"slices"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/world"
)

// A loop with Among, a tree clause or an order lists its entities when it begins. The
// list holds all that could match: flags and sidecars are still tested at each one's turn.

func (c *cursor) makeList(clauses []Clause) {
	c.list = c.w.Lists().Take()
	source := find(clauses, amongClause)
	if source < 0 {
		source = slices.IndexFunc(clauses, func(c Clause) bool { return c.kind == childClause || c.kind == descendantClause })
	}
	list := c.list.IDs[:0]
	switch {
	case source >= 0:
		list = c.appendListed(list, &clauses[source])
	case c.pool != nil:
		list = appendOwners(list, c.w.WalkOf(c.which, c.pool))
	default:
		for _, m := range c.tables {
			list = appendOwners(list, c.w.WalkOf(c.which, m.rows))
		}
	}
	for i := range clauses {
		if i != source {
			list = c.keepListed(list, &clauses[i])
		}
	}
	c.list.IDs = list
	if len(c.plan.keys) > 0 {
		c.sortList(clauses)
	}
	if find(clauses, parentsClause) >= 0 {
		c.putParentsFirst()
	}
	c.tables, c.pool, c.limit = nil, nil, len(c.list.IDs)
}

func find(clauses []Clause, kind clauseKind) int {
	for i := range clauses {
		if clauses[i].kind == kind {
			return i
		}
	}
	return -1
}

// appendListed appends to an empty list the entities that Among or a tree clause names.
func (c *cursor) appendListed(list []ids.ID, clause *Clause) []ids.ID {
	// The subtree of an entity being despawned is still linked, but all dead, so it yields nothing.
	switch clause.kind {
	case childClause:
		return c.w.AppendChildren(list, clause.relative, ids.MaxSlots)
	case descendantClause:
		return c.w.AppendDescendants(list, clause.relative)
	}
	once := &c.list.Positions
	once.Index(list)
	for _, id := range clause.among {
		if c.w.Alive(ids.ID(id)) && once.Of(ids.ID(id)) < 0 {
			once.Append(ids.ID(id))
		}
	}
	return once.List()
}

// keepListed drops from a list what a clause rules out, if that is Among or a tree clause.
func (c *cursor) keepListed(list []ids.ID, clause *Clause) []ids.ID {
	switch relative := clause.relative; clause.kind {
	case childClause:
		return slices.DeleteFunc(list, func(id ids.ID) bool { return relative.IsZero() || c.w.Parent(id) != relative })
	case descendantClause, amongClause:
		c.list.Spare = c.appendListed(c.list.Spare[:0], clause)
		c.list.Positions.Index(c.list.Spare)
		return slices.DeleteFunc(list, func(id ids.ID) bool { return c.list.Positions.Of(id) < 0 })
	}
	return list
}

// putParentsFirst moves each entity of the list up to just before its first descendant.
func (c *cursor) putParentsFirst() {
	l, listed := c.list, len(c.list.IDs)
	// Ancestors that are not listed are added behind those that are, so that each is climbed through only once.
	l.Positions.Index(l.IDs)
	l.Marks = mem.Lengthen(l.Marks[:0], listed)
	ordered := l.Spare[:0]
	for _, id := range l.IDs {
		start := len(ordered)
		for ; !id.IsZero(); id = c.w.Parent(id) {
			at := l.Positions.Of(id)
			if at < 0 {
				at, l.Marks = l.Positions.Append(id), append(l.Marks, false)
			}
			if l.Marks[at] {
				break
			}
			l.Marks[at] = true
			if at < listed {
				ordered = append(ordered, id)
			}
		}
		slices.Reverse(ordered[start:])
	}
	l.IDs, l.Spare = ordered, l.Positions.List()
}

func appendOwners(list []ids.ID, walk world.Walk) []ids.ID {
	for ; walk.Next(world.Reach); walk.Row += walk.Len {
		list = append(list, walk.Owners()...)
	}
	return list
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
