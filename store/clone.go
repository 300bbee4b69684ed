package store

import (
	"reflect"

	"github.com/entities/entities/internal/core"
	"github.com/entities/entities/internal/deepcopy"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/shape"
)

// Clone spawns a deep copy of an entity and returns its ID, or the zero ID if id
// is dead. Slices, maps and sidecars are copied; other pointers, and whatever an
// interface holds, are shared. The copy has the same parent, already when its
// hooks run, and no children.
//
// Clone panics if a slice or map in the entity contains itself.
func (w *World) Clone(id ID) ID {
	c := &w.core
	if c.Frozen() {
		core.RefuseFrozen("store.Clone(%v)", id)
	}
	t, original := c.Locate(ids.ID(id))
	if t == nil {
		return ID{}
	}
	// The copy is made outside the world, so that a failure changes nothing.
	value := copyDeeply(id, t.Type, original)
	for _, sidecar := range t.Sidecars {
		attached := sidecar.Pool.Find(ids.ID(id))
		if attached != nil {
			attached = copyDeeply(id, sidecar.Pool.Type, attached)
		}
		*sidecar.Pointer(value) = attached
	}

	clone, row := w.newRow(t)
	t.Assign(row, value)
	if parent := w.Parent(id); !parent.IsZero() {
		c.Tree.Link(clone, ids.ID(parent))
	}
	w.finishSpawn(t, clone, row)
	return ID(clone)
}

func copyDeeply(owner ID, typ reflect.Type, original mem.Addr) mem.Addr {
	value := reflect.New(typ)
	value.Elem().Set(mem.Value(typ, original))
	if err := new(deepcopy.Copier).Unshare(shape.Of(typ), value.UnsafePointer()); err != nil {
		core.Panicf("store.Clone(%v): in %v, %w", owner, typ, err)
	}
	return value.UnsafePointer()
}
