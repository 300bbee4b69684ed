package spatial

import "github.com/entities/entities/store"

// Nearest returns the item whose box is nearest to a point, of those within reach that accept is true for, or nil.
// A tie goes to the lower ID. Reach may be +Inf, and accept may be nil. It is asked only about items that would be the
// best so far. A point that is not finite has none. Distances are compared by their squares, so beyond 1e154 all are
// equal.
func (x *Index) Nearest(px, py, reach float64, accept func(*Item) bool) *Item {
	if !(reach >= 0) || !isFinite(px) || !isFinite(py) {
		return nil
	}
	q := nearestSearch{x: px, y: py, limit: reach * reach, since: x.updates}
	x.nearestFrom(x.root(), &q, accept)
	return q.best
}

// A nearestSearch is one call of Nearest. It goes outwards from the point, and leaves out what cannot be within its
// limit.
type nearestSearch struct {
	x, y  float64
	limit float64 // the squared distance of the best item, or of the reach
	best  *Item
	since uint64

	fetched store.Flags // stored only so that the compiler keeps the loads of fetchAround
}

// nearestFrom looks through a grid and the larger ones.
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
	// The two directions take turns, so that neither goes far while the other has something near.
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

// fetchAround brings the items near a cell into the cache. The processor then waits for all the rows at once, and not
// for each in turn.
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

// nearestInRow is given a lower bound of how far away the row is. It reports whether that is within the limit.
func (x *Index) nearestInRow(g *grid, row int32, dy float64, columns *cellDistances, q *nearestSearch, accept func(*Item) bool) bool {
	if sumOfSquares(columns.least, dy) > q.limit {
		return false
	}
	starts := x.rowStarts(g, row)
	left, right := max(columns.home-1, 0), min(columns.home+1, g.x.last)
	if starts[right+1]-starts[left] > maxUncrowded { // otherwise it is quicker to take the three as one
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

// cellDistances gives lower bounds of how far the items of each cell are from a coordinate, along one axis.
type cellDistances struct {
	home          int32   // the cell to begin with
	least         float64 // the bound for any cell
	ahead, behind float64 // the position of the coordinate, as seen from later cells and from earlier ones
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
