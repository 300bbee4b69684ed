package reflectq

import (
	"slices"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/rows"
	"github.com/entities/entities/internal/world"
)

// A loop with Among, a tree clause or an order collects the IDs of its entities in a list when it begins. The list
// holds every entity that could match, because flags and sidecars are still tested at each entity's turn. The exception
// is a list that OrderBy sorts, which leaves out the entities that do not match when the loop begins.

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
		list = appendOwners(list, c.w.WalkOf(c.which, c.pool.Rows()))
	case c.flags.isSet && len(c.plan.keys) > 0:
		for _, m := range c.tables {
			list = c.appendFlagged(list, m)
		}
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
		if source >= 0 { // Among may list a dead ID that has the same slot as a live ancestor
			c.list.IDs = slices.DeleteFunc(c.list.IDs, func(id ids.ID) bool { return !c.w.Alive(id) })
		}
		c.putParentsFirst()
	}
	c.tables, c.pool = nil, nil
	c.end, c.limit = 0, len(c.list.IDs)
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
	if among := mem.Cast[ids.ID](clause.among); c.list.Slots.AreDistinct(among, c.w.Slots()) { // the usual case
		return append(list, among...)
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

// keepListed removes from list the entities that an Among or tree clause rules out. Any other clause leaves the list
// unchanged.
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

func appendOwners(list []ids.ID, walk world.Walk) []ids.ID {
	for ; walk.Next(rows.Max); walk.Row += walk.Len {
		list = append(list, walk.Owners()...)
	}
	return list
}

// appendFlagged appends those entities of a type that have the right flags now.
func (c *cursor) appendFlagged(list []ids.ID, m *match) []ids.ID {
	filter, size := c.flags, m.rows.Size()
	for walk := c.w.WalkOf(c.which, m.rows); walk.Next(rows.Max); walk.Row += walk.Len {
		flags := mem.Of(&m.table.Header(walk.Addr).Flags)
		for i, id := range walk.Owners() {
			if filter.passes(mem.Add(flags, uintptr(i)*size)) {
				list = append(list, id)
			}
		}
	}
	return list
}
