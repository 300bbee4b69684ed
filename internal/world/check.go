package world

import (
	"errors"
	"fmt"

	"github.com/entities/entities/internal/ids"
)

// Check walks the whole world and returns what is wrong with it, or nil.
func (w *World) Check() error {
	k := checker{World: w}
	live := 0
	for _, t := range w.sorted {
		for walk := w.Walk(t.Rows()); walk.Next(1); walk.Row++ {
			k.checkEntity(t, walk.Row)
			live++
		}
	}
	for _, p := range w.Pools() {
		for walk := w.Walk(p.Rows()); walk.Next(1); walk.Row++ {
			id := walk.Owners()[0]
			if table, row := w.Find(id); !p.Fits(table) || p.set.Row(id) != walk.Row {
				k.report("the %v in row %d of its pool has no owner %v"+internalBug, p.Type(), walk.Row, id)
			} else if p.ownerTables[walk.Row] != table.number || int(p.ownerRows[walk.Row]) != row {
				k.report("the pool of %v has the wrong row for %v"+internalBug, p.Type(), id)
			} else if p.set.IsOff(walk.Row) != w.IsOff(id) {
				k.report("the %v of %v is not switched as its owner is"+internalBug, p.Type(), id)
			}
		}
	}
	k.checkSlots(live)
	if more := k.found - len(k.findings); more > 0 {
		k.findings = append(k.findings, fmt.Errorf("store.Check: and %d more", more))
	}
	return errors.Join(k.findings...)
}

const (
	maxFindings = 10
	internalBug = "; the store's own records disagree, which points to a data race: changes need the world alone"
)

type checker struct {
	*World
	findings []error
	found    int
}

func (k *checker) report(format string, args ...any) {
	k.found++
	if k.found <= maxFindings {
		k.findings = append(k.findings, fmt.Errorf("store.Check: "+format, args...))
	}
}

func (k *checker) checkEntity(t *Table, row int) {
	id, entity := t.list.Owners()[row], t.list.At(row)
	if slot := k.slots.Find(id); slot == nil || *slot != t.slotOf(id, row) {
		k.report("%v %v is in row %d, but not by its slot"+internalBug, t.Type(), id, row)
	}
	if header := t.Header(entity); header.ID != id || !header.Alive {
		k.report("%v %v: its Entity was overwritten, and its ID field says %v; assign single fields, and never ID, Entity or the whole entity",
			t.Type(), id, header.ID)
	}
	if parent := k.Parent(id); !parent.IsZero() && !k.Alive(parent) {
		k.report("%v %v has the dead parent %v"+internalBug, t.Type(), id, parent)
	}
	for _, child := range k.AppendChildren(nil, id, ids.MaxSlots) {
		if !k.Alive(child) || k.Parent(child) != id {
			k.report("%v %v lists %v, which is not its child"+internalBug, t.Type(), id, child)
			break
		}
	}
	if t.list.IsOff(row) != k.shouldBeOff(id) {
		k.report("%v %v is not switched as it and its ancestors say"+internalBug, t.Type(), id)
	}
	if lane := t.list.Misled(row); lane > 0 {
		k.report("%v %v: the column field %s was set by hand; assign to the value that it points at, and never to the pointer",
			t.Type(), id, t.Plan().Columns[lane-1].Path)
	}
	for i, sidecar := range t.sidecars {
		if *sidecar.pointer(entity) != sidecar.Pool.set.Find(id) {
			k.report("%v %v: the sidecar field %s was set by hand; change it only with sidecar.Attach and sidecar.Detach",
				t.Type(), id, t.Plan().Sidecars[i].Path)
		}
	}
}

func (k *checker) checkSlots(live int) {
	slots := &k.slots
	listed := make([]bool, len(slots.All))
	list := func(index uint32) {
		if listed[index] || slots.All[index].Table() != 0 {
			k.report("slot %d is free or retired, but in use or listed twice"+internalBug, index)
		}
		listed[index] = true
	}
	for _, id := range slots.Free {
		list(id.Index())
	}
	for _, index := range slots.Retired {
		list(index)
	}
	if known := live + len(k.dying) + len(slots.Free) + len(slots.Retired); known != len(slots.All) {
		k.report("%d of %d slots are accounted for"+internalBug, known, len(slots.All))
	}
}
