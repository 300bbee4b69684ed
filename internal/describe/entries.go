package describe

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/entities/entities/internal/plan"
)

// maxSorted is the size of the largest map that is listed. Even listing only the first keys requires sorting them all.
const maxSorted = 512

// An entry is a copy of one key and value of a map.
type entry struct {
	name       string // the key on one line
	key, value plan.Value
}

// entries describes a non-nil map, in an order that does not depend on the map's iteration order.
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
		// Use bare IDs, so that the path stays the same if the key's entity dies.
		if d.style == Page && e.key.Type.HoldsIDs(plan.Whole) {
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

// line describes a key or a value on one line. It uses a separate budget, so that the map's iteration order cannot
// affect how d's budget is spent.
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
