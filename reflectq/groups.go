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

// Groups finds entities by a key, such as a name, a grid cell or the entity that they refer to. It shows the world as
// of its last Update.
//
// The world holds no reference to a Groups, so there is nothing to close. Only one goroutine at a time may use a
// Groups, except that any number of goroutines may call Get at once.
type Groups[K comparable] struct {
	tracker
	// rekey calls the key function for each entity of a span, and notes the keys that have changed. First is the index
	// in the shadow of the span's first entity.
	rekey   func(span track.Span, first int)
	shadow  track.Shadow[K]
	groups  track.Groups[K]
	updates uint64
	// updating is set during Update, and stays set if the key function panics. The shadow then holds keys that the
	// groups do not reflect, so the next Update rebuilds both.
	updating bool
}

// GroupBy returns the entities that have the fragment F and satisfy the clauses, grouped by the result of calling key
// on that fragment:
//
//	attackers := reflectq.GroupBy(w, func(t *Target) store.ID { return t.ID })
//
// The key function must not change the world. An entity whose key is not equal to itself, such as a NaN, is in no
// group. GroupBy panics if F is a pointer or an interface, or if it is given the clause [In], [OrderBy] or
// [ParentsFirst].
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

// move sets the key of the shadow's i'th entity, and notes the change of group. It does nothing if the entity already
// has that key.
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

// Update brings the groups up to date. It calls the key function for every matching entity. Once its buffers have grown
// to their working size, Update allocates only when a group is created or grows. If the key function panics, the groups
// stay as they were.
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

// Get returns the sorted IDs of the entities whose key is k, or nil if there are none. The slice is read-only, and
// valid until the next Update. Get does not allocate.
func (g *Groups[K]) Get(k K) []store.ID { return mem.Cast[store.ID](g.groups.Get(k)) }

// Len returns the number of groups. Every group has at least one entity.
func (g *Groups[K]) Len() int { return g.groups.Len() }

// All yields each key with its IDs, as Get returns them. The groups are ordered by their lowest ID. All panics if the
// loop's body calls Update and the loop then continues.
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
