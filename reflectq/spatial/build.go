package spatial

import (
	"math"
	"slices"

	"github.com/entities/entities/internal/mem"
)

// build makes the tree anew. It uses the harvest as working memory.
func (t *tree) build(h *harvest) {
	usual := int32(len(h.usual))
	t.items = slices.Grow(t.items[:0], len(h.usual))[:usual]
	t.items = append(t.items, h.far...)
	t.grids, t.starts, t.crowds = t.grids[:0], t.starts[:0], t.crowds[:0]
	if usual > 0 {
		t.addGrid(h.usual, 0, h.extent)
	}
	if len(h.far) > 0 {
		t.addFar(usual)
	}
}

// addFar adds a grid for the items from first on, whose boxes reach beyond farLimit and so fit in no other grid. This
// grid has a single cell, and goes at the end of the root's chain of larger grids.
func (t *tree) addFar(first int32) {
	for g := t.root(); g != nil; g = t.larger(g) {
		if g.larger == 0 {
			g.larger = int32(len(t.grids))
			break
		}
	}
	end, everywhere := int32(len(t.items)), math.Inf(1)
	t.grids = append(t.grids, grid{
		bounds: Box{-everywhere, -everywhere, everywhere, everywhere},
		first:  first,
		end:    end,
		starts: int32(len(t.starts)),
	})
	t.starts = append(t.starts, first, end)
}

// addGrid builds a grid for items, with any inner and larger grids that it needs, and returns the grid's index in
// t.grids. It stores the items in t.items, from the index first on. It overwrites the items argument, which it uses as
// working memory.
func (t *tree) addGrid(items []Item, first int32, covered extent) int32 {
	g := grid{first: first, starts: int32(len(t.starts))}
	g.divide(covered.corners, len(items))
	t.sortIntoCells(&g, items, &covered)
	g.enclose(&covered)
	own := t.items[g.first:g.end]
	if g.isAlike = len(own) > maxUncrowded && haveOneBox(own); g.isAlike {
		slices.SortFunc(own, func(a, b Item) int { return a.ID.Compare(b.ID) })
	}
	t.findCrowds(&g, int32(len(items)))

	number := int32(len(t.grids))
	t.grids = append(t.grids, g)
	for i := g.firstCrowd; i < g.endCrowd; i++ {
		c := t.crowds[i]
		inner := t.regroup(c.firstItem, c.endItem, items)
		t.crowds[i].grid = inner
	}
	if end := first + int32(len(items)); g.end < end {
		larger := t.regroup(g.end, end, items)
		t.grids[number].larger = larger
	}
	return number
}

// regroup gives the tree's items [from, to) a grid of their own.
func (t *tree) regroup(from, to int32, spare []Item) int32 {
	items, covered := spare[:to-from], noExtent
	copy(items, t.items[from:to])
	for i := range items {
		covered.add(&items[i].Box)
	}
	return t.addGrid(items, from, covered)
}

// divide sets the grid's axes so that its cells are about square, and hold itemsPerCell items on average.
func (g *grid) divide(corners Box, items int) {
	width, height := corners.MaxX-corners.MinX, corners.MaxY-corners.MinY
	cells := float64(max(1, items/itemsPerCell))
	columns, rows := 1.0, 1.0
	if width > 0 {
		columns = math.Floor(max(1, min(cells, math.Sqrt(cells*width/height))))
	}
	if height > 0 {
		rows = math.Floor(cells / columns)
	}
	g.x = newAxis(corners.MinX, width, columns)
	g.y = newAxis(corners.MinY, height, rows)
}

func newAxis(origin, length, cells float64) axis {
	const maxScale = 1e100 // so that axis.position overflows only where a squared distance would too
	scale := min(cells/length, maxScale)
	return axis{origin: origin, scale: scale, cellSize: 1 / scale, last: int32(cells) - 1}
}

// sortIntoCells copies items into t.items, sorted by cell. Items that are too large for the grid go last, from g.end
// on. If there are such items, it recomputes covered for the remaining items.
func (t *tree) sortIntoCells(g *grid, items []Item, covered *extent) {
	columns := g.x.last + 1
	cells := columns * (g.y.last + 1)
	t.cellOf = slices.Grow(t.cellOf[:0], len(items))[:len(items)]
	cellOf := t.cellOf
	for i := range items {
		b := &items[i].Box
		cellOf[i] = g.y.cell(b.MinY)*columns + g.x.cell(b.MinX)
	}
	if limit := g.sizeLimit(items); max(covered.width, covered.height) > limit {
		*covered = noExtent
		for i := range items {
			if b := &items[i].Box; b.size() > limit {
				cellOf[i] = cells
			} else {
				covered.add(b)
			}
		}
	}

	// This is a counting sort. The count of cell c is kept in starts[c+2]. After the running sum, starts[c+1] is the
	// start of cell c. Placing the items then advances starts[c+1] to the start of cell c+1. So in the end, starts[c]
	// is the start of cell c.
	t.starts = mem.Lengthen(t.starts, len(t.starts)+int(cells)+3)
	starts := t.starts[g.starts:]
	for _, cell := range cellOf {
		starts[cell+2]++
	}
	sum := g.first
	for i, count := range starts {
		sum += count
		starts[i] = sum
	}
	t.order = slices.Grow(t.order[:0], len(items))[:len(items)]
	order, first, filed := t.order, g.first, t.items[g.first:]
	for i, cell := range cellOf {
		order[starts[cell+1]-first] = int32(i)
		starts[cell+1]++
	}
	for i, from := range order { // random reads with sequential writes are faster than the reverse
		filed[i] = items[from]
	}
	g.end = starts[cells]
}

func (b *Box) size() float64 { return max(b.MaxX-b.MinX, b.MaxY-b.MinY) }

// sizeLimit returns the size of the largest box that belongs in the grid: twice the size of a cell, or twice the size
// of a typical small box, whichever is more. The typical small box is the lower quartile of a sample of 16.
func (g *grid) sizeLimit(items []Item) float64 {
	var sample [16]float64
	for i := range sample {
		sample[i] = items[int64(i)*int64(len(items))/int64(len(sample))].Box.size()
	}
	slices.Sort(sample[:])
	return 2 * max(sample[len(sample)/4], g.x.cellSize, g.y.cellSize)
}

// enclose sets the grid's bounds, and the size of its widest box along each axis. A size is a difference of coordinates
// and may have been rounded down, so enclose enlarges it slightly.
func (g *grid) enclose(covered *extent) {
	g.x.widest = float64(covered.width * (1 + errorShare))
	g.y.widest = float64(covered.height * (1 + errorShare))
	g.bounds = covered.corners
	g.bounds.MaxX += g.x.widest
	g.bounds.MaxY += g.y.widest
}

func haveOneBox(items []Item) bool {
	return !slices.ContainsFunc(items, func(item Item) bool { return item.Box != items[0].Box })
}

// findCrowds appends the crowded cells of g to t.crowds. Given is the number of items that the grid was built from. A
// cell that holds all of those items does not count as a crowd, because an inner grid would divide them no better.
func (t *tree) findCrowds(g *grid, given int32) {
	g.firstCrowd = int32(len(t.crowds))
	starts := t.starts[g.starts:][:(g.x.last+1)*(g.y.last+1)+1]
	for i, end := range starts[1:] {
		if n := end - starts[i]; n > maxUncrowded && n < given && !g.isAlike {
			t.crowds = append(t.crowds, crowd{firstItem: starts[i], endItem: end})
		}
	}
	g.endCrowd = int32(len(t.crowds))
}
