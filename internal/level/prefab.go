package level

import (
	"fmt"
	"maps"
	"slices"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/save/names"
	"github.com/entities/entities/internal/save/read"
	"github.com/entities/entities/internal/world"
)

// A prefab is a file that $like names. It is built once, and then stamped (copied) for each use. Its entities are
// called its members.
type prefab struct {
	name string
	file *file // nil while the prefab is being opened, which is how a cycle is detected

	members   []prefabEntity    // the root first, and each parent before its children; nil until it is built
	index     map[ids.ID]int    // the index in members of each ID
	labels    map[string]int    // the index in members of each label's entity, or leftOut
	folded    map[string]string // from each case-folded label to the label; built on first use
	heldBytes int64             // the sum of HeldBytes over all members
}

// A prefabEntity is one entity of a prefab.
type prefabEntity struct {
	id         ids.ID
	value      plan.Value
	parent     int
	label      string // the label as given in the file that declares the entity
	scope      int    // the index in members of the root of the file that declares the entity
	isDisabled bool
	complaints []complaint
}

const leftOut = -1

func (p *prefab) where() string { return fault.Quote(p.name) }

func (p *prefab) build() {
	f := p.file
	f.build()
	defer f.Builder.Release()
	tree := f.Builder.Tree()
	rows := map[ids.ID]read.Row{}
	for row := range f.Builder.Rows() {
		rows[row.ID()] = row
	}
	roots := f.roots()
	if len(roots) != 1 {
		fault.Raise("a prefab needs exactly one entity without a parent, but this has %d; put the others in its %s",
			len(roots), childrenKey)
	}
	p.index = map[ids.ID]int{}
	root := roots[0].ID()
	for i, id := range tree.AppendDescendants([]ids.ID{root}, root) {
		p.index[id] = i
		row := rows[id]
		p.members = append(p.members, prefabEntity{
			id:         id,
			value:      row.Value(),
			parent:     p.index[tree.Parent(id)],
			complaints: f.complaints[row],
		})
		p.heldBytes += row.Value().HeldBytes()
	}
	for _, id := range f.Builder.Disabled() {
		p.members[p.index[id]].isDisabled = true
	}
	for _, l := range f.labelled {
		m := &p.members[p.index[l.Entity.ID()]]
		m.label, m.scope = l.Text, p.index[l.Scope.ID()]
	}
	p.labels = map[string]int{}
	p.addLabels(f.inherited[roots[0]]) // a variant also has the labels of the prefab that it is like
	for name := range f.skipped {
		p.labels[name] = leftOut
	}
	p.addLabels(f.known())
}

func (p *prefab) addLabels(labels rowsByLabel) {
	for name, row := range labels {
		p.labels[name] = leftOut
		if row.Exists() {
			p.labels[name] = p.index[row.ID()]
		}
	}
}

// labelLike returns a label of the prefab that equals the given label if letter case is ignored, or "".
func (p *prefab) labelLike(label string) string {
	if p.folded == nil {
		p.folded = map[string]string{}
		for _, known := range slices.Sorted(maps.Keys(p.labels)) {
			p.folded[names.Fold(known)] = known
		}
	}
	return p.folded[names.Fold(label)]
}

// stamp adds copies of the members of the prefab h.like, with the root converted to type t. It returns the copy of the
// root, and the copies by their labels in the prefab.
func (f *file) stamp(h *head, t *plan.Type, parent read.Row) (root read.Row, labels rowsByLabel) {
	p := h.like
	f.Mark = h.likeAt
	f.Enter(t.SavedName())
	f.Enter(likeKey)
	if p.members == nil {
		fault.Within(p.where, p.build)
	}
	fault.Check(f.library.Budget.Spend(1, p.heldBytes))
	copies := make([]read.Row, len(p.members))
	copies[0] = f.addCopy(f.rootAs(t, p), parent)
	f.Leave()
	for i, isDropped := range f.dropped(h) {
		m := &p.members[i]
		if isDropped {
			continue
		}
		if i > 0 {
			copies[i] = f.addCopy(m.value, copies[m.parent])
		}
		if i > 0 && m.label != "" {
			f.labelled = append(f.labelled, Label[read.Row]{copies[i], copies[m.scope], m.label})
		}
		if m.isDisabled {
			f.disabled[copies[i]] = true
		}
		f.noteComplaints(copies[i], inherit(m.complaints, p))
	}
	f.pointAtCopies(p, copies)
	f.Leave()
	labels = make(rowsByLabel, len(p.labels))
	for name, member := range p.labels {
		labels[name] = read.Row{}
		if member != leftOut {
			labels[name] = copies[member]
		}
	}
	return copies[0], labels
}

