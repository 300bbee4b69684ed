package reflectq

import (
	"reflect"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/world"
	"github.com/entities/entities/store"
)

// OnAdd has hook called whenever an entity is spawned with F, or F is attached,
// until remove is called. F is any fragment: a field's type, a sidecar, an entity
// type, or store.Entity for every entity.
//
// Hooks run at once, in the order registered, and may do anything but Flush. If
// one panics, the change is completed without the remaining hooks; if one removes
// or replaces something, the OnAdd hooks still due for that are dropped. So an
// OnRemove can come for a value whose OnAdd never ran.
// Reset, and loading or restoring a snapshot, run none.
//
// OnAdd panics if F is a pointer or an interface. It also panics, as do later
// spawns of such a type, if an entity type has F more than once.
func OnAdd[F any](w *store.World, hook func(id store.ID, f *F)) (remove func()) {
	return addHook("reflectq.OnAdd", w, world.Added, hook)
}

// OnRemove is [OnAdd] for an entity that is despawned with F, or has F detached.
// Overwriting a sidecar is a remove, whose hooks get a copy of the old value that
// lasts for the call, and then an add.
//
// A despawn first marks the whole subtree dead, and then runs hooks, children
// first. In those hooks f, the entity's sidecars, World.Parent and Pool.Get still
// see the entity whole; other lookups and all loops do not see it.
func OnRemove[F any](w *store.World, hook func(id store.ID, f *F)) (remove func()) {
	return addHook("reflectq.OnRemove", w, world.Removed, hook)
}

func addHook[F any](op string, w *store.World, event world.Event, hook func(store.ID, *F)) (remove func()) {
	fragment := reflect.TypeFor[F]()
	world.MustBeFragment(op, fragment)
	if hook == nil {
		world.Panicf("%s[%v]: the hook is nil; pass a function", op, fragment)
	}
	return (*world.World)(w).AddHook(op, event, fragment, func(id ids.ID, f mem.Addr) { hook(store.ID(id), (*F)(f)) })
}
