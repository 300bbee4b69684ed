// Package world implements store.World, and makes every structural change to it. Other packages only read, and fill the
// rows that they are handed.
//
// These terms are used throughout:
//
//   - A reader is code that only reads the world, and so may run at the same time as other readers.
//   - A table is known once its type has been mentioned, and active once it has held an entity.
//   - Query order is the order in which queries visit tables: by the name of the type, and then by its package.
//   - An argument op is the name of the public operation, such as "store.Spawn", for the message of a panic.
//
// The package maintains these invariants:
//
//   - A slot and its row agree: for every live row r of a table t, the slot of r's owner is t.slotOf(owner, r).
//   - A sidecar field and its pool agree: the owner of each live value is alive, and its field points at the value.
//   - A pool knows the table and the row of each live value's owner.
//   - A column field points at its row's cell.
//   - An entity's row and the rows of its sidecars are off exactly if the entity or an ancestor is disabled.
//   - The epoch increases whenever a row dies, moves, or is switched off or on.
//   - Nothing changes while the world is frozen.
package world

import (
	"fmt"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/plan"
)

// A World holds entities. The zero World is empty.
type World struct {
	epoch    uint64
	revision uint64
	flushes  uint64
	resets   uint64

	slots       ids.Slots
	tables      []*Table // the active tables, by number; entry 0 is nil
	heads       []Head   // parallel to tables
	sorted      []*Table // the active tables in query order; see InsertSorted
	activePools []*Pool  // the pools that an active table has a field for
	tree        ids.Tree
	lineage     lineage
	// disabled has, for each slot, the generation of the entity there if it is disabled, or was when it died.
	disabled []uint32
	switches uint64

	dirtyTables    []*Table // changed since the last Flush
	dirtyPools     []*Pool
	strict, shrink bool

	freezes atomic.Int32
	pins    atomic.Int32
	clock   atomic.Uint64 // see Now

	hooks     hookList
	hooksMade uint64
	callbacks int             // how many hooks and SpawnN batches are in progress
	attached  attachments     // made since the outermost of those callbacks began
	dying     []dying         // a stack, since a hook may despawn
	removals  []removal       // a stack, since a hook may remove a fragment
	unborn    ids.ID          // the entity that the innermost SpawnN has lent to init; see isUnborn
	heldBack  map[ids.ID]bool // the other unborn entities, as of outer batches and of a Copy
	copier    *copier
	subtree   []ids.ID // working memory

	lists    mem.Shelf[List]
	cache    mem.Map[any]    // what is made once per type parameter: stores, plans and the like
	byKey    mem.Map[*Table] // the types that Spawn has met
	indexOf  mem.Map[*Index] // by fragment
	lastKey  mem.Key         // of the type last spawned, which spares the next spawn a lookup
	lastType *Table

	// Concurrent readers may meet a type or a query for the first time, so mu guards the fields below.
	mu        sync.Mutex
	known     map[reflect.Type]*Table
	pools     map[reflect.Type]*Pool
	knownList []*Table // known, in query order; nil until it is asked for
	poolList  []*Pool  // pools, sorted in the same way; nil until it is asked for
	indexes   []*Index
	watchers  []func(*Table)
	rows      map[string]any // only for debuggers: each type's rows as a *[]T, by the type's name
}

// Panicf reports a bug in the calling program.
func Panicf(format string, args ...any) { panic(fmt.Errorf(format, args...)) }

// SetStrict makes every Flush check the world and move all rows.
func (w *World) SetStrict() { w.strict = true }

// Epoch returns a counter that increases whenever a run of rows that a loop holds may have become invalid.
func (w *World) Epoch() uint64 { return w.epoch }

// Counter returns the counter that a loop must check between entities, to learn that its run may be invalid. Usually
// that is the epoch. A loop that has looked ahead at which sidecars its entities have passes withSidecars, and gets the
// revision. The revision increases with the epoch, and also when a sidecar is attached.
func (w *World) Counter(withSidecars bool) *uint64 {
	if withSidecars {
		return &w.revision
	}
	return &w.epoch
}

// endRuns invalidates the run of every running loop, so that the loop looks up its next entity afresh.
func (w *World) endRuns() {
	w.epoch++
	w.revision++
}

// Flushes returns how often the rows have been packed, as by Flush or Replace. Each time invalidates all pointers into
// the world, and all running loops.
func (w *World) Flushes() uint64 { return w.flushes }

// Tables returns the active tables, in query order. A slice that it has returned never changes.
func (w *World) Tables() []*Table { return w.sorted }

// Freeze forbids changes until Thaw. Readers may call it, and calls nest.
func (w *World) Freeze() {
	w.Now() // sends the next spawn down the slow path, which has the guard
	w.freezes.Add(1)
}

// Thaw undoes Freeze.
func (w *World) Thaw() { w.freezes.Add(-1) }

// Pin forbids whatever moves rows, until Unpin.
func (w *World) Pin() { w.pins.Add(1) }

// Unpin undoes Pin.
func (w *World) Unpin() { w.pins.Add(-1) }

// guard panics if the world is frozen. It is called at the start of a change. The arguments describe the call for the
// message, as in op[typ](args).
func (w *World) guard(op string, typ *plan.Type, args ...ids.ID) {
	if w.freezes.Load() != 0 {
		refuseFrozen(op, typ, args)
	}
}

func refuseFrozen(op string, typ *plan.Type, args []ids.ID) {
	if typ != nil {
		op += "[" + typ.Go.String() + "]"
	}
	var texts []string
	for _, id := range args {
		texts = append(texts, id.String())
	}
	if texts != nil {
		op += "(" + strings.Join(texts, ", ") + ")"
	}
	Panicf("%s: the world cannot change inside reflectq.Parallel or the comparison of a Sort; "+
		"make the change in part.Defer, or after the Sort", op)
}

// MustBeIdle panics if rows may not move now: the world is frozen or pinned, or a hook or a SpawnN is in progress.
func (w *World) MustBeIdle(op string) {
	if w.freezes.Load() != 0 || w.pins.Load() != 0 || w.callbacks > 0 {
		Panicf("%s: rows cannot move inside a hook, SpawnN or reflectq.Parallel, or in the comparison of a Sort; "+
			"call it from the main loop, between systems", op)
	}
}

// Cache returns the world's cache of values that are made once per type parameter. See Cached.
func (w *World) Cache() *mem.Map[any] { return &w.cache }

// Cached returns the world's single value of type *T, and calls build to make it on first use. The function build must
// not call Cached.
func Cached[T any](w *World, build func() *T) *T {
	key := mem.KeyOf[T]()
	if v, ok := w.cache.Get(key).(*T); ok {
		return v
	}
	return w.cache.Ensure(key, func() any { return build() }).(*T)
}
