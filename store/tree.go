package store

import (
	"fmt"
	"iter"

	"github.com/entities/entities/internal/ids"
)

// SetParent makes child the last child of parent. If parent is the zero ID, child is left without a parent. A child
// that already has the given parent keeps its place among its siblings. Despawning a parent despawns its descendants.
//
// A dead ID or a cycle is an error, and changes nothing.
func (w *World) SetParent(child, parent ID) error {
	if err := w.in().SetParent(ids.ID(child), ids.ID(parent)); err != nil {
		return fmt.Errorf("store.SetParent(%v, %v): %w", child, parent, err)
	}
	return nil
}

// MoveChild moves child to the given index among its siblings. Index 0 is the first place, and any index past the end
// means the last place. The other siblings keep their order. MoveChild takes time in proportion to the index.
//
// A dead ID, an entity without a parent or a negative index is an error, and changes nothing.
func (w *World) MoveChild(child ID, index int) error {
	if err := w.in().MoveChild(ids.ID(child), index); err != nil {
		return fmt.Errorf("store.MoveChild(%v, %d): %w", child, index, err)
	}
	return nil
}

// Parent returns the parent of id, or the zero ID if the entity has no parent or is dead. As an exception, while the
// OnRemove hooks of a despawn run, Parent still returns the parents of the entities being despawned.
func (w *World) Parent(id ID) ID { return ID(w.in().Parent(ids.ID(id))) }

// Children yields the children that id has when the loop begins, except those despawned before
// their turn. They are in the order in which they were added, unless [World.MoveChild] has changed it.
func (w *World) Children(id ID) iter.Seq[ID] {
	return func(yield func(ID) bool) {
		w.in().EachChild(ids.ID(id), func(child ids.ID) bool { return yield(ID(child)) })
	}
}
