package spatial

import (
	"cmp"
	"iter"
	"math"
	"slices"
)

// Along yields the items that the segment from (x0, y0) to (x1, y1) meets, nearest to (x0, y0) first. With each item it
// yields where the segment first meets the item's box, as a fraction: 0 at the start of the segment, and 1 at its end.
// A tie goes to the lower ID. A segment that is not finite meets nothing.
//
// Along finds all the items before it yields the first. So a shorter segment costs less, but leaving the loop early
// does not shorten the search.
func (x *Index) Along(x0, y0, x1, y1 float64) iter.Seq2[*Item, float64] {
	return func(yield func(*Item, float64) bool) {
		hits, since := x.hits.Take(), x.updates
		defer x.hits.Put(hits)
		*hits = x.appendHits((*hits)[:0], x0, y0, x1, y1)
		for _, h := range *hits {
			if !x.goesOn(yield(h.item, h.along), since) {
				return
			}
		}
	}
}

type hit struct {
	item  *Item
	along float64
}

func (t *tree) appendHits(hits []hit, x0, y0, x1, y1 float64) []hit {
	s := segment{x0, y0, x1 - x0, y1 - y0}
	if !isFinite(s.dx) || !isFinite(s.dy) {
		return hits
	}
	t.search(&area{Box{min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)}, &s}, func(item *Item) bool {
		b := &item.Box
		if part := whole.within(s.x, s.dx, b.MinX, b.MaxX).within(s.y, s.dy, b.MinY, b.MaxY); part.from <= part.to {
			hits = append(hits, hit{item, part.from})
		}
		return true
	})
	slices.SortFunc(hits, func(a, b hit) int { return cmp.Or(cmp.Compare(a.along, b.along), a.item.ID.Compare(b.item.ID)) })
	return hits
}

type segment struct{ x, y, dx, dy float64 }

// An interval is a part of a segment, in fractions of the segment: 0 is its start, and 1 is its end.
type interval struct{ from, to float64 }

var whole = interval{0, 1}

// within returns the part of s in which the coordinate start + t*change is between low and high. If change is 0, the
// coordinate is assumed to be in range, because the search by bounding box has already tested it.
func (s interval) within(start, change, low, high float64) interval {
	if change < 0 {
		low, high = high, low
	}
	if change != 0 {
		raise(&s.from, (low-start)/change)
		lower(&s.to, (high-start)/change)
	}
	return s
}

// narrow takes the columns from left to right in one row of a grid, and returns the range of those columns whose items
// the segment may meet. It calculates in units of cells.
func (s *segment) narrow(g *grid, row, left, right int32) (first, last int32) {
	x, dx, width := g.x.position(s.x), float64(s.dx*g.x.scale), g.x.widestInCells()
	y, dy, height := g.y.position(s.y), float64(s.dy*g.y.scale), g.y.widestInCells()
	spareX := margin + float64(errorShare*(math.Abs(x)+math.Abs(dx)))
	spareY := margin + float64(errorShare*(math.Abs(y)+math.Abs(dy)))
	if left == right || !isFinite(spareX+spareY) {
		return left, right
	}
	part := whole.within(y, dy, float64(row)-spareY, float64(row+1)+height+spareY)
	a, b := x+float64(dx*part.from), x+float64(dx*part.to)
	return max(left, g.x.clamp(min(a, b)-width-spareX)), min(right, g.x.clamp(max(a, b)+spareX))
}
