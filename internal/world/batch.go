package world

import (
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
)

// SpawnN spawns n entities of t, and lends each to init, which fills it in place and may change the world meanwhile.
// While it is lent, an entity is alive and has its ID and its columns, but no hook has heard of it.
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

// lendBlanks spawns the entities of a batch from the i'th up to end, in blank rows. It returns the number of the next.
//
// Usually init only writes to its entity, and then there is nothing left to do. If it has changed the world, begun a
// loop or set a column or sidecar field, that entity is finished as any spawn is, and this returns early.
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

// beginBatch returns the entity that a batch around this one has lent, or the zero ID.
func (w *World) beginBatch() (outer ids.ID) {
	outer, w.unborn = w.unborn, ids.ID{}
	if !outer.IsZero() {
		w.holdBack(outer)
	}
	w.callbacks++
	return outer
}

// endLoan reports whether the entity that was lent is still alive, and of its type.
func (w *World) endLoan(t *Table, entity mem.Addr) (alive bool) {
	alive = w.Alive(w.unborn)
	if (t.deep || t.indirect) && alive {
		w.vetLoan(t, entity)
	}
	w.unborn = ids.ID{}
	return alive
}

// vetLoan looks at the pointers that the user's code has left in an entity.
func (w *World) vetLoan(t *Table, entity mem.Addr) {
	if w.strict || t.Header(entity).ID != w.unborn { // else its pointers are its own, or were set one by one
		w.refuseStale("store.SpawnN", t, entity)
	}
	t.unshare("store.SpawnN", entity)
	row := int(w.slots.All[w.unborn.Index()].Row)
	if !t.list.HasColumns() || t.list.Linked(row) {
		return
	}
	// One column may now point at another's cell, which Finish could overwrite before it has read it.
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

// endBatch drops an entity that is still lent, as after a panic, and lends the outer batch's again.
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
