// Package core holds the data of a world, which the public packages share:
// slots, tables and pools, and the counters that keep loops honest. What is done
// with that data belongs to them.
package core

import (
	"fmt"
	"reflect"
	"sync"
	"sync/atomic"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/scratch"
	"github.com/entities/entities/internal/tree"
	"github.com/entities/entities/internal/typeid"
)

// World is the inside of a store.World. The zero World is empty.
//
// For every live row r of table t, Slots.All[t.Owners[r].Index()] is
// its SlotOf.
type World struct {
	// Epoch moves whenever a run of rows that a loop holds may have become wrong.
	Epoch   uint64
	Flushes uint64 // how often pointers and loops have been ended

	Slots       ids.Slots
	Tables      []*Table // active tables by Number; entry 0 is nil
	Sorted      []*Table // active tables in query order; replaced, never changed, for the sake of running loops
	ActivePools []*Pool  // those that an active table has a field for

	Tree tree.Tree

	DirtyTables []*Table // changed since the last Flush
	DirtyPools  []*Pool

	Strict    bool
	Parallels atomic.Int32 // calls of Parallel that are running parts
	Deferring atomic.Int32 // and those that are running deferred functions

	Dying  []Dying  // a stack, since a hook may despawn
	Unborn []ids.ID // for each SpawnN in progress, the entity whose init is running; it has no hooks yet
	Lists  scratch.Shelf[List]

	// Cache holds what the public packages make per type parameter: stores, plans and the like.
	Cache typeid.Map[any]

	clock atomic.Uint64 // see Now

	hooks     []*Hook
	callbacks int          // hooks and SpawnN calls in progress
	attached  []attachment // made since the outermost of them began

	// Readers may meet a type or a query for the first time, so mu guards these.
	mu        sync.Mutex
	tables    map[reflect.Type]*Table
	pools     map[reflect.Type]*Pool
	followers []func(*Table)
	watchers  []func(*Table)
}

// Dying is an entity whose despawn is running hooks: it is dead, but its slot is not yet free.
type Dying struct {
	ID         ids.ID
	Table, Row uint32
}

// A List is the working memory of a loop that collects its entities first.
type List struct {
	IDs, Spare []ids.ID
	Keyed      []Keyed
}

// Keyed is an entity with the fragment that it is sorted by.
type Keyed struct {
	Key mem.Addr
	ID  ids.ID
}

// Header has the layout of store.Entity.
type Header struct {
	ID    ids.ID
	Flags uint32
	Alive bool
}

// Panicf reports a bug in the calling program.
func Panicf(format string, args ...any) { panic(fmt.Errorf(format, args...)) }

// Frozen reports whether changes are forbidden, because Parallel is running.
func (w *World) Frozen() bool { return w.Parallels.Load() != 0 }

// RefuseFrozen panics for a change that was tried while Frozen.
func RefuseFrozen(format string, args ...any) {
	Panicf("%s: the world cannot change inside reflectq.Parallel; make the change in part.Defer", fmt.Sprintf(format, args...))
}

// MustBeIdle panics unless op, which moves rows, may run now.
func (w *World) MustBeIdle(op string) {
	if w.Frozen() || w.Deferring.Load() > 0 || w.callbacks > 0 {
		Panicf("%s: rows cannot move inside a hook, SpawnN or reflectq.Parallel; call it from the main loop, between systems", op)
	}
}

// EndLoops tells every running loop that rows have moved.
func (w *World) EndLoops() {
	w.Epoch++
	w.Flushes++
}

// Settle notes that every table and pool is packed.
func (w *World) Settle() {
	for _, t := range w.DirtyTables {
		t.dirty, t.stamp, t.marks = false, 0, t.marks[:0]
		t.deadBefore.Store(0)
	}
	for _, p := range w.DirtyPools {
		p.dirty = false
	}
	w.DirtyTables, w.DirtyPools = w.DirtyTables[:0], w.DirtyPools[:0]
}

// DropScratch gives back the working memory that is kept for reuse. The world must be idle and about to Settle.
func (w *World) DropScratch() {
	w.Dying, w.attached = nil, nil
	w.Lists.Drop()
	for _, t := range w.Sorted {
		t.marks = nil
	}
}

// Locate returns the table and address of a live entity, or nils.
func (w *World) Locate(id ids.ID) (*Table, mem.Addr) {
	slot := w.Slots.Find(id)
	if slot == nil {
		return nil, nil
	}
	t := w.Tables[slot.Table()]
	return t, t.At(int(slot.Row))
}

// Cached returns the world's one *T, which build makes on first use. Build must not call Cached.
func Cached[T any](w *World, build func() *T) *T {
	key := typeid.Of[T]()
	if v, ok := w.Cache.Get(key).(*T); ok {
		return v
	}
	return w.Cache.Ensure(key, func() any { return build() }).(*T)
}
