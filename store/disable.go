package store

import "github.com/entities/entities/internal/ids"

// Disable switches an entity off, together with all its descendants. Use it for a sword in a bag, or a room that is not
// loaded. Disable ignores a dead ID, runs no hook, and takes time in proportion to the size of the subtree.
//
// An entity is "off" while it or one of its ancestors is disabled. Such an entity is still alive: lookups by ID, Len,
// [World.All], [World.Children] and Clear include it, and saves and copies keep it along with its disabled state. Every
// other loop and count leaves it out, unless a query has the clause reflectq.IncludeDisabled.
//
// A running loop does not visit an entity that goes off before its turn. It may or may not visit an entity that is
// switched on during the loop.
func (w *World) Disable(id ID) { w.in().SetDisabled("store.Disable", ids.ID(id), true) }

// Enable undoes a call of [World.Disable] on this entity. The entity still stays off for as long as an ancestor is
// disabled.
func (w *World) Enable(id ID) { w.in().SetDisabled("store.Enable", ids.ID(id), false) }

// Enabled reports whether an entity is alive, and neither it nor an ancestor is disabled. It takes constant time.
func (w *World) Enabled(id ID) bool { return w.in().Alive(ids.ID(id)) && !w.in().IsOff(ids.ID(id)) }
