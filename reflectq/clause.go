package reflectq

import (
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/store"
)

// A Clause narrows or orders a query. An entity must satisfy all of a query's
// clauses. Making one does not allocate, and the zero Clause does nothing.
type Clause struct {
	kind     clauseKind
	flags    store.Flags
	key      mem.Key
	part     *Part
	relative ids.ID
	among    []store.ID
	compare  func(a, b mem.Addr) int
}

type clauseKind uint8

const (
	noClause clauseKind = iota

	// These depend only on types, and so are part of a plan.
	withClause
	withoutClause
	exclusiveClause
	orderClause

	hasFlagsClause
	noFlagsClause
	inClause
	childClause
	descendantClause
	amongClause
	parentsClause
	disabledClause

	typedClauses = hasFlagsClause
)

// With keeps the entities that have the term F, without yielding it.
func With[F any]() Clause { return Clause{kind: withClause, key: mem.KeyOf[F]()} }

// Without keeps the entities that lack the term F.
func Without[F any]() Clause { return Clause{kind: withoutClause, key: mem.KeyOf[F]()} }

// Exclusive keeps the entities that have no fragment besides those the query
// names. It does not count the entity's own type, the embedded structs that hold
// store.Entity (their other fields do count), the contents of store.Entity or of
// a fragment named, or sidecars that are not attached.
func Exclusive() Clause { return Clause{kind: exclusiveClause, key: mem.KeyOf[Clause]()} }

// HasFlags keeps the entities that have all of the given flags.
func HasFlags(all store.Flags) Clause { return Clause{kind: hasFlagsClause, flags: all} }

// NoFlags keeps the entities that have none of the given flags.
func NoFlags(anyOf store.Flags) Clause { return Clause{kind: noFlagsClause, flags: anyOf} }

// IncludeDisabled has a query take in the entities that are off, too: those that are disabled, or below one that is.
func IncludeDisabled() Clause { return Clause{kind: disabledClause} }

// ChildOf keeps the entities that are children of id when the loop begins. It visits them in the order of
// [store.World.Children], unless another clause gives an order or names a subtree. A zero or dead ID matches nothing.
func ChildOf(id store.ID) Clause { return Clause{kind: childClause, relative: ids.ID(id)} }

// DescendantOf keeps the entities that are below id when the loop begins, not id
// itself. A zero or dead ID matches nothing.
func DescendantOf(id store.ID) Clause { return Clause{kind: descendantClause, relative: ids.ID(id)} }

// Among keeps the entities in a list, and visits them in its order, once each. It reads the list when the
// loop begins, and skips the dead; an empty one matches nothing. [OrderBy] and [ParentsFirst] reorder it.
// With [In], a part visits the listed entities that are its own.
func Among(ids []store.ID) Clause { return Clause{kind: amongClause, among: ids} }

// ParentsFirst has each entity come after all of its ancestors that match, as the tree is when the
// loop begins. It otherwise keeps the order: an ancestor only moves up to just before its first descendant.
//
// The loop panics if it also has [In].
func ParentsFirst() Clause { return Clause{kind: parentsClause} }

// OrderBy keeps the entities that have the fragment F, and visits them in the
// order of compare, which is as for slices.SortFunc and must not change the world.
// It sorts what matches when the loop begins, so an entity that comes to match later is not visited. Ties are broken by
// the next OrderBy and then by ID, so two entities with equal keys never swap places.
//
// The loop panics if F is a pointer or an interface, or if it also has [In].
func OrderBy[F any](compare func(a, b *F) int) Clause {
	return Clause{kind: orderClause, key: mem.KeyOf[F](), compare: mem.Untyped(compare)}
}

// In keeps the entities of one part. The first loop of a call of [Parallel] gives each part
// an even, consecutive share of its rows, whatever the machine. Later loops keep those
// entities with their parts, and share out the others.
func In(part *Part) Clause { return Clause{kind: inClause, part: part} }