// rootAs returns the root of a prefab as a value of type t. t may be the root's own type, a type that the root is
// migrated to, or a type that embeds one of those.
func (f *file) rootAs(t *plan.Type, p *prefab) plan.Value {
	root, migrations := p.members[0], &f.library.EntityMigrations
	stages := migrations.Stages(root.value.Type)
	stage := slices.IndexFunc(stages, func(stage *plan.Type) bool { return t.Embeds(stage.Go) })
	if stage < 0 {
		fault.Raise("the root of %s is a %s, and not a %s or its base; list the entity under that type and version",
			p.where(), title(root.value.Type), title(t))
	}
	base := root.value
	if stage > 0 {
		base = migrations.Run(root.id, fault.Must(base.Clone()), stages[stage])
	}
	if base.Type == t {
		return base
	}
	outer := t.New()
	fault.Check(f.library.Defaults.Start(outer))
	embedded := slices.IndexFunc(t.All, func(f plan.Field) bool { return f.HoldsBase() && f.Declared.Go == base.Type.Go })
	outer.Declared(&t.All[embedded]).Assign(base)
	return outer
}

// title returns the name of a type, with its version if that is above 1.
func title(t *plan.Type) string {
	if t.Version() == 1 {
		return t.SavedName()
	}
	return fmt.Sprintf("%s of version %d", t.SavedName(), t.Version())
}

func (f *file) addCopy(original plan.Value, parent read.Row) read.Row {
	row := f.Builder.Add(original.Type)
	fault.Check(row.Value().AssignClone(original))
	world.HeaderOf(row.Value()).ID = ids.ID{} // cleared, so that pointAtCopies makes no stand-in for it
	f.adopt(parent, row)
	return row
}

// pointAtCopies remaps the references in the copies of a prefab's members. A reference to a member becomes a stand-in
// for that member's copy. Any other reference, or a reference to a dropped member, becomes zero.
func (f *file) pointAtCopies(p *prefab, copies []read.Row) {
	standIns := make([]ids.ID, len(copies))
	renamer := plan.Renamer{To: func(id ids.ID) ids.ID {
		i, isMember := p.index[id]
		if !isMember || !copies[i].Exists() {
			return ids.ID{}
		}
		if standIns[i].IsZero() {
			standIns[i] = f.newStandIn(standIn{row: copies[i]})
		}
		return standIns[i]
	}}
	for _, row := range copies {
		if row.Exists() {
			fault.Check(renamer.Rename(row.Value()))
		}
	}
}

// labelMembers labels the copies of a prefab's members. root is the label of the root's copy. If root is "guard", the
// member "torch" gets the label "guard/torch".
func (f *file) labelMembers(root string, copies rowsByLabel) {
	l := f.library
	for _, inner := range slices.Sorted(maps.Keys(copies)) {
		label := root + "/" + inner
		l.labelBytes += int64(len(label))
		switch {
		case l.labelBytes > l.MaxBytes:
			fault.Raise("the labels inside prefabs take over %d bytes, so the data is %w", l.MaxBytes, fault.ErrTooLarge)
		case !copies[inner].Exists():
			f.skipped[label] = true
		default:
			f.define(label, copies[inner])
		}
	}
}
