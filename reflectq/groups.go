package reflectq

import (
	"iter"
	"reflect"
	"slices"

	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/track"
	"github.com/entities/entities/internal/world"
	"github.com/entities/entities/store"
)

// Groups finds entities by a key: by name, by grid cell, or by whom they refer to. It shows the world as of its last
// Update.
//
// The world does not know of it, so there is nothing to close. It is for one goroutine at a time, though any number may
// call Get.
type Groups[K comparable] struct {
	tracker
	rekey   func(span track.Span, first int) // calls the key function for a span, which begins at that place in the shadow
	shadow  track.Shadow[K]
	groups  track.Groups[K]
	updates uint64
	// updating stays set if a key function panics. The shadow is then ahead of the groups, and must start over.
	updating bool
}

// GroupBy returns the entities that have the fragment F and satisfy the clauses, grouped by what key makes of it:
//
//	attackers := reflectq.GroupBy(w, func(t *Target) store.ID { return t.ID })
//
// Key must not change the world. An entity whose key is not equal to itself, as a NaN is not, is in no group.
// GroupBy panics if F is a pointer or an interface, and on the clauses [In], [OrderBy] and [ParentsFirst].
func GroupBy[F any, K comparable](w *store.World, key func(*F) K, clauses ...Clause) *Groups[K] {
	const op = "reflectq.GroupBy"
	if key == nil {
		world.Panicf("%s[%v]: the key function is nil; pass one", op, reflect.TypeFor[F]())
	}
	if slices.ContainsFunc(clauses, func(c Clause) bool { return c.kind == orderClause || c.kind == parentsClause }) {
		world.Panicf("%s[%v]: OrderBy and ParentsFirst make no sense here, since a group is always sorted by ID; "+
			"drop the clause, and order a group when you loop over it with Among", op, reflect.TypeFor[F]())
	}
	g := &Groups[K]{tracker: newTracker(op, w, mem.KeyOf[grouped[F]](), groupQuery, clauses)}
	g.rekey = func(span track.Span, first int) {
		keys, filled := g.shadow.Values[first:][:span.Len], g.shadow.Filled(first, span.Len)
		for i := range keys {
			if k := key((*F)(span.At(i))); k != keys[i] || i >= filled {
				g.move(first+i, k)
			}
		}
	}
	g.Update()
	return g
}

type grouped[F any] watched[F]

func groupQuery(key reflect.Type) query { return fragmentQuery("reflectq.GroupBy", key) }

// move gives the i'th entity of the shadow a key, which may be the one that it has.
func (g *Groups[K]) move(i int, key K) {
	s := &g.shadow
	if !s.Blank(i) {
		if key == s.Values[i] {
			return
		}
		g.groups.Note(s.IDs[i], track.Leaves, s.Values[i])
	}
	g.groups.Note(s.IDs[i], track.Joins, key)
	s.Set(i, key)
}

// Update brings the groups up to date. It calls the key function for every match, and once warm it does
// not allocate unless groups come or grow. If the key function panics, the groups stay as they were.
func (g *Groups[K]) Update() {
	s := &g.shadow
	if g.updating {
		*s = track.Shadow[K]{}
		g.groups.NoteAllLeave()
	}
	g.updating = true
	g.updates++
	var c cursor
	if survey(&g.tracker, &c, s) {
		for _, i := range s.Gone {
			g.groups.Note(s.IDs[i], track.Leaves, s.Values[i])
		}
		s.Commit()
	}
	for i, update := 0, g.updates; i < len(s.IDs); {
		span := c.span(s.IDs[i:])
		if span.First != nil {
			g.rekey(span, i)
		}
		c.mustNotBeFlushed()
		g.mustNotBeUpdated(update, "its key function")
		i += span.Len
	}
	g.groups.Apply()
	g.updating = false
}

func (g *Groups[K]) mustNotBeUpdated(since uint64, by string) {
	if g.updates != since {
		g.updating = true
		world.Panicf("reflectq.Groups[%v]: %s called Update, which changes the groups under it; call Update before or after", reflect.TypeFor[K](), by)
	}
}

// Get returns the IDs with a key, sorted, or nil. They are read-only, and good until the next Update. Get does not
// allocate.
func (g *Groups[K]) Get(k K) []store.ID { return mem.Cast[store.ID](g.groups.Get(k)) }

// Len returns the number of groups. None is empty.
func (g *Groups[K]) Len() int { return g.groups.Len() }

// All yields each key with what Get returns for it, in the order of their first IDs. It panics if the body calls Update
// and goes on.
func (g *Groups[K]) All() iter.Seq2[K, []store.ID] {
	return func(yield func(K, []store.ID) bool) {
		for i, update := 0, g.updates; i < g.groups.Len(); i++ {
			key, list := g.groups.At(i)
			if !yield(key, mem.Cast[store.ID](list)) {
				return
			}
			g.mustNotBeUpdated(update, "the body of All")
		}
	}
}
