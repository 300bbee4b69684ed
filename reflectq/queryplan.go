package reflectq

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/rows"
	"github.com/entities/entities/internal/world"
)

// A query is the part of a loop that depends only on types.
type query struct {
	name      string       // for messages
	terms     []world.Term // what the loop yields
	with      []world.Term
	without   []world.Term
	keys      []world.Term // of OrderBy
	exclusive bool

	isView   bool
	view     []piece
	viewSize uintptr
	lender   *viewLender // if the view is yielded by pointer
	lanes    lanes       // of AddScaled
}

// A queryPlan is a query with the entity types that match it. It is made once per
// world, and extended when a type is first spawned.
type queryPlan struct {
	query
	starting     sync.Once // a plan that is only a step towards one with more clauses stays empty
	started      atomic.Bool
	matches      []*match // in query order
	byTable      []*match // by table Number; nil where the type does not match
	ambiguity    error    // set if a match has a yielded fragment more than once
	needsSidecar bool     // set if a match has a gate that wants one

	memories mem.Shelf[loopMemory]
	refined  [typedClauses]mem.Map[*queryPlan] // this plan with one more clause
}

// A match is one entity type that a plan visits.
type match struct {
	table      *world.Table
	rows       *rows.View    // the table's
	sources    []world.Place // one per term
	keys       []world.Place // one per OrderBy
	gates      []gate
	simple     bool // there is no gate, and all the sources are in the row
	adjacent   bool // the values of each term make a slice
	view       *viewRecipe
	descriptor uintptr // for cursor.whole
}

// A gate is a sidecar that an entity must have, or must not.
type gate struct {
	pool *rows.View
	want bool
}

// admits reports whether an entity of the type has the right sidecars now.
func (m *match) admits(id ids.ID) bool {
	for _, g := range m.gates {
		if (g.pool.Row(id) >= 0) != g.want {
			return false
		}
	}
	return true
}

// A recipe turns the type that a loop is keyed by into its query.
type recipe func(key reflect.Type) query

func firstPlan(w *world.World, key mem.Key, build recipe) *queryPlan {
	return w.Cache().Ensure(key, func() any { return &queryPlan{query: build(key.Type())} }).(*queryPlan)
}

// start fills in the plan, at its first use.
func (p *queryPlan) start(w *world.World) {
	p.starting.Do(func() { w.Watch(p.consider) })
	p.started.Store(true)
}

// queryOf returns the query whose terms are the types of a struct's fields.
func queryOf(op string, fields reflect.Type) (q query) {
	var names []string
	for f := range fields.Fields() {
		names = append(names, f.Type.String())
	}
	q.name = op + "[" + strings.Join(names, ", ") + "]"
	for f := range fields.Fields() {
		q.terms = append(q.terms, q.mustYield(f.Type))
	}
	return q
}

// mustYield is mustParse for a term that the loop hands out.
func (q *query) mustYield(t reflect.Type) world.Term {
	if columns := plan.Of(t).Columns; len(columns) > 0 {
		world.Panicf("%s: a copy of a %v would share its column %s with the entity; ask for *%v", q.name, t, columns[0].Path, t)
	}
	return q.mustParse(t)
}

func (q *query) mustParse(t reflect.Type) world.Term {
	parsed, err := world.ParseTerm(t)
	if err != nil {
		world.Panicf("%s: %w", q.name, err)
	}
	return parsed
}

// refineAll returns the plan with the clauses that depend only on types. It takes them
// in an order of its own, and each once, so that all ways to write a query share a plan.
func (p *queryPlan) refineAll(clauses []Clause) *queryPlan {
	end := typedClause{kind: orderClause}
	for last := (typedClause{}); last != end; {
		next := end
		for i := range clauses {
			if c := (typedClause{clauses[i].kind, clauses[i].key}); last.before(c) && c.before(next) {
				next = c
			}
		}
		if next != end {
			p = p.refine(next.kind, next.key)
		}
		last = next
	}
	for i := range clauses {
		if clauses[i].kind == orderClause { // among these, order has a meaning
			p = p.refine(orderClause, clauses[i].key)
		}
	}
	return p
}

