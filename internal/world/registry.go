package world

import (
	"cmp"
	"maps"
	"reflect"
	"slices"

	"github.com/entities/entities/fragment"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/plan"
)

// Table returns the table of an entity type, and creates it if the type is not known yet. It panics if typ is not a
// valid entity type. A reader may call it, because a new table is inactive, and loops see only active tables.
func (w *World) Table(op string, typ reflect.Type) *Table {
	w.mu.Lock()
	defer w.mu.Unlock()
	if t := w.known[typ]; t != nil {
		return t
	}
	layout, err := fragment.OfType(typ)
	if err != nil {
		Panicf("%s[%v]: %w", op, typ, err)
	}
	s := plan.Of(typ)
	if s.Bases == 0 {
		Panicf("%s[%v]: %v is not an entity; embed store.Entity in it", op, typ, typ)
	}
	w.Now() // moves the clock off zero, which is the stamp of an unmarked table
	t := &Table{number: inactive, key: inactive << 32, base: s.BaseOffset, layout: layout}
	t.list.Init(s)
	t.indirect = len(s.Sidecars)+len(s.Columns) > 0
	t.deep = s.Deep(plan.Spawned)
	t.references, t.onlyReferences = s.References()
	for _, f := range append([]plan.Field{{Embedded: true, Declared: s}}, s.All...) {
		if f.HoldsBase() {
			t.bases = append(t.bases, base{mem.KeyOfType(f.Declared.Go), f.Offset})
		}
	}
	for _, f := range s.Sidecars {
		t.sidecars = append(t.sidecars, Place{Offset: f.Offset, Pool: w.pool(f.Type.Go), Origin: InPool})
	}
	if w.known == nil {
		w.known, w.rows = map[reflect.Type]*Table{}, map[string]any{}
	}
	w.known[typ], w.rows[typ.String()], w.knownList = t, t.list.Slice(), nil
	return t
}

// Pool returns the pool of a sidecar type. A reader may call it.
func (w *World) Pool(typ reflect.Type) *Pool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.pool(typ)
}

func (w *World) pool(typ reflect.Type) *Pool {
	if w.pools == nil {
		w.pools = map[reflect.Type]*Pool{}
	}
	if w.pools[typ] == nil {
		w.pools[typ], w.poolList = new(Pool), nil
		w.pools[typ].set.Init(plan.Of(typ))
	}
	return w.pools[typ]
}

// NumKnown returns len(w.Known()), without sorting the tables.
func (w *World) NumKnown() int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return len(w.known)
}

// Known returns every table, active or not, in query order. A slice that it has returned never changes.
func (w *World) Known() []*Table {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.knownList == nil {
		w.knownList = slices.SortedFunc(maps.Values(w.known), compareTables)
	}
	return w.knownList
}

// Pools returns every pool, ordered as tables are.
func (w *World) Pools() []*Pool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.poolList == nil {
		w.poolList = slices.SortedFunc(maps.Values(w.pools), func(a, b *Pool) int { return compareTypes(a.Type(), b.Type()) })
	}
	return w.poolList
}

// activate makes t active, unless it is already: it gives t a number, and calls the watchers. Only a change to the
// world activates a table, and the watchers update their query plans at once. So readers never need to check whether a
// plan is stale.
func (w *World) activate(t *Table) {
	if t.number != inactive {
		return
	}
	w.tables = append(mem.Lengthen(w.tables, 1), t)
	w.heads = append(mem.Lengthen(w.heads, 1), Head{Key: t.Key(), First: t.list.First().Addr, Size: t.list.Size()})
	t.number = uint32(len(w.tables) - 1)
	t.key, w.knownList = uint64(t.number)<<32, nil // the number can affect the order of knownList
	w.sorted = InsertSorted(w.sorted, t, func(t *Table) *Table { return t })
	for _, sidecar := range t.sidecars {
		p := sidecar.Pool
		if p.users++; p.users == 1 {
			w.activePools = append(w.activePools, p)
		}
		p.fields = mem.Lengthen(p.fields, len(w.tables))
		p.fields[t.number] = sidecar.Offset + 1
	}
	w.bindHooks(t)
	for _, watch := range w.watchers {
		watch(t)
	}
}

// Watch calls watch for each active table now, and later for each table that becomes active.
func (w *World) Watch(watch func(*Table)) {
	for _, t := range w.sorted {
		watch(t)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.watchers = append(w.watchers, watch)
}

// InsertSorted inserts v into list, which is in the query order of the tables that the function table returns. It never
// changes the existing elements of list, since a running loop may be reading them.
func InsertSorted[T any](list []T, v T, table func(T) *Table) []T {
	i, _ := slices.BinarySearchFunc(list, table(v), func(e T, t *Table) int { return compareTables(table(e), t) })
	if i == len(list) {
		return append(list, v)
	}
	return slices.Insert(slices.Clip(list), i, v)
}

func compareTables(a, b *Table) int {
	if order := compareTypes(a.Type(), b.Type()); order != 0 || a == b {
		return order
	}
	// Only types declared inside functions can share a name and a package.
	return cmp.Or(cmp.Compare(a.layout.String(), b.layout.String()), cmp.Compare(a.number, b.number))
}

func compareTypes(a, b reflect.Type) int {
	return cmp.Or(cmp.Compare(a.Name(), b.Name()), cmp.Compare(a.PkgPath(), b.PkgPath()), cmp.Compare(a.String(), b.String()))
}
