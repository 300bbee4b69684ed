package store

import (
	"iter"
	"reflect"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/world"
)

// A World holds entities of any number of types. It must not be copied.
type World world.World

// in converts w to the internal type that implements it. The other public packages make the same conversion.
func (w *World) in() *world.World { return (*world.World)(w) }

// An Option configures [NewWorld].
type Option struct {
	strict bool
	like   *World
}

// Like makes the new world know the entity types that w knows, so that it can load the same snapshots as w. Nothing
// else is taken from w: no entities, hooks or options.
func Like(w *World) Option {
	if w == nil {
		world.Panicf("store.Like: the world is nil; pass the one whose types to take")
	}
	return Option{like: w}
}

// Strict makes a world for development and tests, in which mistakes show on the first frame. Every [World.Flush] first
// panics if [World.Check] finds a problem. It then moves all rows to new memory and zeroes the old memory. So a pointer
// that is kept across a Flush reads zeros. Writing anything but zero through a pointer from the previous frame makes
// the next Flush panic.
//
// In a strict world, Flush allocates, and takes time in proportion to the size of the world. The order of entities is
// the same as without Strict.
func Strict() Option { return Option{strict: true} }

// NewWorld returns an empty world.
func NewWorld(options ...Option) *World {
	w := new(World)
	for _, option := range options {
		if option.strict {
			w.in().SetStrict()
		}
		if option.like != nil {
			for _, t := range option.like.in().Known() {
				w.in().Table("store.Like", t.Type())
			}
		}
	}
	return w
}

// Get returns the entity that id names as a *T. If the entity is of another type that embeds T, Get returns a pointer
// to the embedded T. It returns nil if the entity is dead, or neither is nor embeds a T. The pointer is valid until the
// next Flush. Get takes constant time and does not allocate.
func Get[T AnyEntity](w *World, id ID) *T {
	return inline(func() *T {
		if reflect.TypeFor[T]().Kind() != reflect.Struct { // decided at compile time
			mustBeEntity("store.Get", reflect.TypeFor[T]())
		}
		return (*T)(w.in().GetAs(mem.KeyOf[T](), ids.ID(id)))
	})
}

// inline is a duplicate of mem.Inline, for a closure that itself calls mem.Inline. The compiler would take nested calls
// of the same function for recursion, and would not inline them.
func inline[T any](f func() *T) *T { return f() }

// Alive reports whether id names an entity that has not been despawned.
func (w *World) Alive(id ID) bool { return w.in().Alive(ids.ID(id)) }

// Lookup returns a pointer to the entity that id names, such as a *Player, or nil if the entity is dead. The pointer is
// valid until the next Flush.
func (w *World) Lookup(id ID) any {
	if t, row := w.in().Find(ids.ID(id)); t != nil {
		return t.Box(row)
	}
	return nil
}

// Len returns the number of live entities.
func (w *World) Len() int { return w.in().Len() }

// All yields every entity as [World.Lookup] returns it. It visits the types in the order of their names, and the
// entities of each type in slice order.
func (w *World) All() iter.Seq2[ID, any] {
	return func(yield func(ID, any) bool) {
		began := w.in().Now()
		for _, t := range w.in().Tables() {
			walk := w.in().Walk(t.Rows())
			for walk.Limit = t.RowsAt(began); walk.Next(1); walk.Row++ {
				if !yield(ID(walk.Owners()[0]), t.Box(walk.Row)) {
					return
				}
			}
		}
	}
}

// Flush packs the world: afterwards each entity type, each column and each sidecar type is one slice without holes, and
// vacated memory is zeroed. Flush may reorder rows, and it invalidates every pointer into the world. Call it once a
// frame, outside any loop.
//
// The amortised cost of Flush is in proportion to what has changed, not to the size of the world. A world that is never
// flushed works correctly, but its memory keeps growing.
//
// Flush panics inside a hook, SpawnN or reflectq.Parallel. If the body of a loop calls Flush and the loop then
// continues, the loop panics.
func (w *World) Flush() { w.in().Flush() }

// Shrink makes the next Flush release spare memory. The world still keeps 24 bytes for each ID slot ever used, because
// it needs them to keep dead IDs dead.
func (w *World) Shrink() { w.in().Shrink() }

// Compact makes saves smaller for a world that once had many more entities than it has today. A save lists every free
// ID slot with its generation, and that list can outweigh the live entities. Compact sorts the free slots and raises
// them all to the highest generation among them, so that they are saved as ranges. A save then costs about what the
// live entities cost.
//
// Dead IDs stay dead, and pointers stay valid. Compact changes which IDs are issued next, and therefore the world's
// hash, so lockstep peers must all call it at the same point.
func (w *World) Compact() { w.in().Compact() }

// Check walks the whole world and returns an error that describes what is wrong with it, or nil. It finds the bugs that
// the store survives but cannot prevent: overwriting an entity as a whole, writing to its ID, and assigning a sidecar
// or column field directly. Each finding names the entity and the remedy. Check changes nothing.
func (w *World) Check() error { return w.in().Check() }
