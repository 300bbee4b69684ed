package core

import (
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
