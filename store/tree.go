package store

import (
	"fmt"
	"iter"

	"github.com/entities/entities/internal/core"
	"github.com/entities/entities/internal/ids"
)

// SetParent makes child the last child of parent, or leaves it without one if
// parent is the zero ID. A child that has that parent already keeps its place.
// Despawning a parent despawns its descendants.
//
// A dead ID or a cycle is an error, and changes nothing.
func (w *World) SetParent(child, parent ID) error {
	if w.core.Frozen() {
		core.RefuseFrozen("store.SetParent(%v, %v)", child, parent)
	}
	tree, c, p := &w.core.Tree, ids.ID(child), ids.ID(parent)
	switch {
	case !w.Alive(child):
		return fmt.Errorf("store.SetParent(%v, %v): the child is dead; pass a live entity", child, parent)
	case parent.IsZero():
		tree.Unlink(c)
	case !w.Alive(parent):
		return fmt.Errorf("store.SetParent(%v, %v): the parent is dead; pass a live entity, or the zero ID for none", child, parent)
	case tree.Parent(c) == p:
	case tree.Contains(c, p):
		return fmt.Errorf("store.SetParent(%v, %v): the parent is the child or one of its descendants, which would make a cycle; "+
			"pick a parent outside the child's subtree", child, parent)
	default:
		tree.Unlink(c)
		tree.Link(c, p)
	}
	return nil
}

// Parent returns the parent of id, or the zero ID if it has none or is dead. In
// the hooks of a despawn it still answers for the entities being despawned.
func (w *World) Parent(id ID) ID { return ID(w.core.Tree.Parent(ids.ID(id))) }

// Children yields the children that id has when the loop begins, in the order
// in which they were added, except those despawned before their turn.
func (w *World) Children(id ID) iter.Seq[ID] {
	return func(yield func(ID) bool) { w.eachChild(id, yield) }
}

func (w *World) eachChild(id ID, yield func(ID) bool) {
	c := &w.core
	if !w.Alive(id) || !c.Tree.Has(ids.ID(id)) {
		return
	}
	list := c.Lists.Take()
	defer c.Lists.Put(list)
	list.IDs = c.Tree.AppendChildren(list.IDs[:0], ids.ID(id))
	flushes := c.Flushes
	for _, child := range list.IDs {
		if w.Alive(ID(child)) && !yield(ID(child)) {
			return
		}
		if c.Flushes != flushes {
			core.RefuseFlushed("the children of " + id.String())
		}
	}
}
