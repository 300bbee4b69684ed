package core

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/entities/entities/fragment"
	"github.com/entities/entities/internal/column"
	"github.com/entities/entities/internal/shape"
)

// Table returns the table of an entity type, and so makes the type known. A
// reader may call it: nothing that loops see changes before Activate.
func (w *World) Table(typ reflect.Type) (*Table, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if t := w.tables[typ]; t != nil {
		return t, nil
	}
	layout, err := fragment.OfType(typ)
	if err != nil {
		return nil, err
	}
	if shape.Of(typ).Bases == 0 {
		return nil, fmt.Errorf("%v is not an entity; embed store.Entity in it", typ)
	}
	w.Now() // moves the clock off zero, which is the stamp of an unmarked table
	t := &Table{Column: column.New(typ, layout.Tags().Cap), Number: inactive, Key: inactive << 32, Type: typ, Layout: layout}
	for f := range layout.Fields() {
		if f.Tags.Sidecar {
			t.Sidecars = append(t.Sidecars, Place{f.Offset, w.pool(f.Type.Elem())})
		}
	}
	t.findBases()
	if w.tables == nil {
		w.tables = map[reflect.Type]*Table{}
	}
	w.tables[typ] = t
	return t, nil
}

func (t *Table) findBases() {
	for s := shape.Of(t.Type); ; {
		t.Bases = append(t.Bases, Base{reflect.Zero(reflect.PointerTo(s.Type)).Interface(), t.Base})
		if s.Role == shape.Base {
			return
		}
		f := s.Fields[slices.IndexFunc(s.Fields, func(f shape.Field) bool { return f.HoldsBase() })]
		s, t.Base = f.Shape, t.Base+f.Offset
	}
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
		p := &Pool{Type: typ}
		p.Column = column.New(typ, 0)
		w.pools[typ] = p
	}
	return w.pools[typ]
}

// Known returns every table, active or not, in query order.
func (w *World) Known() []*Table {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.SortedFunc(maps.Values(w.tables), compareTables)
}

// Pools returns every pool, ordered as tables are.
func (w *World) Pools() []*Pool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.SortedFunc(maps.Values(w.pools), func(a, b *Pool) int { return compareTypes(a.Type, b.Type) })
}

// Activate numbers t, unless it has a Number, and shows it to the watchers. It
// is a change, so that readers never need to ask whether their plans are stale.
func (w *World) Activate(t *Table) {
	if t.Active() {
		return
	}
	if w.Tables == nil {
		w.Tables = []*Table{nil}
	}
	t.Number = uint32(len(w.Tables))
	t.Key, w.Tables = uint64(t.Number)<<32, append(w.Tables, t)
	w.Sorted = InsertSorted(w.Sorted, t, func(t *Table) *Table { return t })
	for _, sidecar := range t.Sidecars {
		if sidecar.Pool.fields == nil {
			w.ActivePools = append(w.ActivePools, sidecar.Pool)
		}
		sidecar.Pool.fields = PutAt(sidecar.Pool.fields, t.Number, sidecar.Offset+1)
	}
	t.head = t.Head.Addr
	w.bindHooks(t)
	for _, watch := range w.watchers {
		watch(t)
	}
}

// Watch calls watch for each active table now, and for each other when it is activated.
func (w *World) Watch(watch func(*Table)) {
	for _, t := range w.Sorted {
		watch(t)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.watchers = append(w.watchers, watch)
}

// Follow has follow called for an active table whenever its first block is replaced.
func (w *World) Follow(follow func(*Table)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.followers = append(w.followers, follow)
}

// NoteHead must follow whatever may replace the first block of t.
func (w *World) NoteHead(t *Table) {
	if t.head != t.Head.Addr && t.Active() {
		t.head = t.Head.Addr
		for _, follow := range w.followers {
			follow(t)
		}
	}
}

// InsertSorted adds v to a list in query order. It leaves the elements of the
// list as they were, since a running loop may be reading them.
func InsertSorted[T any](list []T, v T, table func(T) *Table) []T {
	i, _ := slices.BinarySearchFunc(list, table(v), func(e T, t *Table) int { return compareTables(table(e), t) })
	if i == len(list) {
		return append(list, v)
	}
	return slices.Insert(slices.Clip(list), i, v)
}

func compareTables(a, b *Table) int {
	if order := compareTypes(a.Type, b.Type); order != 0 || a == b {
		return order
	}
	// Only types declared inside functions can share a name and a package.
	return cmp.Or(cmp.Compare(a.Layout.String(), b.Layout.String()), cmp.Compare(a.Number, b.Number))
}

func compareTypes(a, b reflect.Type) int {
	return cmp.Or(cmp.Compare(a.Name(), b.Name()), cmp.Compare(a.PkgPath(), b.PkgPath()), cmp.Compare(a.String(), b.String()))
}

// PutAt sets an element of a list that is indexed by table Number, lengthening it if need be.
func PutAt[T any](list []T, number uint32, v T) []T {
	list = append(list, make([]T, max(0, int(number)+1-len(list)))...)
	list[number] = v
	return list
}
