package asset

import (
	"slices"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/plan"
)

// A patch is what the designer has changed from one edition to another. It is made once for all instances.
type patch struct {
	before, after *edition
	match
	changes []change // each parent before its children
	gone    []place  // the members of the old edition that have no counterpart
}

// A change is what has happened to one member of the new edition.
type change struct {
	place place
	// was is the member's old value, with its references translated to the new edition's IDs. It is Absent if fields is
	// empty.
	was    plan.Value
	fields []*plan.Field // the fields whose values have changed
	// isNew is set if the member has no counterpart, and isRetyped if its counterpart has a different type.
	isNew, isRetyped    bool
	isMoved, isSwitched bool // isMoved: its parent has changed. isSwitched: it was disabled or enabled
	isReordered         bool // the children that it has kept are in another order
	gainsChildren       bool
}

func newPatch(before, after *edition) *patch {
	p := &patch{before: before, after: after, match: newMatch(before, after)}
	for _, at := range after.topDown() {
		p.changes = append(p.changes, p.compare(at))
	}
	for old, counterpart := range p.newOf {
		if counterpart == none {
			p.gone = append(p.gone, place(old))
		}
	}
	return p
}

func (p *patch) compare(at place) change {
	now := &p.after.members[at]
	c := change{place: at, isNew: p.oldOf[at] == none}
	if c.isNew {
		return c
	}
	old := &p.before.members[p.oldOf[at]]
	c.isRetyped = old.value.Type != now.value.Type
	c.isMoved = !p.agree(old.parent, now.parent)
	c.isSwitched = old.isDisabled != now.isDisabled

	stayed := slices.DeleteFunc(slices.Clone(now.children), func(child place) bool { return !p.wasChildOf(child, at) })
	c.gainsChildren = len(stayed) < len(now.children)
	c.isReordered = !slices.IsSortedFunc(stayed, func(a, b place) int {
		return p.before.members[p.oldOf[a]].rank - p.before.members[p.oldOf[b]].rank
	})
	if c.isRetyped {
		return c
	}
	was := fault.Must(old.value.Clone())
	fault.Check((&plan.Renamer{To: p.newID}).Rename(was))
	for _, f := range was.Type.EntityFields(plan.Saved) {
		if differs(was.Field(f), now.value.Field(f)) {
			c.was, c.fields = was, append(c.fields, f)
		}
	}
	return c
}

// agree reports whether a place in the old edition and a place in the new edition are counterparts, or are both none.
func (p *patch) agree(before, after place) bool {
	if before == none || after == none {
		return before == after
	}
	return p.newOf[before] == after
}

// wasChildOf reports whether two members of the new edition were child and parent in the old one.
func (p *patch) wasChildOf(child, parent place) bool {
	return p.oldOf[child] != none && p.agree(p.before.members[p.oldOf[child]].parent, parent)
}

// newID translates an ID from the old edition to the new edition. For a member that is gone, it returns an ID that
// nothing in the new edition refers to, so that a reference to the member counts as changed.
func (p *patch) newID(old ids.ID) ids.ID {
	if counterpart := p.newOf[placeOf(old)]; counterpart != none {
		return p.after.members[counterpart].id
	}
	return ids.New(old.Index(), old.Generation()+1)
}

// differs compares two values, either of which may be Absent.
func differs(a, b plan.Value) bool {
	if a.Absent() || b.Absent() {
		return a.Absent() != b.Absent()
	}
	return !plan.Equal(plan.Saved, a, b)
}
