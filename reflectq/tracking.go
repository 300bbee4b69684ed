package reflectq

import (
	"slices"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/track"
	"github.com/entities/entities/internal/world"
	"github.com/entities/entities/store"
)

// A tracker holds the query of a Watcher or a Groups, so that they can run it again for each update. Both keep a
// shadow: a list of the entities that matched last time, each with its last value or key.
type tracker struct {
	w       *store.World
	key     mem.Key
	build   recipe
	clauses []Clause
}

func newTracker(op string, w *store.World, key mem.Key, build recipe, clauses []Clause) tracker {
	fragment := key.Type().Field(0).Type.Elem()
	world.MustBeFragment(op, fragment)
	if slices.ContainsFunc(clauses, func(c Clause) bool { return c.kind == inClause }) {
		world.Panicf("%s[%v]: In makes no sense here, since a part lasts for one call of Parallel and this is kept; "+
			"drop the clause, and hand the parts a list with Among", op, fragment)
	}
	return tracker{w, key, build, slices.Clone(clauses)}
}

// survey runs the tracker's query, and passes the entities that currently match to shadow. It reports whether that list
// differs from the list that the shadow holds.
func survey[T any](t *tracker, c *cursor, shadow *track.Shadow[T]) bool {
	c.open(t.w, t.key, t.build, t.clauses)
	c.wholeRuns = true
	shadow.Begin()
	for c.next() {
		c.used = c.leadingAdjacent()
		shadow.Add(c.matchAt(0).rows.Owners()[c.row(0):][:c.used])
	}
	return shadow.Compare(c.w)
}

// span returns the fragments of as many entities at the start of list as lie a fixed stride apart in memory. The
// entities may have changed since survey listed them. If the first entity is dead, is skipped for being off, or lacks
// the fragment, the span has length 1 and a nil First.
func (c *cursor) span(list []ids.ID) track.Span {
	m, row := c.locate(list[0])
	if m == nil {
		return track.Span{Len: 1}
	}
	return track.SpanOf(c.which, m.table, row, &m.places[0], list)
}
