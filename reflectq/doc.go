// Package reflectq queries a world across entity types.
//
//	for pos, vel := range reflectq.EachWith[*Position, Velocity](w) {
//		pos.X += vel.X * dt
//	}
//
// # Terms
//
// A query's type arguments are its terms. The query matches the entities that have all of its terms. The form of a term
// says what the loop yields for each entity:
//
//	*F             points into the entity, its column or its sidecar
//	F              is a copy, made when the entity's turn comes
//	store.ID       is the entity's own ID
//	*store.Entity  is its base
//	an interface   matches every type whose pointer implements it, and is that pointer
//
// Package fragment says which field of an entity is its F. A [Clause] narrows a query further. inspect.Explain says why
// a term does not match.
//
// Any other type is treated as a fragment F. So a store.Ref term matches entities that have a field of that type; it is
// not the entity's own Ref. A view struct that is passed to Each instead of [EachView] is also treated as a fragment,
// unless the struct has a field tagged optional, in which case the query panics.
//
// # Loops
//
// The body of a loop may do anything but Flush. A loop visits the entities that were alive when the loop began, once
// each. An entity's turn is the moment when the loop reaches it. An entity that is despawned before its turn is
// skipped. Flags and sidecars are tested at the entity's turn, but an entity that gains a sidecar during the loop may
// or may not be visited.
//
// A query that involves no sidecar, tree or order visits the types sorted by Go name and then by import path, and the
// entities of each type in slice order. The order of any other query is reproducible but unspecified.
//
// # Cost
//
// There is nothing to register. A query is planned on first use, and the plan picks up types that appear later. After
// that, a loop does no reflection. If the iterator is called directly in a range statement, the loop does not allocate
// and is inlined into its caller. A query that requires a sidecar walks that sidecar's pool instead of the entity
// types, unless the types have fewer entities than the pool has values.
package reflectq
