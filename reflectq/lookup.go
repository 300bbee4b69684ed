package reflectq

import (
	"reflect"

	"github.com/entities/entities/internal/bridge"
	"github.com/entities/entities/internal/core"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/store"
)

// Get returns the fragment F of an entity of any type, or nil if it is dead or
// has none. The pointer is good until the next Flush. Get panics if F is a
// pointer or an interface, or if the entity has F more than once.
func Get[F any](w *store.World, id store.ID) *F { return indexOf[F]("reflectq.Get", w).Get(id) }

// As returns a pointer to the entity as the interface I. The result is false if
// the entity is dead or its pointer does not implement I. As panics if I is not an interface.
func As[I any](w *store.World, id store.ID) (I, bool) {
	if typ := reflect.TypeFor[I](); typ.Kind() != reflect.Interface {
		core.Panicf("reflectq.As[%v]: the type argument is not an interface; use reflectq.Get for a fragment", typ)
	}
	entity, ok := w.Lookup(id).(I)
	return entity, ok
}

// An Index finds the fragment F in entities of any type. It stays valid for as
// long as its world, so a hot path can keep it.
type Index[F any] struct{ index }

// The lists of an index are by table Number, and cover every active table.
type index struct {
	w       *core.World
	first   []mem.Addr // the fragment in the table's first row, if that is where it is
	entries []indexEntry
}

type indexEntry struct {
	core.Place
	inRow     bool
	ambiguity error
}

// Of returns the index of F. It panics if F is a pointer or an interface.
func Of[F any](w *store.World) *Index[F] { return indexOf[F]("reflectq.Of", w) }

func indexOf[F any](op string, w *store.World) *Index[F] {
	return core.Cached(inside(w), func() *Index[F] {
		x := new(Index[F])
		x.watch(op, inside(w), reflect.TypeFor[F]())
		return x
	})
}

// inside is for generic code, into which an internal package is inlined only through a plain function.
func inside(w *store.World) *core.World { return bridge.Core(w) }

func (x *index) watch(op string, w *core.World, fragment reflect.Type) {
	mustBeFragment(op, fragment)
	x.w = w
	follow := func(t *core.Table) {
		var first mem.Addr
		if e := x.entries[t.Number]; e.inRow && t.Head.Cap > 0 {
			first = mem.Add(t.Head.Addr, e.Offset)
		}
		x.first = core.PutAt(x.first, t.Number, first)
	}
	w.Follow(follow)
	w.Watch(func(t *core.Table) {
		place, found, err := t.Find(fragment)
		x.entries = core.PutAt(x.entries, t.Number, indexEntry{place, found && err == nil && place.Pool == nil, err})
		follow(t)
	})
}

// Get is [Get] for an index in hand. It takes constant time and does not allocate.
func (x *Index[F]) Get(id store.ID) *F { return (*F)(x.find(id)) }

func (x *index) find(id store.ID) mem.Addr {
	return inline(func() mem.Addr {
		slots, i := x.w.Slots.All, uint(ids.ID(id).Index())
		if i < uint(len(slots)) {
			// The Place of a Far row is past the end of first, and that of a dead slot has nil there.
			slot := &slots[i]
			if place := uint(slot.Place); slot.Generation == ids.ID(id).Generation() && place < uint(len(x.first)) && x.first[place] != nil {
				return mem.Add(x.first[place], uintptr(slot.Offset))
			}
		}
		return x.findElsewhere(id)
	})
}

func (x *index) findElsewhere(id store.ID) mem.Addr {
	t, entity := x.w.Locate(ids.ID(id))
	if t == nil {
		return nil
	}
	switch e := &x.entries[t.Number]; {
	case e.ambiguity != nil:
		core.Panicf("reflectq.Get(%v): %w", id, e.ambiguity)
	case e.inRow:
		return mem.Add(entity, e.Offset)
	case e.Pool != nil:
		return e.Pool.Find(ids.ID(id))
	}
	return nil
}

// mustBeFragment panics unless typ can be the F of a function that hands out a *F.
func mustBeFragment(op string, typ reflect.Type) {
	switch typ.Kind() {
	case reflect.Pointer:
		core.Panicf("%s[%v]: the type argument is the fragment, not a pointer to it; use %v", op, typ, typ.Elem())
	case reflect.Interface:
		core.Panicf("%s[%v]: the type argument is the fragment, not an interface; use reflectq.As or reflectq.Each for that", op, typ)
	}
}