type typedClause struct {
	kind clauseKind
	key  mem.Key
}

func (a typedClause) before(b typedClause) bool {
	return a.kind < b.kind || a.kind == b.kind && a.key < b.key
}

// refine returns the plan with one more clause, whose type argument is given by key.
func (p *queryPlan) refine(kind clauseKind, key mem.Key) *queryPlan {
	if known := p.refined[kind].Get(key); known != nil {
		return known
	}
	return p.refined[kind].Ensure(key, func() *queryPlan {
		q := p.query
		switch kind {
		case withClause:
			q.with = append(slices.Clip(q.with), q.mustParse(key.Type()))
		case withoutClause:
			q.without = append(slices.Clip(q.without), q.mustParse(key.Type()))
		case orderClause:
			world.MustBeFragment("reflectq.OrderBy", key.Type())
			q.keys = append(slices.Clip(q.keys), world.Term{Form: world.ByPointer, Fragment: key.Type()})
		case exclusiveClause:
			q.exclusive = true
		}
		return &queryPlan{query: q}
	})
}

func (p *queryPlan) consider(t *world.Table) {
	m, ambiguity := p.match(t)
	if m == nil {
		return
	}
	p.ambiguity = cmp.Or(p.ambiguity, ambiguity)
	p.needsSidecar = p.needsSidecar || slices.ContainsFunc(m.gates, func(g gate) bool { return g.want })
	p.matches = world.InsertSorted(p.matches, m, func(m *match) *world.Table { return m.table })
	p.byTable = mem.Lengthen(p.byTable, t.Number()+1)
	p.byTable[t.Number()] = m
}

// match returns how t matches the query, or nil.
func (q *query) match(t *world.Table) (m *match, ambiguity error) {
	m = &match{table: t, rows: t.Rows(), descriptor: *mem.As[uintptr](mem.Of(&t.Bases()[0].Nil))}
	for _, asked := range slices.Concat(q.terms, q.keys) {
		s, err := asked.Locate(t)
		if !asked.Optional && !m.require(s, true) {
			return nil, nil
		}
		m.sources, ambiguity = append(m.sources, s), cmp.Or(ambiguity, err)
	}
	m.sources, m.keys = m.sources[:len(q.terms)], m.sources[len(q.terms):]
	var with []world.Place
	for _, asked := range q.with {
		s, _ := asked.Locate(t)
		with = append(with, s)
	}
	// The order of gates can decide which pool a loop walks, and that of q.with differs between builds.
	slices.SortFunc(with, func(a, b world.Place) int { return cmp.Compare(a.Offset, b.Offset) })
	for _, s := range with {
		if !m.require(s, true) {
			return nil, nil
		}
	}
	for _, asked := range q.without {
		if s, _ := asked.Locate(t); !m.require(s, false) {
			return nil, nil
		}
	}
	if q.exclusive && !q.excludeOthers(m) {
		return nil, nil
	}
	isOutsideRow := func(s world.Place) bool { return s.Origin != world.InRow }
	m.simple = len(m.gates) == 0 && !slices.ContainsFunc(m.sources, isOutsideRow)
	m.adjacent = slices.EqualFunc(q.terms, m.sources, world.Term.Adjacent)
	if q.isView {
		m.view = q.newViewRecipe(m)
	}
	return m, ambiguity
}

// require reports whether some entities of m's type can have, or lack, a term
// with the given source. It adds the gate that tells which.
func (m *match) require(s world.Place, want bool) bool {
	if s.Origin != world.InPool {
		return (s.Origin != world.Nowhere) == want
	}
	if g := (gate{s.Pool.Rows(), want}); !slices.Contains(m.gates, g) {
		m.gates = append(m.gates, g)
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
