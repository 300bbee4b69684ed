// Package spatial finds entities by where they are in a plane.
//
//	index := spatial.New(w, func(b *Body) spatial.Box { return spatial.Point(b.X, b.Y) })
//	index.Update() // once a frame, after things have moved
//	for item := range index.Within(x, y, 10) { ... }
//
// There is no cell size and no map size. An index stays fast for a crowd in one corner, a stray far away, and a few
// huge boxes among small ones. Results and their order follow from the world at the last Update, and not from earlier
// ones or from the processor.
package spatial

import (
	"errors"
	"reflect"
	"slices"

	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/world"
	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/store"
)

// An Item is an entity as it was at the last Update. It is read-only, and good until the next.
type Item struct {
	ID    store.ID
	Flags store.Flags
	Box   Box
}

// An Index shows where entities were at its last Update. The world does not know of it, so there is nothing to close.
//
// Any number of goroutines may search it at once. Searches nest, and the body of one may change the world. Once warm,
// neither Update nor a search allocates.
type Index struct {
	tree
	gather  func(into *harvest)
	harvest harvest
	updates uint64
	hits    mem.Shelf[[]hit]
}

// A harvest is the items of one Update, in the order of the query.
type harvest struct {
	usual, far []Item // see Box.isUsual
	extent     extent // of the usual
}

// New returns an index of the entities that have the fragment F and satisfy the clauses, each with the box that bounds
// gives it. It leaves out those whose box is empty, and is up to date when it is made.
//
// Bounds must not change the world. New panics if it is nil, or if F is a pointer or an interface.
func New[F any](w *store.World, bounds func(*F) Box, clauses ...reflectq.Clause) *Index {
	if bounds == nil {
		world.Panicf("spatial.New[%v]: the bounds function is nil; pass one", reflect.TypeFor[F]())
	}
	world.MustBeFragment("spatial.New", reflect.TypeFor[F]())
	clauses = slices.Clone(clauses)
	x := &Index{gather: func(into *harvest) { gather(w, bounds, clauses, into) }}
	x.Update()
	return x
}

func gather[F any](w *store.World, bounds func(*F) Box, clauses []reflectq.Clause, into *harvest) {
	usual, far, covered := into.usual[:0], into.far[:0], noExtent
	for entity, fragment := range reflectq.EachWith[*store.Entity, *F](w, clauses...) {
		usual = append(usual, Item{}) // and filled in place, which takes a third less time than a copy
		item := &usual[len(usual)-1]
		item.ID, item.Flags, item.Box = entity.ID, entity.Flags, bounds(fragment)
		if item.Box.isUsual() {
			covered.add(&item.Box)
			continue
		}
		if !item.Box.isEmpty() {
			far = append(far, *item)
		}
		usual = usual[:len(usual)-1]
	}
	*into = harvest{usual, far, covered}
}

// Update brings the index up to date. It calls the bounds function for every match, and if that panics, the index stays
// as it was. It must not run beside a search, and a search whose body calls it panics unless it ends there.
func (x *Index) Update() {
	x.gather(&x.harvest)
	x.updates++
	x.build(&x.harvest)
}

// Len returns the number of items.
func (x *Index) Len() int { return len(x.items) }

// mustBeCurrent panics if there has been an Update since a search began.
func (x *Index) mustBeCurrent(since uint64) {
	if x.updates != since {
		panic(errUpdated)
	}
}

// goesOn takes the result of a search's body, and returns it. A search may end after an Update, but not go on.
func (x *Index) goesOn(wantsMore bool, since uint64) bool {
	if wantsMore {
		x.mustBeCurrent(since)
	}
	return wantsMore
}

var errUpdated = errors.New("spatial.Index: a search went on after its body called Update, which replaces the items; " +
	"call Update before or after")
