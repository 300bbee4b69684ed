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

// in returns the inside of w. The other packages convert it in the same way.
func (w *World) in() *world.World { return (*world.World)(w) }

// An Option configures [NewWorld].
type Option struct {
	strict bool
	like   *World
}

// Like makes a world that knows the types that w knows, and so can load what w can. It takes over nothing else.
func Like(w *World) Option {
	if w == nil {
		world.Panicf("store.Like: the world is nil; pass the one whose types to take")
	}
	return Option{like: w}
}

// Strict makes a world for development and tests, in which mistakes show on the
// first frame. Every [World.Flush] panics on what [World.Check] finds, then moves
// all rows and zeroes the old ones. A pointer kept across a Flush thus reads
// zeros, and a non-zero write through one from the frame before panics at the next Flush.
//
// Flush then allocates, and takes time in proportion to the world. The order of entities is the same.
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

// Get returns the T that id names, or nil if it is dead or no T. It also reaches
// a T that the entity embeds. The pointer is good until the next Flush.
// Get takes constant time and does not allocate.
func Get[T AnyEntity](w *World, id ID) *T {
	return inline(func() *T {
		if reflect.TypeFor[T]().Kind() != reflect.Struct { // a constant
			mustBeEntity("store.Get", reflect.TypeFor[T]())
		}
		return (*T)(w.in().GetAs(mem.KeyOf[T](), ids.ID(id)))
	})
}

// inline is mem.Inline for code that uses that in turn, which the compiler would take for recursion.
func inline[T any](f func() *T) *T { return f() }

// Alive reports whether id names an entity that has not been despawned.
func (w *World) Alive(id ID) bool { return w.in().Alive(ids.ID(id)) }

// Lookup returns a pointer to the entity that id names, as its own type, or nil
// if it is dead. The pointer is good until the next Flush.
func (w *World) Lookup(id ID) any {
	if t, row := w.in().Find(ids.ID(id)); t != nil {
		return t.Box(row)
	}
	return nil
}

// Len returns the number of live entities.
func (w *World) Len() int { return w.in().Len() }

// All yields every entity as [World.Lookup] returns it: types by name, each in slice order.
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

// Flush packs the world: afterwards each entity type, each column and each sidecar
// type is one slice without holes, and vacated memory is zeroed. It may reorder rows,
// and it ends every pointer into the world. Call it once a frame, outside any loop.
//
// Its amortised cost follows what changed, not the size of the world. A world
// that is never flushed is correct, but keeps growing.
//
// Flush panics inside a hook, SpawnN or Parallel, and a loop that goes on after it panics.
func (w *World) Flush() { w.in().Flush() }

// Shrink makes the next Flush give spare memory back. What stays is 24 bytes for
// each slot ever used, which keep dead IDs dead.
func (w *World) Shrink() { w.in().Shrink() }

// Compact makes the saves of a world that has shrunk cost about what its living entities do. A save lists every free
// slot with its generation; Compact sorts the slots and raises them to one generation, so that they are saved as
// ranges. Dead IDs stay dead. It changes which IDs are issued next, and so the hash: lockstep peers call it together.
// Pointers stay good.
func (w *World) Compact() { w.in().Compact() }

// Check walks the whole world and returns what is wrong with it, or nil. It finds
// the bugs that the store survives but cannot prevent: an entity overwritten as a
// whole, a written ID, and a sidecar or column field set by hand. Each finding names the
// entity and the remedy. Check changes nothing.
func (w *World) Check() error { return w.in().Check() }
