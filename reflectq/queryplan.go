package reflectq

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/world"
)

// A query is the part of a loop that depends only on types.
type query struct {
	name      string       // for messages
	terms     []world.Term // what the loop yields
	with      []world.Term
	without   []world.Term
	keys      []world.Term // the fragments that the OrderBy clauses sort by
	exclusive bool

	layout   recordLayout
	copies   *copyPlan // for a view with terms that are copied by value; otherwise nil
	maySlide bool      // the view is yielded by value, has no copied terms, and fits in slidingWords words
	vector   vector    // for AddScaled: the shape of its two fragments
}

// A queryPlan is a query with the entity types that match it. It is made once per
// world, and extended when a type is first spawned.
type queryPlan struct {
	query
	starting    sync.Once // runs at first use, so a plan that only leads to a refined plan stays empty
	started     atomic.Bool
	matches     []*match // in query order
	byTable     []*match // by table Number; nil where the type does not match
	ambiguity   error    // set if a match has a yielded fragment more than once
	hasSidecars bool     // a match has a sidecar as a term, or filters by one

	memories mem.Shelf[loopMemory]
	refined  [typedClauses]mem.Map[*queryPlan] // by clause kind and type: this plan with that clause added
}

// matchOf returns the match of the table with a number, or nil.
func (p *queryPlan) matchOf(table uint32) *match {
	if uint(table) < uint(len(p.byTable)) {
		return p.byTable[table]
	}
	return nil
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

// pairQuery is queryOf for a loop with a pairCursor.
func pairQuery(op string, fields reflect.Type) query {
	q := queryOf(op, fields)
	q.layout = pairLayout(q.terms)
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

// refineAll returns p extended with those of the clauses that depend only on types. It applies With, Without and
// Exclusive in a canonical order and skips duplicates, so that all ways to write a query share one plan.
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
		if clauses[i].kind == orderClause { // OrderBy clauses keep the order in which they were given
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
	p.hasSidecars = p.hasSidecars || len(m.filters) > 0 || slices.ContainsFunc(m.places, isSidecar)
	p.matches = world.InsertSorted(p.matches, m, func(m *match) *world.Table { return m.table })
	p.byTable = mem.Lengthen(p.byTable, t.Number()+1)
	p.byTable[t.Number()] = m
}
