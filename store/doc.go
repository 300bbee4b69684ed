// Package store keeps a game's entities: plain structs that embed [Entity],
// with one contiguous slice per type.
//
//	type Player struct {
//		store.Entity
//		Position fragment.Position
//	}
//
//	w := store.NewWorld()
//	hero := store.Spawn(w, Player{})
//	for p := range store.EachEntity[Player](w) { ... }
//	w.Flush() // once a frame
//
// # Pointers
//
// A pointer to an entity, a column's value or a sidecar is valid until the next [World.Flush]. Nothing moves between
// two flushes, however much is spawned or despawned. To keep an entity for longer, keep its [ID] or a [Ref].
//
// A row is one element of a type's slice. So that nothing has to move, a despawn leaves a dead row (a hole) behind, and
// new rows that do not fit in the slice go to a separate overflow block. Flush packs the live rows into one slice
// again.
//
// # Loops
//
// Changes take effect at once, and the body of a loop may do anything but Flush. A loop visits the entities that were
// alive when the loop began, once each. It skips an entity that is despawned before its turn, that is, before the loop
// reaches it. Loops nest, and leaving a loop early needs no clean-up. The order of a loop depends only on the sequence
// of changes and flushes.
//
// # Goroutines
//
// Any number of goroutines may loop, look up and write to different entities at once. A structural change (spawn,
// despawn, attach, detach, setting a parent, flush) needs exclusive access: no other goroutine may use the world
// meanwhile.
//
// # Failures
//
// Absence is a result, bad data is an error, and a bug in the calling program
// is a panic. A refused call changes nothing.
package store
