package reflectq

import (
	"slices"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/track"
)

// A parentOrder caches the last result of ParentsFirst, with the list that it was computed from. In most frames neither
// the list nor the tree has changed, so the result can be reused.
type parentOrder struct {
	given, ordered []ids.ID
	links          uint64 // World.Links when ordered was computed; it changes whenever the tree does
}

func (c *cursor) putParentsFirst() {
	l, last := c.list, &c.borrowMemory().order
	if last.links == c.w.Links() && len(last.given) == len(l.IDs) && mem.SameBytes(last.given, l.IDs) {
		l.IDs = append(l.IDs[:0], last.ordered...)
		return
	}
	last.links = c.w.Links()
	last.given = track.Fitted(append(last.given[:0], l.IDs...), len(l.IDs))
	c.orderByParents()
	last.ordered = track.Fitted(append(last.ordered[:0], l.IDs...), len(l.IDs))
}

// orderByParents reorders the list so that ancestors come first. An entity that is listed after one of its descendants
// moves to just before the first of them.
func (c *cursor) orderByParents() {
	l, listed := c.list, len(c.list.IDs)
	// Ancestors that are not in the list are appended to Positions, after the listed entities. They can then be marked
	// too, so that the walk up the tree passes through each ancestor only once.
	l.Positions.Index(l.IDs)
	l.Marks = mem.Lengthen(l.Marks[:0], listed)
	ordered := l.Spare[:0]
	for _, id := range l.IDs {
		start := len(ordered)
		for ; !id.IsZero(); id = c.w.Parent(id) {
			at := l.Positions.Of(id)
			if at < 0 {
				at, l.Marks = l.Positions.Append(id), append(l.Marks, false)
			}
			if l.Marks[at] {
				break
			}
			l.Marks[at] = true
			if at < listed {
				ordered = append(ordered, id)
			}
		}
		slices.Reverse(ordered[start:])
	}
	l.IDs, l.Spare = ordered, l.Positions.List()
}
