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

// A prefab is a file that $like names. It is built once, and then stamped for each use.
type prefab struct {
	name string
	file *file // nil while it is being opened, which is how a cycle shows

	members   []prefabEntity    // the root first, and each parent before its children; nil until it is built
	index     map[ids.ID]int    // the place of each in members
	labels    map[string]int    // likewise, or leftOut
	folded    map[string]string // the labels in folded case, once they are needed
	heldBytes int64             // of all members
}

// A prefabEntity is one entity of a prefab.
type prefabEntity struct {
	id         ids.ID
	value      plan.Value
	parent     int
	label      string // as the file that it is written in gives it
	scope      int    // the root of that file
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
	p.addLabels(f.inherited[roots[0]]) // a variant has those of its own prefab too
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

// labelLike returns a label of the prefab that differs from the given one in letter case at most, or "".
func (p *prefab) labelLike(label string) string {
	if p.folded == nil {
		p.folded = map[string]string{}
		for _, known := range slices.Sorted(maps.Keys(p.labels)) {
			p.folded[names.Fold(known)] = known
		}
	}
	return p.folded[names.Fold(label)]
}

// stamp adds copies of a prefab's members, the root as a t. It returns that, and the copies that have labels.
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

// rootAs returns the root of a prefab as a t, which may be a later version of its type, or embed that.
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
	world.HeaderOf(row.Value()).ID = ids.ID{} // which needs no stand-in
	f.adopt(parent, row)
	return row
}

// pointAtCopies makes the references among a prefab's members name their copies, and any others zero.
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

// labelMembers gives the copies of a prefab's members their labels, after that of the root's copy and a slash.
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
