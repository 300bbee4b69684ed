package level

import (
	"fmt"
	"maps"
	"slices"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/save"
	"github.com/entities/entities/internal/world"
)

// A prefab is a file that $like names. It is built once, and then stamped for each use.
type prefab struct {
	name string
	file *file // nil while it is being opened, which is how a cycle shows

	members   []member       // the root first, and each parent before its children; nil until it is built
	index     map[ids.ID]int // the place of each in members
	labels    []memberLabel
	heldBytes int64 // of all members
}

// A member is one entity of a prefab.
type member struct {
	id     ids.ID
	value  plan.Value
	parent int
}

type memberLabel struct {
	name   string
	member int // or leftOut
}

const leftOut = -1

func (p *prefab) where() string { return fault.Quote(p.name) }

func (p *prefab) build() {
	f := p.file
	f.build()
	defer f.Builder.Release()
	tree := f.Builder.Tree()
	values := map[ids.ID]plan.Value{}
	var roots []ids.ID
	for row := range f.Builder.Rows() {
		values[row.ID()] = row.Value()
		if tree.Parent(row.ID()).IsZero() {
			roots = append(roots, row.ID())
		}
	}
	if len(roots) != 1 {
		fault.Raise("a prefab needs exactly one entity without a parent, but this has %d; put the others in its %s",
			len(roots), childrenKey)
	}
	p.index = map[ids.ID]int{}
	for i, id := range tree.AppendDescendants(roots, roots[0]) {
		p.index[id] = i
		p.members = append(p.members, member{id, values[id], p.index[tree.Parent(id)]})
		p.heldBytes += values[id].HeldBytes()
	}
	for _, name := range slices.Sorted(maps.Keys(f.given)) {
		p.labels = append(p.labels, memberLabel{name, p.index[f.given[name].ID()]})
	}
	for _, name := range slices.Sorted(maps.Keys(f.skipped)) {
		p.labels = append(p.labels, memberLabel{name, leftOut})
	}
}

// stamp adds copies of a prefab's members, the root as a t, and returns them.
func (f *file) stamp(use like, t *plan.Type, parent save.Row) []save.Row {
	f.Mark = use.offset
	f.Enter(t.SavedName())
	f.Enter(likeKey)
	if use.members == nil {
		fault.Within(use.where, use.build)
	}
	fault.Check(f.library.Budget.Spend(1, use.heldBytes))
	copies := []save.Row{f.addCopy(f.rootAs(t, use.prefab), parent)}
	for _, m := range use.members[1:] {
		copies = append(copies, f.addCopy(m.value, copies[m.parent]))
	}
	f.pointAtCopies(use.prefab, copies)
	f.Leave()
	f.Leave()
	return copies
}

// rootAs returns the root of a prefab, migrated if the entity that is like it is listed at a later version.
func (f *file) rootAs(t *plan.Type, p *prefab) plan.Value {
	root, migrations := p.members[0], &f.library.Migrations
	switch {
	case root.value.Type == t:
		return root.value
	case !slices.Contains(migrations.Stages(root.value.Type), t):
		fault.Raise("the root of %s is a %s, and not a %s; list the entity under that type and version",
			p.where(), title(root.value.Type), title(t))
	}
	return migrations.Run(root.id, fault.Must(root.value.Clone()), t)
}

// title returns the name of a type, with its version if that is above 1.
func title(t *plan.Type) string {
	if t.Version() == 1 {
		return t.SavedName()
	}
	return fmt.Sprintf("%s of version %d", t.SavedName(), t.Version())
}

func (f *file) addCopy(original plan.Value, parent save.Row) save.Row {
	row := f.Builder.Add(original.Type)
	fault.Check(row.Value().AssignClone(original))
	world.HeaderOf(row.Value()).ID = ids.ID{} // which needs no stand-in
	f.adopt(parent, row)
	return row
}

// pointAtCopies makes the references among a prefab's members name their copies, and any others zero.
func (f *file) pointAtCopies(p *prefab, copies []save.Row) {
	standIns := make([]ids.ID, len(copies))
	renamer := plan.Renamer{To: func(id ids.ID) ids.ID {
		i, isMember := p.index[id]
		if !isMember {
			return ids.ID{}
		}
		if standIns[i].IsZero() {
			standIns[i] = f.newStandIn(standIn{row: copies[i]})
		}
		return standIns[i]
	}}
	for _, row := range copies {
		fault.Check(renamer.Rename(row.Value()))
	}
}

// labelMembers gives the copies of a prefab's members their labels, after that of the root's copy and a slash.
func (f *file) labelMembers(root string, p *prefab, copies []save.Row) {
	l := f.library
	for _, inner := range p.labels {
		label := root + "/" + inner.name
		l.labelBytes += int64(len(label))
		switch {
		case l.labelBytes > l.MaxBytes:
			fault.Raise("the labels inside prefabs take over %d bytes, so the data is %w", l.MaxBytes, plan.ErrTooLarge)
		case inner.member == leftOut:
			f.skipped[label] = true
		default:
			f.define(label, copies[inner.member])
		}
	}
}
