package world

import (
	"errors"

	"github.com/entities/entities/internal/ids"
)

// SetParent makes child the last child of parent, or leaves it without one if parent is zero.
func (w *World) SetParent(child, parent ids.ID) error {
	w.guard("store.SetParent", nil, child, parent)
	switch {
	case !w.Alive(child):
		return errors.New("the child is dead; pass a live entity")
	case parent.IsZero():
		w.tree.Unlink(child)
	case !w.Alive(parent):
		return errors.New("the parent is dead; pass a live entity, or the zero ID for none")
	case w.tree.Parent(child) == parent:
	case w.tree.Contains(child, parent):
		return errors.New("the parent is the child or one of its descendants, which would make a cycle; pick a parent outside the child's subtree")
	default:
		w.tree.Unlink(child)
		w.tree.Link(child, parent)
	}
	w.spreadSwitch(child)
	return nil
}

// MoveChild moves a child to the given index among its siblings, or to the end if the index is past the end.
func (w *World) MoveChild(child ids.ID, index int) error {
	w.guard("store.MoveChild", nil, child)
	parent := w.tree.Parent(child)
	switch {
	case !w.Alive(child):
		return errors.New("the child is dead; pass a live entity")
	case parent.IsZero():
		return errors.New("the entity has no parent, and so no siblings; give it one with SetParent")
	case index < 0:
		return errors.New("the position is negative; pass 0 for the first")
	}
	w.tree.Unlink(child)
	w.link(child, parent, w.tree.Child(parent, index))
	return nil
}

// MoveBefore puts a child before one of its siblings, or last if next is zero.
func (w *World) MoveBefore(child, next ids.ID) {
	parent := w.tree.Parent(child)
	w.tree.Unlink(child)
	w.link(child, parent, next)
}

func (w *World) link(child, parent, next ids.ID) {
	if next.IsZero() {
		w.tree.Link(child, parent)
	} else {
		w.tree.LinkBefore(child, next)
	}
}

// AppendFamilies is ids.Tree.AppendFamilies for the live entities.
func (w *World) AppendFamilies(families []ids.Family, children []ids.ID) ([]ids.Family, []ids.ID) {
	return w.tree.AppendFamilies(families, children, w.Alive)
}

// Links returns a counter that increases whenever the tree changes.
func (w *World) Links() uint64 { return w.tree.Changes() }

// Parent returns the parent of id, or the zero ID. An entity keeps its links until the hooks of its despawn have run.
func (w *World) Parent(id ids.ID) ids.ID { return w.tree.Parent(id) }

// AppendChildren appends at most n of the children of id, in order.
func (w *World) AppendChildren(list []ids.ID, id ids.ID, n int) []ids.ID {
	return w.tree.AppendChildren(list, id, n)
}

// AppendDescendants appends everything below id, each parent before its children.
func (w *World) AppendDescendants(to []ids.ID, id ids.ID) []ids.ID {
	return w.tree.AppendDescendants(to, id)
}

// EachChild yields the children that id has now, except those despawned before their turn.
func (w *World) EachChild(id ids.ID, yield func(ids.ID) bool) {
	if !w.Alive(id) || !w.tree.Has(id) {
		return
	}
	list, flushes, began := w.lists.Take(), w.flushes, w.Now()
	defer w.lists.Put(list)
	list.IDs = w.tree.AppendChildren(list.IDs[:0], id, ids.MaxSlots)
	for _, child := range list.IDs {
		// A child whose row is newer than the loop has changed type by Become, and is skipped.
		if t, row := w.Find(child); t != nil && row < t.RowsAt(began) && !yield(child) {
			return
		}
		if w.flushes != flushes {
			RefuseFlushed("the children of " + id.String())
		}
	}
}
