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
// A pointer to an entity, a column's value or a sidecar is good until the next [World.Flush].
// Nothing moves between two flushes, however much is spawned or despawned. To
// keep an entity for longer, keep its [ID] or a [Ref].
//
// # Loops
//
// Changes show at once, and a loop may do anything but Flush. It visits the
// entities that were alive when it began, once each, except those despawned
// before their turn. Loops nest, and leaving one early needs no clean-up. The
// order depends only on the sequence of changes and flushes.
//
// # Goroutines
//
// Any number of goroutines may loop, look up and write to different entities at
// once. A change (spawn, despawn, attach, detach, parent, flush) needs the world alone.
//
// # Failures
//
// Absence is a result, bad data is an error, and a bug in the calling program
// is a panic. A refused call changes nothing.
package store
