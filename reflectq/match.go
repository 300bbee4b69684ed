package reflectq

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/rows"
	"github.com/entities/entities/internal/world"
)

// A match is one entity type that a plan visits, with what a loop needs to find the query's terms in that type.
type match struct {
	table *world.Table
	// rows and key cache table.Rows() and table.Key().
	rows     *rows.View
	key      mem.Key
	places   []world.Place // one per term
	keys     []world.Place // one per OrderBy
	locators []locator     // one per word of the plan's layout
	filters  []filter
	inSlices bool // for adjacent rows, each term's values are contiguous, so EachChunk can yield them as a slice
	slides   bool // the query has maySlide set and no term is a sidecar, so each word advances by a fixed stride
}

// A filter is a sidecar that an entity must have, or must not.
type filter struct {
	pool    *world.Pool
	holders bool // true to pass the entities that have the sidecar, false to pass the entities that lack it
}

// hasSidecars reports whether the entity in a row currently passes all the sidecar filters. If known is not nil, the
// entity is known to have a value in that pool, so the filter that requires such a value is skipped.
func (m *match) hasSidecars(row int, known *world.Pool) bool {
	return mem.Inline(func() bool {
		for _, f := range m.filters {
			if (f != filter{known, true}) && (f.pool.Rows().Row(m.rows.Owners()[row]) >= 0) != f.holders {
				return false
			}
		}
		return true
	})
}

// isSettledBy reports whether having a value in pool is enough for an entity to pass all the filters. If pool is nil,
// it reports whether there are no filters.
func (m *match) isSettledBy(pool *world.Pool) bool {
	return len(m.filters) == 0 || len(m.filters) == 1 && m.filters[0] == filter{pool, true}
}

func isSidecar(p world.Place) bool { return p.Origin == world.InPool }

// match returns how t matches the query, or nil if no entity of t can match. The error is set if t matches, but has a
// term or an OrderBy key more than once.
func (q *query) match(t *world.Table) (m *match, ambiguity error) {
	m = &match{table: t, rows: t.Rows(), key: t.Key()}
	for _, asked := range slices.Concat(q.terms, q.keys) {
		place, err := asked.Locate(t)
		if !asked.Optional && !m.require(place, true) {
			return nil, nil
		}
		m.places = append(m.places, place)
		ambiguity = cmp.Or(ambiguity, err)
	}
	m.places, m.keys = m.places[:len(q.terms)], m.places[len(q.terms):]
	if !q.addClauses(m) {
		return nil, nil
	}
	m.locators = q.layout.locate(t, q.terms, m.places)
	m.inSlices = slices.EqualFunc(q.terms, m.places, world.Term.Adjacent)
	m.slides = q.maySlide && !slices.ContainsFunc(m.places, isSidecar)
	return m, ambiguity
}

// addClauses adds to m the filters of the clauses With, Without and Exclusive. It reports whether any entity of m's
// type can satisfy those clauses.
func (q *query) addClauses(m *match) bool {
	var with []world.Place
	for _, asked := range q.with {
		place, _ := asked.Locate(m.table)
		with = append(with, place)
	}
	// The order of the filters can decide which pool a loop walks, and so the order of the loop. The order of q.with
	// differs between builds, so sort by field offset to keep loops reproducible.
	slices.SortFunc(with, func(a, b world.Place) int { return cmp.Compare(a.Offset, b.Offset) })
	for _, place := range with {
		if !m.require(place, true) {
			return false
		}
	}
	for _, asked := range q.without {
		if place, _ := asked.Locate(m.table); !m.require(place, false) {
			return false
		}
	}
	return !q.exclusive || q.excludeOthers(m)
}

// require reports whether an entity of m's type can have the term at place s (if want is true), or can lack it (if want
// is false). For a sidecar the answer varies by entity, so require adds a filter to m and reports true.
func (m *match) require(s world.Place, want bool) bool {
	if s.Origin != world.InPool {
		return (s.Origin != world.Nowhere) == want
	}
	if f := (filter{s.Pool, want}); !slices.Contains(m.filters, f) {
		m.filters = append(m.filters, f)
	}
	return true
}

// excludeOthers applies Exclusive to m. It adds a filter against each sidecar that the query does not name. It reports
// false if the type has any other fragment that Exclusive counts and the query does not name.
func (q *query) excludeOthers(m *match) bool {
	named := func(f reflect.Type) bool {
		return slices.ContainsFunc(slices.Concat(q.terms, q.with, q.keys), func(t world.Term) bool {
			// A store.ID term stands for the entity's own ID, so it does not name a field of type store.ID.
			return t.Form != world.AsInterface && t.Fragment == f && plan.Of(f).Role != plan.StoreID
		})
	}
	if named(m.table.Type()) {
		return true
	}
	var skipped string // the path of the last field whose contents do not count
	for _, f := range m.table.Plan().All {
		switch {
		case !f.IsFragment(), strings.HasPrefix(f.Path, skipped+"."):
		case named(f.Type.Go), f.Embedded && f.Declared.Role == plan.StoreEntity:
			skipped = f.Path
		case f.HoldsBase():
		case f.Storage == plan.Sidecar:
			m.require(m.table.Sidecar(f.Offset), false)
		default:
			return false
		}
	}
	return true
}
