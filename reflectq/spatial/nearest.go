package spatial

import "github.com/entities/entities/store"

// Nearest returns the item whose box is nearest to the point (px, py), or nil if no item qualifies. An item qualifies
// if it is no further away than reach, and accept returns true for it. A tie goes to the lower ID. Reach may be +Inf,
// and a nil accept accepts every item. Accept is called only for items that would be the best so far.
//
// Nearest returns nil for a point that is not finite. Distances are compared by their squares, which overflow beyond
// 1e154, so all greater distances count as equal.
func (x *Index) Nearest(px, py, reach float64, accept func(*Item) bool) *Item {
	if !(reach >= 0) || !isFinite(px) || !isFinite(py) {
		return nil
	}
	q := nearestSearch{x: px, y: py, limit: reach * reach, since: x.updates}
	x.nearestFrom(x.root(), &q, accept)
	return q.best
}

// A nearestSearch is the state of one call of Nearest. The search goes outwards from the point, and skips the cells
// that cannot hold an item within limit.
type nearestSearch struct {
	x, y  float64
	limit float64 // the squared distance of the best item, or of the reach
	best  *Item
	since uint64

	fetched store.Flags // stored only so that the compiler keeps the loads of fetchAround
}

// nearestFrom searches g and its chain of larger grids.
func (x *Index) nearestFrom(g *grid, q *nearestSearch, accept func(*Item) bool) {
	for ; g != nil; g = x.larger(g) {
		if g.bounds.squaredDistance(q.x, q.y) <= q.limit {
			x.nearestInGrid(g, q, accept)
		}
	}
}

func (x *Index) nearestInGrid(g *grid, q *nearestSearch, accept func(*Item) bool) {
	columns := g.x.distancesFrom(q.x, g.bounds.MinX, g.bounds.MaxX)
	rows := g.y.distancesFrom(q.y, g.bounds.MinY, g.bounds.MaxY)
	q.fetched = x.fetchAround(g, rows.home, columns.home)
	x.nearestInRow(g, rows.home, rows.least, &columns, q, accept)
	// Alternate between the rows on either side of the point, so that the search does not go far in one direction while
	// a near item waits in the other.
	for step, goesOn := int32(1), true; goesOn; step++ {
		goesOn = false
		if row := rows.home + step; row <= g.y.last {
			goesOn = x.nearestInRow(g, row, rows.after(row), &columns, q, accept)
		}
		if row := rows.home - step; row >= 0 {
			goesOn = x.nearestInRow(g, row, rows.before(row), &columns, q, accept) || goesOn
		}
	}
}

// fetchAround prefetches the items near a cell, in the cell's row and the two rows next to it. The cache misses of the
// three rows then overlap, instead of stalling the search one after another. The result has no meaning.
func (t *tree) fetchAround(g *grid, row, column int32) (sum store.Flags) {
	const before, after = 2, 4 // items
	for near := max(row-1, 0); near <= min(row+1, g.y.last); near++ {
		at := t.rowStarts(g, near)[column]
		for i := max(at-before, g.first); i < min(at+after, g.end); i++ {
			sum += t.items[i].Flags
		}
	}
	return sum
}

// nearestInRow searches one row of g. Dy is a lower bound of the distance along y to the row's items. It reports false,
// without searching, if the whole row is beyond the search's limit.
func (x *Index) nearestInRow(g *grid, row int32, dy float64, columns *cellDistances, q *nearestSearch, accept func(*Item) bool) bool {
	if sumOfSquares(columns.least, dy) > q.limit {
		return false
	}
	starts := x.rowStarts(g, row)
	left, right := max(columns.home-1, 0), min(columns.home+1, g.x.last)
	if starts[right+1]-starts[left] > maxUncrowded { // too many to scan the three cells as one, which is quicker
		left, right = columns.home, columns.home
	}
	x.nearestInCell(g, starts[left], starts[right+1], q, accept)
	for c := right + 1; c <= g.x.last && sumOfSquares(columns.after(c), dy) <= q.limit; c++ {
		x.nearestInCell(g, starts[c], starts[c+1], q, accept)
	}
	for c := left - 1; c >= 0 && sumOfSquares(columns.before(c), dy) <= q.limit; c-- {
		x.nearestInCell(g, starts[c], starts[c+1], q, accept)
	}
	return true
}

func (x *Index) nearestInCell(g *grid, from, to int32, q *nearestSearch, accept func(*Item) bool) {
	if inner := x.inner(g, from, to); inner != nil {
		x.nearestFrom(inner, q, accept)
		return
	}
	items := x.items[from:to]
	for i := range items {
		item := &items[i]
		squared := item.Box.squaredDistance(q.x, q.y)
		if squared > q.limit || squared == q.limit && q.best != nil && item.ID.Compare(q.best.ID) > 0 {
			if g.isAlike {
				return
			}
		} else if accept == nil || x.asks(accept, item, q.since) {
			q.best, q.limit = item, squared
		}
	}
}

func (x *Index) asks(accept func(*Item) bool, item *Item, since uint64) bool {
	isAccepted := accept(item)
	x.mustBeCurrent(since)
	return isAccepted
}

// cellDistances gives, for each cell along one axis, a lower bound of the distance from a coordinate to the cell's
// items.
type cellDistances struct {
	home          int32   // the cell that contains the coordinate, or is nearest to it; the search begins there
	least         float64 // the distance to the grid's bounds, which is a lower bound for every cell
	ahead, behind float64 // the coordinate in cells, with the margins for cells after home and for cells before home
	cellSize      float64
}

func (a *axis) distancesFrom(x, low, high float64) cellDistances {
	position := a.position(x)
	return cellDistances{
		home:     a.clamp(position),
		least:    gap(x, low, high),
		ahead:    position + margin,
		behind:   position - a.widestInCells() - (1 + margin),
		cellSize: a.cellSize * (1 - errorShare),
	}
}

func (o *cellDistances) after(cell int32) float64  { return o.atLeast(float64(cell) - o.ahead) }
func (o *cellDistances) before(cell int32) float64 { return o.atLeast(o.behind - float64(cell)) }

func (o *cellDistances) atLeast(cells float64) float64 {
	if distance := cells * o.cellSize; distance > o.least {
		return distance
	}
	return o.least
}
