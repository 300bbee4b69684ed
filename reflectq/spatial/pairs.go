package spatial

import "iter"

// Pairs yields every pair of items whose boxes touch. Each pair comes once, with the lower ID first.
func (x *Index) Pairs() iter.Seq2[*Item, *Item] {
	return func(yield func(a, b *Item) bool) {
		since := x.updates
		x.pairsFrom(x.root(), func(a, b *Item) bool {
			if a.ID.Compare(b.ID) > 0 {
				a, b = b, a
			}
			return x.goesOn(yield(a, b), since)
		})
	}
}

// A pairVisitor is called with two items that touch, and reports whether to continue.
type pairVisitor func(a, b *Item) bool

// pairsFrom visits the touching pairs among the items of g and of its chain of larger grids.
func (t *tree) pairsFrom(g *grid, visit pairVisitor) bool {
	for ; g != nil; g = t.larger(g) {
		for row := range g.y.last + 1 {
			if !t.pairsOfRow(g, row, visit) {
				return false
			}
		}
		for larger := t.larger(g); larger != nil; larger = t.larger(larger) {
			if !t.pairsBetween(g, t.items[larger.first:larger.end], visit) {
				return false
			}
		}
	}
	return true
}

// pairsBetween visits the touching pairs that have one item in g and the other in items.
func (t *tree) pairsBetween(g *grid, items []Item, visit pairVisitor) bool {
	for i := range items {
		a := &items[i]
		if !t.searchGrid(g, &area{box: a.Box}, func(b *Item) bool { return visit(a, b) }) {
			return false
		}
	}
	return true
}

// pairsOfRow visits the touching pairs that have one item in the given row of g, and the other item later in g.
func (t *tree) pairsOfRow(g *grid, row int32, visit pairVisitor) bool {
	starts := t.rowStarts(g, row)
	var a *Item
	var reach area
	meet := func(b *Item) bool { return visit(a, b) }
	for i := starts[0]; i < starts[len(starts)-1]; i++ {
		a = &t.items[i]
		reach.box = a.Box
		left, right := g.x.reach(a.Box.MinX, a.Box.MaxX)
		if starts[right+1]-starts[left] <= maxUncrowded { // the usual case: no cell can have an inner grid
			if !scan(t.items[i+1:starts[right+1]], &a.Box, meet) {
				return false
			}
		} else {
			own := g.x.cell(a.Box.MinX)
			if !t.pairsInCell(g, i, starts[own:], visit) {
				return false
			}
			if !t.searchCells(g, starts[own+1:right+2], &reach, meet) {
				return false
			}
		}
		for below, bottom := row+1, g.y.cell(a.Box.MaxY); below <= bottom; below++ {
			if !t.searchCells(g, t.rowStarts(g, below)[left:right+2], &reach, meet) {
				return false
			}
		}
	}
	return true
}

// pairsInCell visits the touching pairs of t.items[i] with the later items of its cell. The cell's items are
// [starts[0], starts[1]). If the cell has an inner grid, the call for the cell's first item visits all the pairs in the
// cell, and the calls for its other items do nothing.
func (t *tree) pairsInCell(g *grid, i int32, starts []int32, visit pairVisitor) bool {
	if inner := t.inner(g, starts[0], starts[1]); inner != nil {
		return i > starts[0] || t.pairsFrom(inner, visit)
	}
	a := &t.items[i]
	return scan(t.items[i+1:starts[1]], &a.Box, func(b *Item) bool { return visit(a, b) })
}
