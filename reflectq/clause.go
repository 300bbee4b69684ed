package reflectq

import (
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/store"
)

// A Clause narrows or orders a query. An entity must satisfy all of a query's clauses. Making a Clause does not
// allocate, and the zero Clause does nothing.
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

	// These clauses depend only on types, and so are part of a query's cached plan.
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

// Exclusive keeps the entities that have no fragments other than those that the query names in its terms, in [With] or
// in [OrderBy]. The following do not count as other fragments:
//
//   - the entity's own type
//   - store.Entity and its fields
//   - an embedded struct that holds store.Entity, such as store.Actor (but its other fields, such as Name, do count)
//   - the fields inside a fragment that the query names
//   - a sidecar that is not attached
func Exclusive() Clause { return Clause{kind: exclusiveClause, key: mem.KeyOf[Clause]()} }

// HasFlags keeps the entities that have all of the given flags.
func HasFlags(all store.Flags) Clause { return Clause{kind: hasFlagsClause, flags: all} }

// NoFlags keeps the entities that have none of the given flags.
func NoFlags(anyOf store.Flags) Clause { return Clause{kind: noFlagsClause, flags: anyOf} }

// IncludeDisabled makes a query also visit the entities that are off: entities that are disabled, or have a disabled
// ancestor.
func IncludeDisabled() Clause { return Clause{kind: disabledClause} }

// ChildOf keeps the entities that are children of id when the loop begins. The loop visits them in the order of
// [store.World.Children], unless another clause sets an order (as [Among] and [OrderBy] do) or selects a subtree (as
// [DescendantOf] does). A zero or dead ID matches nothing.
func ChildOf(id store.ID) Clause { return Clause{kind: childClause, relative: ids.ID(id)} }

// DescendantOf keeps the entities that are descendants of id when the loop begins. That excludes id itself. A zero or
// dead ID matches nothing.
func DescendantOf(id store.ID) Clause { return Clause{kind: descendantClause, relative: ids.ID(id)} }

// Among keeps the entities that are listed in ids, and visits them in the order of the list, once each. The list is
// read when the loop begins. Dead IDs are skipped, and an empty list matches nothing. [OrderBy] and [ParentsFirst]
// override the order of the list. With [In], a part visits only the listed entities that belong to that part.
func Among(ids []store.ID) Clause { return Clause{kind: amongClause, among: ids} }

// ParentsFirst makes the loop visit each entity after all of its matching ancestors, going by the tree as it is when
// the loop begins. The order is otherwise unchanged: an ancestor that would come too late moves to just before its
// first descendant.
//
// The loop panics if the query also has [In].
func ParentsFirst() Clause { return Clause{kind: parentsClause} }

// OrderBy keeps the entities that have the fragment F, and visits them sorted by compare. Compare works as in
// slices.SortFunc, and must not change the world. The matching entities are sorted when the loop begins, so an entity
// that starts to match later is not visited. Ties are broken by the next OrderBy and then by ID, so two entities with
// equal keys never swap places.
//
// The loop panics if F is a pointer or an interface, or if the query also has [In].
func OrderBy[F any](compare func(a, b *F) int) Clause {
	return Clause{kind: orderClause, key: mem.KeyOf[F](), compare: mem.Untyped(compare)}
}

// In keeps the entities that belong to one part of a call of [Parallel]. The first loop in the call splits its rows
// into equal, consecutive shares, one for each part; the split is the same on every machine. In later loops of the
// call, an entity that already has a part stays with that part, and the remaining entities are shared out.
func In(part *Part) Clause { return Clause{kind: inClause, part: part} }
