package reflectq

import (
	"reflect"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/world"
	"github.com/entities/entities/store"
)

// OnAdd registers hook to be called whenever an entity is spawned with F, or has an F sidecar attached. Calling remove
// unregisters the hook. F is any fragment: a field's type, a sidecar, an entity type, or store.Entity for every entity.
//
// Hooks run during the call that makes the change, in the order in which they were registered, and may do anything but
// Flush. If a hook panics, the change is completed without the remaining hooks. If a hook removes or replaces a value,
// the OnAdd hooks that have not yet run for that value are skipped. So an OnRemove hook can be called for a value that
// the OnAdd hooks never saw. World.Reset runs no hooks, and neither does loading or restoring a snapshot.
//
// OnAdd panics if F is a pointer or an interface, or if an entity type in the world has F more than once. If such a
// type first appears after the hook is registered, spawning that type panics.
func OnAdd[F any](w *store.World, hook func(id store.ID, f *F)) (remove func()) {
	return addHook("reflectq.OnAdd", w, world.Added, hook)
}

// OnRemove is like [OnAdd], but hook is called when an entity with F is despawned, or has its F sidecar detached.
// Overwriting a sidecar counts as a removal followed by an addition. In that case the OnRemove hooks get a copy of the
// old value, which is valid only during the call.
//
// A despawn first marks the whole subtree dead, and then runs the hooks, children first. Inside those hooks the dying
// entity can still be read through f, its sidecar fields, World.Parent and Pool.Get. Other lookups and all loops treat
// it as gone.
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
