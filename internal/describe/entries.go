package describe

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/entities/entities/internal/plan"
)

// maxSorted bounds the maps that are listed: even their first keys take a sort of all.
const maxSorted = 512

// An entry is a copy of one of a map's.
type entry struct {
	name       string // the key on one line
	key, value plan.Value
}

// entries describes a map that is not nil, in an order that does not depend on the map's own.
func (d *walker) entries(m plan.Value, at place) Node {
	if n := m.MapLen(); !d.uncut && (n > maxSorted || n > 8*d.budget) {
		return Node{Text: fmt.Sprintf("… (a map of %d entries, too many to list)", n)}
	}
	entries := d.sortedEntries(m, at)
	if !d.uncut {
		d.budget -= len(entries) / 8
	}
	n := Node{Parts: []Node{}}
	for i, e := range entries {
		if d.enough(i) {
			return n.cut(len(entries) - i)
		}
		index := e.name
		if d.style == Page && e.key.Type.HoldsIDs(plan.Whole) { // the index stays the same if such an entity dies
			index = d.line(Bare, e.key, at)
		}
		part := d.value(e.value, place{path: at.path + "[" + index + "]", depth: at.depth + 1})
		part.Name = e.name
		n.Parts = append(n.Parts, part)
	}
	return n
}

func (d *walker) sortedEntries(m plan.Value, at place) (entries []entry) {
	for key, value := range m.Entries() {
		entries = append(entries, entry{d.line(d.style, key, at), key.Copy(), value.Copy()})
	}
	slices.SortFunc(entries, func(a, b entry) int {
		if order := cmp.Or(compareNumbers(a.key, b.key), cmp.Compare(a.name, b.name)); order != 0 {
			return order
		}
		return cmp.Compare(d.line(d.style, a.value, at), d.line(d.style, b.value, at))
	})
	return entries
}

// line describes a key or a value on a budget of its own, so that the map's order cannot decide what d's is spent on.
func (d *walker) line(style Style, v plan.Value, at place) string {
	apart := walker{w: d.w, style: style, budget: 8, uncut: d.uncut, visiting: d.visiting}
	n := apart.value(v, place{depth: max(at.depth+1, maxDepth-2)})
	return n.Line()
}

func compareNumbers(a, b plan.Value) int {
	switch a.Type.Structure.Kind {
	case plan.Int:
		return cmp.Compare(a.Int(), b.Int())
	case plan.Uint, plan.Byte:
		return cmp.Compare(a.Uint(), b.Uint())
	case plan.Float32, plan.Float64:
		return cmp.Compare(a.Float(), b.Float())
	}
	return 0
}
