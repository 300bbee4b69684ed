package level

import (
	"maps"
	"slices"
	"strings"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/save/names"
	"github.com/entities/entities/internal/save/read"
)

// A rowsByLabel has the copies of a prefab's members, by their labels in the prefab. A member that is left out has the
// zero Row.
type rowsByLabel map[string]read.Row

// ids returns the entities that are not left out. The labels are copied, so that they do not keep the file's text alive.
func (labels rowsByLabel) ids() map[string]ids.ID {
	named := make(map[string]ids.ID, len(labels))
	for label, row := range labels {
		if row.Exists() {
			named[strings.Clone(label)] = row.ID()
		}
	}
	return named
}

// An overriding is the context for reading $children inside a copy of a prefab. An entry of $children that has the
// label of one of the prefab's members overrides the copy of that member, and does not add an entity. The copy's root
// has an overriding, and so does each overridden member.
type overriding struct {
	of     *prefab
	labels rowsByLabel
	prefix string // the overridden member's label and a slash, which begin the labels inside its own prefab
	done   map[read.Row]bool
}

// find returns the copy of the member that a child's label names, and the overriding for that member's own $children.
// It returns the zero Row and nil if the label names no member.
func (o *overriding) find(label string) (read.Row, *overriding) {
	if o == nil {
		return read.Row{}, nil
	}
	for _, full := range [...]string{o.prefix + label, label} {
		if row := o.labels[full]; row.Exists() {
			return row, &overriding{o.of, o.labels, full + "/", o.done}
		}
	}
	return read.Row{}, nil
}

// refuseNearMiss raises a fault for the label of a new child that looks as if it were meant to override a member.
func (f *file) refuseNearMiss(h *head, o *overriding) {
	if o == nil || h.label == "" {
		return
	}
	f.Mark = f.Offset()
	for _, full := range [...]string{o.prefix + h.label, h.label} {
		_, isDropped := o.labels[full]
		if meant := o.of.labelLike(full); meant != "" && !isDropped {
			fault.Raise("%.60q overrides nothing, but %s has %.60q; write it so, or give a new child another label",
				h.label, o.of.where(), meant)
		}
	}
	if strings.Contains(h.label, "/") {
		fault.Raise("%.60q overrides nothing in %s%s; a new child's label cannot have a /",
			h.label, o.of.where(), names.Suggest(o.prefix+h.label, slices.Collect(maps.Keys(o.labels))))
	}
}

// override reads a child's keys over the copy of a prefab's member.
func (f *file) override(t *plan.Type, original read.Row, h *head, inner *overriding) {
	f.Mark = f.Offset()
	f.refuseWithout(h)
	switch was := original.Value().Type; {
	case was != t:
		fault.Raise("%.60q is a %s in the prefab, and not a %s; list it as that, or drop the prefab's with %s",
			h.label, title(was), title(t), withoutKey)
	case h.like != nil:
		fault.Raise("%.60q is in the prefab, so it cannot be %s another; drop the prefab's with %s",
			h.label, likeKey, withoutKey)
	case inner.done[original]:
		fault.Raise("the label %.60q is given twice; merge the two", h.label)
	}
	inner.done[original] = true
	f.readKeys(&entity{file: f, row: original, prefab: inner, isOverride: true})
}

func (f *file) refuseWithout(h *head) {
	if len(h.without) > 0 && h.like == nil {
		f.Mark = h.without[0].At
		fault.Raise(`%s drops from a prefab, so it belongs beside %s; name what lies deeper as "belt/knife"`, withoutKey, likeKey)
	}
}

// dropped reports, for each member of the prefab, whether $without names that member or one of its ancestors.
func (f *file) dropped(h *head) []bool {
	p := h.like
	dropped := make([]bool, len(p.members))
	for _, label := range h.without {
		f.Mark = label.At
		switch member, isKnown := p.labels[label.Text]; {
		case !isKnown:
			closest, _ := names.Nearest(label.Text, maps.Keys(p.labels))
			if closest != "" {
				fault.Raise("nothing in %s has the label %.60q; the nearest is %.60q", p.where(), label.Text, closest)
			}
			fault.Raise(`nothing in %s has the label %.60q; give the entity "ID": %.60[2]q there`, p.where(), label.Text)
		case member == 0:
			fault.Raise("%.60q is the root of %s; %s drops only what is below that", label.Text, p.where(), withoutKey)
		case member != leftOut:
			dropped[member] = true
		}
	}
	for i, m := range p.members {
		dropped[i] = dropped[i] || dropped[m.parent]
	}
	return dropped
}
