// Package world is the inside of a store.World, and makes every structural change
// to it. Other packages only read, and fill the rows that they are handed. It keeps these true:
//
//   - A slot and its row agree: for every live row r of a table t, the slot of r's owner is t.slotOf(owner, r).
//   - A sidecar field and its pool agree: the owner of each live value is alive, and its field points at the value.
//   - A pool knows the table and the row of each live value's owner.
//   - A column field points at its row's cell.
//   - A row is off, and so are those of its owner's sidecars, exactly if the owner or an ancestor is disabled.
//   - The death of a row moves the epoch, and so does whatever moves or switches rows.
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
	tables      []*Table // the active ones by number; entry 0 is nil
	heads       []Head   // beside tables
	sorted      []*Table // the active ones in query order; replaced, never changed, for the sake of running loops
	activePools []*Pool  // those that an active table has a field for
	tree        ids.Tree
	lineage     lineage
	disabled    []uint32 // by slot: the generation of an entity there that is disabled, or was when it died
	switches    uint64

	dirtyTables    []*Table // changed since the last Flush
	dirtyPools     []*Pool
	strict, shrink bool

	freezes atomic.Int32
	pins    atomic.Int32
	clock   atomic.Uint64 // see Now

	hooks     hookList
	hooksMade uint64
	callbacks int             // hooks and batches in progress
	attached  attachments     // made since the outermost of them began
	dying     []dying         // a stack, since a hook may despawn
	removals  []removal       // likewise
	unborn    ids.ID          // the entity that the innermost SpawnN has lent; it has no hooks yet
	heldBack  map[ids.ID]bool // the others that have none yet: those of outer batches and of a Copy
	copier    *copier
	subtree   []ids.ID // working memory

	lists    mem.Shelf[List]
	cache    mem.Map[any]    // what is made once per type parameter: stores, plans and the like
	byKey    mem.Map[*Table] // the types that Spawn has met
	indexOf  mem.Map[*Index] // by fragment
	lastKey  mem.Key         // of the type last spawned, which spares the next spawn a lookup
	lastType *Table

	// Readers may meet a type or a query for the first time, so mu guards these.
	mu        sync.Mutex
	known     map[reflect.Type]*Table
	pools     map[reflect.Type]*Pool
	knownList []*Table // known, in query order; nil until it is asked for
	poolList  []*Pool  // likewise
	indexes   []*Index
	watchers  []func(*Table)
	rows      map[string]any // only for debuggers: each type's rows as a *[]T, by the type's name
}

// Panicf reports a bug in the calling program.
func Panicf(format string, args ...any) { panic(fmt.Errorf(format, args...)) }

// SetStrict makes every Flush check the world and move all rows.
func (w *World) SetStrict() { w.strict = true }

// Epoch moves whenever a run of rows that a loop holds may have become wrong.
func (w *World) Epoch() uint64 { return w.epoch }

// Counter returns the variable that a loop must watch between entities. That is the epoch, unless the loop has looked
// ahead at which sidecars its entities have. Then it is the revision, which also moves when a sidecar is attached.
func (w *World) Counter(withSidecars bool) *uint64 {
	if withSidecars {
		return &w.revision
	}
	return &w.epoch
}

// endRuns has every running loop look for its next entity afresh.
func (w *World) endRuns() {
	w.epoch++
	w.revision++
}

// Flushes counts how often pointers and loops have been ended.
func (w *World) Flushes() uint64 { return w.flushes }

// Tables returns, in query order, the tables that have held an entity. The list never changes.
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

// guard begins every change. The arguments say what was called, as in op[typ](args).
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

// MustBeIdle panics unless op, which moves rows, may run now.
func (w *World) MustBeIdle(op string) {
	if w.freezes.Load() != 0 || w.pins.Load() != 0 || w.callbacks > 0 {
		Panicf("%s: rows cannot move inside a hook, SpawnN or reflectq.Parallel, or in the comparison of a Sort; "+
			"call it from the main loop, between systems", op)
	}
}

// Cache returns what the world keeps per type parameter.
func (w *World) Cache() *mem.Map[any] { return &w.cache }

// Cached returns the world's one *T, which build makes on first use. Build must not call Cached.
func Cached[T any](w *World, build func() *T) *T {
	key := mem.KeyOf[T]()
	if v, ok := w.cache.Get(key).(*T); ok {
		return v
	}
	return w.cache.Ensure(key, func() any { return build() }).(*T)
}
