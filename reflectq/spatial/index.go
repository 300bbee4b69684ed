// Package spatial finds entities by where they are in a plane.
//
//	index := spatial.New(w, func(b *Body) spatial.Box { return spatial.Point(b.X, b.Y) })
//	index.Update() // once a frame, after things have moved
//	for item := range index.Within(x, y, 10) { ... }
//
// There is no cell size or map size to configure. An index stays fast when the entities crowd into one corner, when one
// strays far from the rest, and when a few huge boxes lie among small boxes. Results and their order depend only on the
// state of the world at the last Update. They do not depend on earlier updates, or on the processor.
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

// An Item describes an entity as it was at the last Update. It is read-only, and a pointer to it is valid until the
// next Update.
type Item struct {
	ID    store.ID
	Flags store.Flags
	Box   Box
}

// An Index shows where entities were at its last Update. The world holds no reference to the index, so there is nothing
// to close.
//
// Any number of goroutines may search an index at once. Searches nest, and the loop body of a search may change the
// world. Once the index's buffers have grown to their working size, neither Update nor a search allocates.
type Index struct {
	tree
	gather  func(into *harvest)
	harvest harvest
	updates uint64
	hits    mem.Shelf[[]hit]
}

// A harvest is the items of one Update, in the order of the query.
type harvest struct {
	usual, far []Item // the items whose boxes are within farLimit, and the items whose boxes reach beyond it
	extent     extent // of the usual items
}

// New returns an index of the entities that have the fragment F and satisfy the clauses. The bounds function gives each
// entity's box, and entities whose box is empty are left out. The new index is already up to date.
//
// The bounds function must not change the world. New panics if bounds is nil, or if F is a pointer or an interface.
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
		usual = append(usual, Item{}) // then filled in place, which takes a third less time than copying an Item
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

// Update brings the index up to date. It calls the bounds function for every matching entity. If that function panics,
// the index stays as it was.
//
// Update must not run concurrently with a search. If the loop body of a search calls Update, the loop must end there:
// the search panics if it continues.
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

// goesOn returns wantsMore, the result of a search's loop body. It panics if the body called Update and still wants
// more: a search may end after an Update, but may not continue.
func (x *Index) goesOn(wantsMore bool, since uint64) bool {
	if wantsMore {
		x.mustBeCurrent(since)
	}
	return wantsMore
}

var errUpdated = errors.New("spatial.Index: a search went on after its body called Update, which replaces the items; " +
	"call Update before or after")
