package reflectq

import (
	"slices"

	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/rows"
	"github.com/entities/entities/internal/world"
	"github.com/entities/entities/store"
)

// open begins a loop. It keeps no reference into clauses, because that would make the caller's clauses escape to the
// heap.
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

// apply applies the clauses to the cursor. It returns the part that an In clause names, if any, and whether the loop
// needs a list of IDs.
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
	// A flag that is both wanted and forbidden drops out of the mask but stays in want, so nothing matches.
	c.flags.mask = c.flags.want ^ forbidden
	c.flags.isSet = c.flags.want|forbidden != 0
	return part, listed
}

// choosePool makes the loop walk a sidecar pool instead of the tables, if every matching type requires that sidecar and
// the pool has no more values than the tables have entities. Of several such pools it picks the smallest. Only live
// entities are considered, so that equal worlds make the same choice and loop in the same order.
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

// entitiesBehind returns the number of live entities in the loop's tables. It returns -1 if a table with live entities
// does not have the filter f.
func (c *cursor) entitiesBehind(f filter) (n int) {
	for _, m := range c.tables {
		if m.rows.Live() > 0 && !slices.Contains(m.filters, f) {
			return -1
		}
		n += m.rows.Live()
	}
	return n
}
