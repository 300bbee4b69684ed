// Package reflectq queries a world across entity types.
//
//	for pos, vel := range reflectq.EachWith[*Position, Velocity](w) {
//		pos.X += vel.X * dt
//	}
//
// # Terms
//
// A query's type arguments are its terms. It matches the entities that have all of them.
//
//	*F             points into the entity, its column or its sidecar
//	F              is a copy, made when the entity's turn comes
//	store.ID       is the entity's own ID
//	*store.Entity  is its base
//	an interface   matches every type whose pointer implements it, and is that pointer
//
// Package fragment says which field of an entity is its F. A [Clause] narrows a query
// further. Any other type is taken for a fragment, also a store.Ref. So is a struct meant for
// [EachView], unless it has an optional field, which panics. inspect.Explain says why a term does not match.
//
// # Loops
//
// A loop may do anything but Flush. It visits the entities that were alive when
// it began, once each, except those despawned before their turn. Flags and
// sidecars are tested when the entity's turn comes; one that gains a sidecar
// mid-loop may or may not be visited.
//
// A query that involves no sidecar, tree or order visits types by Go name, then
// import path, each in slice order. Other orders are reproducible but unspecified.
//
// # Cost
//
// There is nothing to register. A query is planned on first use, and the plan
// picks up types that appear later. After that a loop does no reflection, and
// ranged directly it does not allocate and is inlined into its caller. A query
// that needs a sidecar walks that sidecar's pool, and not the types, unless the types have fewer entities.
package reflectq
