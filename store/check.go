package store

import (
	"errors"
	"fmt"

	"github.com/entities/entities/internal/core"
	"github.com/entities/entities/internal/ids"
)

// Check walks the whole world and returns what is wrong with it, or nil. It finds
// the bugs that the store survives but cannot prevent: an entity overwritten as a
// whole, a written ID, and a sidecar field set by hand. Each finding names the
// entity and the remedy. Check changes nothing.
func (w *World) Check() error {
	k := checker{World: &w.core}
	live := 0
	for _, t := range k.Sorted {
		for walk := k.Walk(&t.Column, t.Type); walk.Next(1); walk.Row++ {
			k.checkEntity(t, walk.Row)
			live++
		}
	}
	for _, p := range k.Pools() {
		for walk := k.Walk(&p.Column, p.Type); walk.Next(1); walk.Row++ {
			k.checkSidecar(p, walk.Row)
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
	*core.World
	findings []error
	found    int
}

func (k *checker) report(format string, args ...any) {
	if k.found++; k.found <= maxFindings {
		k.findings = append(k.findings, fmt.Errorf("store.Check: "+format, args...))
	}
}

func (k *checker) checkEntity(t *core.Table, row int) {
	id, entity := t.Owners[row], t.At(row)
	if slot := k.Slots.Find(id); slot == nil || *slot != t.SlotOf(id, row) {
		k.report("%v %v is in row %d, but not by its slot"+internalBug, t.Type, id, row)
	}
	if header := t.Header(entity); header.ID != id || !header.Alive {
		k.report("%v %v: its Entity was overwritten, and its ID field says %v; assign single fields, and never ID, Entity or the whole entity",
			t.Type, id, header.ID)
	}
	if parent := k.Tree.Parent(id); parent != (ids.ID{}) && k.Slots.Find(parent) == nil {
		k.report("%v %v has the dead parent %v"+internalBug, t.Type, id, parent)
	}
	for _, child := range k.Tree.AppendChildren(nil, id) {
		if k.Slots.Find(child) == nil || k.Tree.Parent(child) != id {
			k.report("%v %v lists %v, which is not its child"+internalBug, t.Type, id, child)
			break
		}
	}
	for _, sidecar := range t.Sidecars {
		if *sidecar.Pointer(entity) == sidecar.Pool.Find(id) {
			continue
		}
		for f := range t.Layout.Fields() {
			if f.Tags.Sidecar && f.Offset == sidecar.Offset {
				k.report("%v %v: the sidecar field %s was set by hand; change it only with sidecar.Attach and sidecar.Detach", t.Type, id, f.Path)
			}
		}
	}
}

func (k *checker) checkSidecar(p *core.Pool, row int) {
	id := p.Owners[row]
	if slot := k.Slots.Find(id); slot == nil || !p.Fits(slot.Table()) || p.Row(id.Index()) != row {
		k.report("the %v in row %d of its pool has no owner %v"+internalBug, p.Type, row, id)
	}
}

func (k *checker) checkSlots(live int) {
	slots := &k.Slots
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
	if known := live + len(k.Dying) + len(slots.Free) + len(slots.Retired); known != len(slots.All) {
		k.report("%d of %d slots are accounted for"+internalBug, known, len(slots.All))
	}
}
