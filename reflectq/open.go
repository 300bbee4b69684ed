package reflectq

import (
	"slices"

	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/rows"
	"github.com/entities/entities/internal/world"
	"github.com/entities/entities/store"
)

// isRare reports whether a pool has so few values for the entities of some types that walking it beats walking those.
// That jumps about among the entities, which costs little only while they fit the cache. Their size has no say, since
// it differs between processors.
func isRare(values, entities int) bool {
	const fitCache = 1 << 15
	return values < entities/10 || entities <= fitCache && 3*values < 2*entities
}

// open begins a loop. It keeps no part of clauses, which would move them to the heap.
func (c *cursor) open(w *store.World, key mem.Key, build recipe, clauses []Clause) {
	c.w = (*world.World)(w)
	if c.plan, _ = c.w.Cache().Get(key).(*queryPlan); c.plan == nil {
		c.plan = firstPlan(c.w, key, build)
	}
	var part *Part
	var listed bool
	if len(clauses) > 0 {
		part, listed = c.apply(clauses)
	}
	if !c.plan.started.Load() {
		c.plan.start(c.w)
	}
	if c.plan.ambiguity != nil {
		world.Panicf("%s: %w", c.plan.name, c.plan.ambiguity)
	}
	c.flushes, c.began = c.w.Flushes(), c.w.Now()
	c.tables = c.plan.matches
	if c.plan.needsSidecar && find(clauses, amongClause) < 0 {
		c.choosePool()
	}
	if listed {
		c.makeList(clauses)
	}
	if part != nil {
		part.division.narrow(c, part.share, find(clauses, amongClause) >= 0)
	}
}

// apply takes in the clauses, and returns the part that In names and whether the loop needs a list.
func (c *cursor) apply(clauses []Clause) (part *Part, listed bool) {
	var forbidden store.Flags
	typed := false
	for i := range clauses {
		switch clause := &clauses[i]; clause.kind {
		case noClause:
		case hasFlagsClause:
			c.want |= clause.flags
		case noFlagsClause:
			forbidden |= clause.flags
		case disabledClause:
			c.which = rows.AllLive
		case inClause:
			if part != nil {
				world.Panicf("%s: the query has two In clauses; pass one", c.plan.name)
			}
			part = clause.part
			part.claim(c.w, c.plan.name)
		case childClause, descendantClause, amongClause, parentsClause:
			listed = true
		case orderClause:
			if clause.compare == nil {
				world.Panicf("%s: OrderBy was given a nil function; pass a comparison", c.plan.name)
			}
			listed, typed = true, true
		default:
			typed = true
		}
	}
	if typed {
		c.plan = c.plan.refineAll(clauses)
	}
	if part != nil && (len(c.plan.keys) > 0 || find(clauses, parentsClause) >= 0) {
		world.Panicf("%s: In cannot be combined with OrderBy or ParentsFirst, as parts run in no order; drop one of them", c.plan.name)
	}
	// A flag that is both wanted and forbidden drops out of the mask, so nothing matches.
	c.mask = c.want ^ forbidden
	c.flagged = c.want|forbidden != 0
	return part, listed
}

// choosePool switches to walking a pool, if every match needs it and it is small.
// Only live entities have a say, so that equal worlds choose alike.
func (c *cursor) choosePool() {
	first := slices.IndexFunc(c.tables, func(m *match) bool { return m.rows.Live() > 0 })
	if first < 0 {
		return
	}
	for _, g := range c.tables[first].gates {
		if g.want && (c.pool == nil || g.pool.Live() < c.pool.Live()) && isRare(g.pool.Live(), c.entitiesBehind(g)) {
			c.pool = g.pool
		}
	}
	if c.pool != nil {
		c.tables, c.limit = nil, c.pool.Extent()
		if c.which == rows.AllLive {
			c.limit = c.pool.Len()
		}
	}
}

// entitiesBehind returns how many entities the loop's types have, or 0 if not all of them must pass g.
func (c *cursor) entitiesBehind(g gate) (n int) {
	for _, m := range c.tables {
		if m.rows.Live() > 0 && !slices.Contains(m.gates, g) {
			return 0
		}
		n += m.rows.Live()
	}
	return n
}
