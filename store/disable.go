package store

import "github.com/entities/entities/internal/ids"

// Disable switches an entity off, and with it all that is below it: a sword in a bag, a room that is not loaded.
// It ignores a dead ID, runs no hook, and costs what the subtree holds.
//
// An entity that is off is alive. Lookups by ID, Len, [World.All], [World.Children] and Clear still have it, and it is
// saved and copied as it is. Every other loop and count leaves it out, unless a query has reflectq.IncludeDisabled.
// In a running loop, one that goes off before its turn is not visited, and one that comes on perhaps is.
func (w *World) Disable(id ID) { w.in().SetDisabled("store.Disable", ids.ID(id), true) }

// Enable undoes the entity's own [World.Disable]. It stays off for as long as an ancestor is disabled.
func (w *World) Enable(id ID) { w.in().SetDisabled("store.Enable", ids.ID(id), false) }

// Enabled reports whether an entity is alive, and neither it nor an ancestor is disabled. It takes constant time.
func (w *World) Enabled(id ID) bool { return w.in().Alive(ids.ID(id)) && !w.in().IsOff(ids.ID(id)) }
