package world

import (
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
)

// SpawnN spawns a batch of n entities of t. It lends each entity to init, which fills it in place, and may also change
// the world. During that loan the entity is alive and has its ID and its columns, but is unborn: no hook has run for
// it.
func (w *World) SpawnN(t *Table, n int, init func(i int, entity mem.Addr)) {
	w.Reserve("store.SpawnN", t, n)
	outer := w.beginBatch()
	defer w.endBatch(outer)
	if init == nil {
		init = func(int, mem.Addr) {}
	}
	for i := 0; i < n; {
		w.prepareRow(t)
		blanks := min(t.list.MakeBlanks(n-i), w.slots.Room())
		i = w.lendBlanks(t, i, i+blanks, init)
	}
}

// lendBlanks spawns the entities of a batch that are numbered [i, end), in rows that MakeBlanks has prepared. It
// returns the number of the next entity to spawn.
//
// Usually init only writes to its entity, and then there is nothing left to do. But init may change the world, begin a
// loop, or set a column or sidecar field, and the type may need a deep copy or have hooks. In those cases the entity
// goes through Finish, as in any other spawn, and lendBlanks returns early.
func (w *World) lendBlanks(t *Table, i, end int, init func(int, mem.Addr)) int {
	revision := w.revision
	needsFinish := t.deep || t.hooked(Added)
	for entity := t.list.At(t.list.Len()); ; entity = mem.Add(entity, t.list.Size()) {
		id, row := w.slots.Issue(), t.list.Len()
		w.slots.All[id.Index()] = t.slotOf(id, row)
		t.list.PushBlank(id)
		header := t.Header(entity)
		header.Set(id)
		w.unborn = id
		init(i, entity)
		i++
		if needsFinish || w.revision != revision || t.stamp != w.clock.Load() || t.list.Len() != row+1 ||
			t.indirect && !t.list.KeepsPointers(entity) {
			if id := t.list.Owners()[row]; w.endLoan(t, entity) {
				w.Finish(t, id, entity)
			}
			return i
		}
		if !header.Alive || header.ID != w.unborn { // init has assigned the whole entity
			header.Set(w.unborn)
		}
		if i == end {
			w.unborn = ids.ID{}
			return i
		}
	}
}

// beginBatch begins a SpawnN. If that is inside the init of another SpawnN, it returns the entity that the outer call
// has lent, which stays unborn. Otherwise it returns the zero ID.
func (w *World) beginBatch() (outer ids.ID) {
	outer, w.unborn = w.unborn, ids.ID{}
	if !outer.IsZero() {
		w.holdBack(outer)
	}
	w.callbacks++
	return outer
}

// endLoan ends the loan of an entity to init. It reports whether the entity is still alive, and has not become another
// type.
func (w *World) endLoan(t *Table, entity mem.Addr) (alive bool) {
	alive = w.Alive(w.unborn)
	if (t.deep || t.indirect) && alive {
		w.vetLoan(t, entity)
	}
	w.unborn = ids.ID{}
	return alive
}

// vetLoan does for a lent entity what Prepare does for a template: it refuses stale pointers that init has left in the
// entity, and unshares its slices and maps.
func (w *World) vetLoan(t *Table, entity mem.Addr) {
	// Unless the world is strict, check only if init has assigned a whole other entity. Otherwise the pointers are the
	// entity's own, or were set one by one.
	if w.strict || t.Header(entity).ID != w.unborn {
		w.refuseStale("store.SpawnN", t, entity)
	}
	t.unshare("store.SpawnN", entity)
	row := int(w.slots.All[w.unborn.Index()].Row)
	if !t.list.HasColumns() || t.list.Linked(row) {
		return
	}
	// A column field may point at the cell of an earlier column, which Finish could overwrite before it has read it.
	// Point such a field at a copy.
	columns := t.Plan().Columns
	for i := range columns {
		f, v := &columns[i], t.Plan().At(entity)
		for k := 0; k < i && v.Field(f).Addr() != t.list.Cell(f.Lane, row); k++ {
			if uintptr(v.Field(f).Addr())-uintptr(t.list.Cell(k+1, row)) < columns[k].Type.Size {
				v.Declared(f).Point(v.Field(f).Copy())
			}
		}
	}
}

// endBatch ends a SpawnN. It despawns an entity that is still lent, as after a panic in init. Then it makes outer, the
// result of beginBatch, the lent entity again.
func (w *World) endBatch(outer ids.ID) {
	defer func() {
		w.unborn = ids.ID{}
		if w.heldBack[outer] { // unless it has since become another type
			w.claimHooks(outer)
			w.unborn = outer
		}
		w.leave()
	}()
	w.Despawn(w.unborn)
}
