package reflectq

import (
	"slices"

	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/rows"
	"github.com/entities/entities/internal/world"
	"github.com/entities/entities/store"
)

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
	c.counter = c.w.Counter(c.plan.hasSidecars)
	c.reach = maxReach
	c.tables = c.plan.matches
	if c.plan.hasSidecars && find(clauses, amongClause) < 0 {
		c.choosePool()
	}
	if listed {
		c.makeList(clauses)
	}
	if part != nil {
		part.division.narrow(c, part.share, find(clauses, amongClause) >= 0)
	}
	c.seen = *c.counter
}

// apply takes in the clauses, and returns the part that In names and whether the loop needs a list.
func (c *cursor) apply(clauses []Clause) (part *Part, listed bool) {
	var forbidden store.Flags
	typed := false
	for i := range clauses {
		switch clause := &clauses[i]; clause.kind {
		case noClause:
		case hasFlagsClause:
			c.flags.want |= clause.flags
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
	c.flags.mask = c.flags.want ^ forbidden
	c.flags.isSet = c.flags.want|forbidden != 0
	return part, listed
}

// choosePool has the loop walk a pool rather than the tables, if every match needs a value there and the pool has fewer
// rows to go through. Only live entities have a say, so that equal worlds choose alike.
func (c *cursor) choosePool() {
	first := slices.IndexFunc(c.tables, func(m *match) bool { return m.rows.Live() > 0 })
	if first < 0 {
		return
	}
	for _, f := range c.tables[first].filters {
		values := f.pool.Rows().Live()
		if f.holders && (c.pool == nil || values < c.pool.Rows().Live()) && values <= c.entitiesBehind(f) {
			c.pool = f.pool
		}
	}
	if c.pool == nil {
		return
	}
	c.tables = nil
	c.end, c.limit = c.pool.Rows().Start(), c.pool.Rows().Extent()
	if c.which == rows.AllLive {
		c.limit = c.pool.Rows().Len()
	}
}

// entitiesBehind returns how many entities the loop's types have, or -1 if not all of them must pass f.
func (c *cursor) entitiesBehind(f filter) (n int) {
	for _, m := range c.tables {
		if m.rows.Live() > 0 && !slices.Contains(m.filters, f) {
			return -1
		}
		n += m.rows.Live()
	}
	return n
}
