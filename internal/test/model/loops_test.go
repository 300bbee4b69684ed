package model

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/sidecar"
	"github.com/entities/entities/store"
)

// A query pairs a loop over the world with what the model says it matches.
type query struct {
	matches func(record) bool
	run     func(w *store.World, body func(store.ID, Value) bool)
}

func clauseQuery(matches func(record) bool, clauses ...reflectq.Clause) query {
	return query{matches, func(w *store.World, body func(store.ID, Value) bool) {
		reflectq.EachWith[store.ID, Value](w, clauses...)(body)
	}}
}

type gearView struct {
	ID    store.ID
	Value Value
	Gear  *Gear `entity:"optional"`
}

type idView struct {
	store.ID
	*Value
}

// queriesWithOff is how many, at the start of queriesOf, visit the entities that are off too.
const queriesWithOff = 3

func queriesOf(f family) []query {
	return []query{
		{func(record) bool { return true }, func(w *store.World, body func(store.ID, Value) bool) {
			w.All()(func(id store.ID, _ any) bool { return body(id, *reflectq.Get[Value](w, id)) })
		}},
		clauseQuery(func(record) bool { return true }, reflectq.IncludeDisabled()),
		clauseQuery(func(r record) bool { return r.marked }, reflectq.With[Mark](), reflectq.IncludeDisabled()),

		clauseQuery(func(record) bool { return true }),
		clauseQuery(func(r record) bool { return r.flags == 1 }, reflectq.HasFlags(1), reflectq.NoFlags(2)),
		clauseQuery(func(r record) bool { return r.marked }, reflectq.With[Mark]()),
		clauseQuery(func(r record) bool { return r.gear == "" }, reflectq.Without[Gear]()),
		clauseQuery(func(r record) bool { return r.gear != "" && !r.marked }, reflectq.With[Gear](), reflectq.Without[Mark]()),
		clauseQuery(func(r record) bool { return r.kind != boss && r.gear == "" && !r.marked }, reflectq.Exclusive()),
		{func(r record) bool { return r.kind == unit }, func(w *store.World, body func(store.ID, Value) bool) {
			f.eachUnit(w, func(u fields) bool { return body(u.base.ID, u.value) })
		}},
		{func(r record) bool { return r.gear != "" }, func(w *store.World, body func(store.ID, Value) bool) {
			sidecar.Of[Gear](w).All()(func(id store.ID, _ *Gear) bool { return body(id, *reflectq.Get[Value](w, id)) })
		}},
		{func(r record) bool { return r.gear != "" }, func(w *store.World, body func(store.ID, Value) bool) {
			f.eachGeared(w, func(gear *Gear, u fields) bool { return body(onlyIf(gear == u.gear, u.base.ID), u.value) })
		}},
		{func(record) bool { return true }, func(w *store.World, body func(store.ID, Value) bool) {
			reflectq.EachView[gearView](w)(func(v gearView) bool { return body(onlyIf(v.Gear == reflectq.Get[Gear](w, v.ID), v.ID), v.Value) })
		}},
		{func(record) bool { return true }, func(w *store.World, body func(store.ID, Value) bool) {
			reflectq.EachView[idView](w)(func(v idView) bool { return body(v.ID, *v.Value) })
		}},
		{func(r record) bool { return r.flags&1 == 0 }, func(w *store.World, body func(store.ID, Value) bool) {
			reflectq.EachView[*gearView](w, reflectq.NoFlags(1))(func(v *gearView) bool { return body(onlyIf(v.Gear == reflectq.Get[Gear](w, v.ID), v.ID), v.Value) })
		}},
		{func(record) bool { return true }, func(w *store.World, body func(store.ID, Value) bool) {
			for c := range reflectq.EachChunk[struct {
				IDs    []store.ID
				Values []Value
			}](w) {
				allOn := !slices.ContainsFunc(c.IDs, func(id store.ID) bool { return !w.Enabled(id) })
				for i, id := range c.IDs {
					if (reflectq.Get[Value](w, id) == &c.Values[i] && w.Enabled(id) || !allOn) && !body(onlyIf(allOn, id), c.Values[i]) {
						return
					}
				}
			}
		}},
	}
}

// onlyIf turns a wrong visit into one of the zero ID, which fails the test.
func onlyIf(right bool, id store.ID) store.ID {
	if !right {
		return store.ID{}
	}
	return id
}

type loop struct {
	withOff bool
	allowed map[store.ID]bool // alive at the start, and not visited yet
	due     map[store.ID]bool // those of them that have matched all along
}

var errLeftEarly = errors.New("left early")

// An order reports whether a may be visited before b. It is about the world as the loop began.
type order func(a, b store.ID) bool

