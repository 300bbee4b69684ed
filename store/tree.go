package store

import (
	"fmt"
	"iter"

	"github.com/entities/entities/internal/ids"
)

// SetParent makes child the last child of parent, or leaves it without one if
// parent is the zero ID. A child that has that parent already keeps its place.
// Despawning a parent despawns its descendants.
//
// A dead ID or a cycle is an error, and changes nothing.
func (w *World) SetParent(child, parent ID) error {
	if err := w.in().SetParent(ids.ID(child), ids.ID(parent)); err != nil {
		return fmt.Errorf("store.SetParent(%v, %v): %w", child, parent, err)
	}
	return nil
}

// MoveChild puts child at a position among its siblings: 0 is the first, and any past the end is the last.
// The others keep their order. It takes time in proportion to the position.
//
// A dead ID, an entity without a parent or a negative index is an error, and changes nothing.
func (w *World) MoveChild(child ID, index int) error {
	if err := w.in().MoveChild(ids.ID(child), index); err != nil {
		return fmt.Errorf("store.MoveChild(%v, %d): %w", child, index, err)
	}
	return nil
}

// Parent returns the parent of id, or the zero ID if it has none or is dead. In
// the hooks of a despawn it still answers for the entities being despawned.
func (w *World) Parent(id ID) ID { return ID(w.in().Parent(ids.ID(id))) }

// Children yields the children that id has when the loop begins, except those despawned before
// their turn. They are in the order in which they were added, unless [World.MoveChild] has changed it.
func (w *World) Children(id ID) iter.Seq[ID] {
	return func(yield func(ID) bool) {
		w.in().EachChild(ids.ID(id), func(child ids.ID) bool { return yield(ID(child)) })
	}
}
