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

// A match is one entity type that a plan visits.
type match struct {
	table    *world.Table
	rows     *rows.View    // the table's
	key      mem.Key       // the table's
	places   []world.Place // one per term
	keys     []world.Place // one per OrderBy
	locators []locator     // one per word of the plan's layout
	filters  []filter
	inSlices bool // in adjacent rows, the values of each term make a slice
	slides   bool // the plan maySlide, and each word moves on by a stride
}

// A filter is a sidecar that an entity must have, or must not.
type filter struct {
	pool    *world.Pool
	holders bool // it passes those that have the sidecar
}

// hasSidecars reports whether the entity in a row passes the filters now. It is known to pass that of one pool, which
// may be nil.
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

// isSettledBy reports whether an entity that has a value in a pool, which may be nil, passes all the filters.
func (m *match) isSettledBy(pool *world.Pool) bool {
	return len(m.filters) == 0 || len(m.filters) == 1 && m.filters[0] == filter{pool, true}
}

func isSidecar(p world.Place) bool { return p.Origin == world.InPool }

// match returns how t matches the query, or nil.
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

// addClauses reports whether some entities of m's type can satisfy the clauses that depend only on types.
func (q *query) addClauses(m *match) bool {
	var with []world.Place
	for _, asked := range q.with {
		place, _ := asked.Locate(m.table)
		with = append(with, place)
	}
	// The order of filters can decide which pool a loop walks, and that of q.with differs between builds.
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

// require reports whether some entities of m's type can have, or lack, a term
// with the given place. It adds the filter that tells which.
func (m *match) require(s world.Place, want bool) bool {
	if s.Origin != world.InPool {
		return (s.Origin != world.Nowhere) == want
	}
	if f := (filter{s.Pool, want}); !slices.Contains(m.filters, f) {
		m.filters = append(m.filters, f)
	}
	return true
}

// excludeOthers requires m to lack every fragment that Exclusive counts and the query does not name.
func (q *query) excludeOthers(m *match) bool {
	named := func(f reflect.Type) bool {
		return slices.ContainsFunc(slices.Concat(q.terms, q.with, q.keys), func(t world.Term) bool {
			// An ID term is the entity's own, and so names no field.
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