// chooseQuery chooses that of a loop. It also returns which entities are in its list or part of the tree, and its order.
func (g *game) chooseQuery(l *loop) (q query, scope func(store.ID) bool, before order) {
	before = func(_, _ store.ID) bool { return true }
	everywhere := func(store.ID) bool { return true }
	if g.choose(3) > 0 {
		queries := queriesOf(g.family)
		i := g.choose(len(queries))
		l.withOff = i < queriesWithOff
		return queries[i], everywhere, before
	}
	var clauses []reflectq.Clause
	if l.withOff = g.choose(4) == 0; l.withOff {
		clauses = append(clauses, reflectq.IncludeDisabled())
	}
	scope = everywhere
	for range g.choose(3) {
		outer, relative := scope, g.live[g.someID()].parent
		if g.choose(2) == 0 {
			clauses = append(clauses, reflectq.ChildOf(relative))
			scope = func(id store.ID) bool { return outer(id) && !relative.IsZero() && g.live[id].parent == relative }
		} else {
			clauses = append(clauses, reflectq.DescendantOf(relative))
			scope = func(id store.ID) bool { return outer(id) && g.isBelow(id, relative) }
		}
	}
	if g.choose(3) == 0 {
		outer, list := scope, make([]store.ID, g.choose(30))
		for i := range list {
			list[i] = g.someID()
		}
		clauses = append(clauses, reflectq.Among(list))
		scope = func(id store.ID) bool { return outer(id) && slices.Contains(list, id) }
		before = func(a, b store.ID) bool { return slices.Index(list, a) < slices.Index(list, b) }
	}
	switch then := (state{live: maps.Clone(g.live)}); g.choose(3) {
	case 0:
		clauses = append(clauses, reflectq.OrderBy(func(a, b *store.Flags) int { return cmp.Compare(*a, *b) }))
		before = func(a, b store.ID) bool {
			return cmp.Or(cmp.Compare(then.live[a].flags, then.live[b].flags), a.Compare(b)) < 0
		}
	case 1:
		clauses = append(clauses, reflectq.ParentsFirst())
		before = func(a, b store.ID) bool { return !then.isBelow(a, b) }
	}
	if g.choose(3) == 0 {
		return clauseQuery(func(r record) bool { return r.flags&1 == 0 }, append(clauses, reflectq.NoFlags(1))...), scope, before
	}
	if g.choose(3) == 0 {
		return query{func(record) bool { return true }, func(w *store.World, body func(store.ID, Value) bool) {
			reflectq.EachView[gearView](w, clauses...)(func(v gearView) bool { return body(onlyIf(v.Gear == reflectq.Get[Gear](w, v.ID), v.ID), v.Value) })
		}}, scope, before
	}
	return clauseQuery(func(r record) bool { return !r.marked }, append(clauses, reflectq.Without[Mark]())...), scope, before
}

func (g *game) loop() {
	l := &loop{allowed: map[store.ID]bool{}, due: map[store.ID]bool{}}
	q, scope, before := g.chooseQuery(l)
	for id, r := range g.live {
		if l.allowed[id] = scope(id); scope(id) && q.matches(r) && (l.withOff || g.isOn(id)) {
			l.due[id] = true
		}
	}
	var visited []store.ID
	g.loops = append(g.loops, l)
	defer func() { g.loops = g.loops[:len(g.loops)-1] }()

	visits, stopAt, byPanic := 0, 1+g.choose(80), g.choose(2) == 0
	recovering(func() {
		q.run(g.w, func(id store.ID, value Value) bool {
			g.must(l.allowed[id], "visited twice, or though spawned since", id)
			g.must(g.alive(id) && q.matches(g.live[id]), "visited though it does not match now", id)
			g.must(l.withOff || g.isOn(id), "visited though it is off", id)
			g.must(value == g.live[id].value, "stale value", id)
			g.must(!slices.ContainsFunc(visited, func(earlier store.ID) bool { return !before(earlier, id) }), "out of order", id)
			visited = append(visited, id)
			delete(l.allowed, id)
			g.trace = append(g.trace, id)
			if visits++; visits < 12 {
				g.nest()
			}
			if visits == stopAt && byPanic {
				panic(errLeftEarly)
			}
			return visits != stopAt
		})
	})
	for id := range l.due {
		g.must(visits == stopAt || !l.allowed[id] || !g.alive(id), "not visited", id)
	}
}

// recovering calls f, and swallows the test's own panic.
func recovering(f func()) {
	defer func() {
		if r := recover(); r != nil && r != any(errLeftEarly) {
			panic(r)
		}
	}()
	f()
}
