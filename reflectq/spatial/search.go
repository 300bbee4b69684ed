package spatial

import "iter"

// InBox yields the items that touch a box.
func (x *Index) InBox(b Box) iter.Seq[*Item] {
	return func(yield func(*Item) bool) {
		since := x.updates
		x.search(&area{box: b}, func(item *Item) bool { return x.goesOn(yield(item), since) })
	}
}

// Within yields the items whose boxes come within radius of the point (px, py). A negative radius yields nothing.
func (x *Index) Within(px, py, radius float64) iter.Seq[*Item] {
	return func(yield func(*Item) bool) {
		since, squared := x.updates, radius*radius
		x.search(&area{box: around(px, py, radius)}, func(item *Item) bool {
			return !(item.Box.squaredDistance(px, py) <= squared) || x.goesOn(yield(item), since)
		})
	}
}

// around returns a box that contains a circle, with enough margin that rounding cannot put a point of the circle
// outside.
func around(x, y, radius float64) Box {
	const tooSmallToSquare = 1e-150
	if radius >= 0 {
		radius = float64(radius*(1+errorShare)) + tooSmallToSquare
		return Box{x - radius, y - radius, x + radius, y + radius}
	}
	return Box{MinX: 1} // an empty box
}

// An area is where a search looks.
type area struct {
	box     Box
	segment *segment // if set, the search may skip cells of the box that are far from this segment
}

// A visitor is called with each item that touches the box of an area, and reports whether to continue. A function that
// takes a visitor and returns a bool reports the same.
type visitor func(*Item) bool

func (t *tree) search(a *area, visit visitor) {
	if !a.box.isEmpty() {
		t.searchFrom(t.root(), a, visit)
	}
}

// searchFrom searches g and its chain of larger grids.
func (t *tree) searchFrom(g *grid, a *area, visit visitor) bool {
	for ; g != nil; g = t.larger(g) {
		if !t.searchGrid(g, a, visit) {
			return false
		}
	}
	return true
}

func (t *tree) searchGrid(g *grid, a *area, visit visitor) bool {
	if !g.bounds.touches(&a.box) {
		return true
	}
	left, right := g.x.reach(a.box.MinX, a.box.MaxX)
	top, bottom := g.y.reach(a.box.MinY, a.box.MaxY)
	for row := top; row <= bottom; row++ {
		first, last := left, right
		if a.segment != nil {
			first, last = a.segment.narrow(g, row, left, right)
		}
		if first <= last && !t.searchCells(g, t.rowStarts(g, row)[first:last+2], a, visit) {
			return false
		}
	}
	return true
}

// searchCells searches adjacent cells of one row. Starts holds the index of each cell's first item, followed by the end
// of the last cell.
func (t *tree) searchCells(g *grid, starts []int32, a *area, visit visitor) bool {
	from, end := starts[0], starts[len(starts)-1]
	if end-from > maxUncrowded && g.firstCrowd < g.endCrowd {
		for i, to := range starts[1:] {
			if inner := t.inner(g, starts[i], to); inner != nil {
				if !scan(t.items[from:starts[i]], &a.box, visit) || !t.searchFrom(inner, a, visit) {
					return false
				}
				from = to
			}
		}
	}
	return scan(t.items[from:end], &a.box, visit)
}

func scan(items []Item, box *Box, visit visitor) bool {
	for i := range items {
		if item := &items[i]; item.Box.touches(box) && !visit(item) {
			return false
		}
	}
	return true
}
