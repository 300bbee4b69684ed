package spatial

import (
	"math"
	"sort"
)

// A tree is a hierarchy of uniform grids, each sized to fit its items.
//
// A grid files each item under the cell that holds the item's minimum corner (MinX, MinY), and has about itemsPerCell
// items per cell. Two cases would make a single grid slow, so each gets grids of its own:
//
//   - A crowded cell has too many items to scan. They get an inner grid, which covers only their own bounds.
//   - A search must extend towards lower coordinates by the width of the grid's widest box, since a box that is filed
//     there can reach into the search area. So boxes much larger than the rest go into a separate grid, called the
//     larger grid. That grid may have a larger grid in turn, so the grids form a chain.
//
// Each grid owns a contiguous range of items, sorted by cell, row by row. The range of its larger grid comes directly
// after.
type tree struct {
	items  []Item
	grids  []grid  // the first is the root, unless there are no items
	starts []int32 // for the cells of all grids: the index in items of the cell's first item
	crowds []crowd // of all grids

	cellOf, order []int32 // working memory
}

const (
	itemsPerCell = 2
	maxUncrowded = 48 // a cell with more items than this is crowded
)

type grid struct {
	bounds     Box
	x, y       axis
	first, end int32 // the grid's items are tree.items[first:end]
	starts     int32 // the offset in tree.starts of the grid's entries: one per cell, followed by end
	larger     int32 // the index in tree.grids of the larger grid, or 0 for none
	isAlike    bool  // the items are many, all have the same box, and are sorted by ID

	firstCrowd, endCrowd int32
}

// A crowd is a cell with an inner grid.
type crowd struct{ firstItem, endItem, grid int32 }

// An axis divides one direction of a grid into cells.
type axis struct {
	origin   float64
	scale    float64 // cells per unit
	cellSize float64
	widest   float64 // no box in the grid is wider along this axis
	last     int32   // the number of the last cell
}

// position returns where a coordinate is, in cells.
func (a *axis) position(x float64) float64 { return float64((x - a.origin) * a.scale) }

// cell returns the cell that contains a coordinate, or the nearest cell if the coordinate is outside the grid. It is
// monotonic: a greater coordinate never gives a lower cell.
func (a *axis) cell(x float64) int32 { return a.clamp(a.position(x)) }

func (a *axis) clamp(position float64) int32 {
	switch {
	case position >= float64(a.last):
		return a.last
	case position > 0:
		return int32(position)
	}
	return 0 // for a NaN too
}

// reach returns the first and last cell whose items may touch a range.
func (a *axis) reach(low, high float64) (first, last int32) {
	return a.cell(low - a.widest), a.cell(high)
}

// Bounds that are worked out in cells leave a margin, so that rounding cannot hide an item.
const (
	margin     = 1e-3 // absolute, as a fraction of a cell
	errorShare = 1e-9 // relative, as a fraction of the number that may have been rounded
)

// widestInCells returns the width of the widest box in cells, with a margin for rounding.
func (a *axis) widestInCells() float64 { return float64(a.widest * a.scale * (1 + errorShare)) }

// rowStarts returns the index of the first item of each cell in a row, followed by the end of the row's last cell.
func (t *tree) rowStarts(g *grid, row int32) []int32 {
	columns := g.x.last + 1
	return t.starts[g.starts+row*columns:][:columns+1]
}

// inner returns the inner grid of the cell that has the items [from, to), or nil if the cell has no inner grid.
func (t *tree) inner(g *grid, from, to int32) *grid {
	if to-from <= maxUncrowded {
		return nil
	}
	return t.findInner(g, from)
}

func (t *tree) findInner(g *grid, firstItem int32) *grid {
	crowds := t.crowds[g.firstCrowd:g.endCrowd]
	i := sort.Search(len(crowds), func(i int) bool { return crowds[i].firstItem >= firstItem })
	if i == len(crowds) || crowds[i].firstItem != firstItem {
		return nil
	}
	return &t.grids[crowds[i].grid]
}

// root returns the first grid, or nil.
func (t *tree) root() *grid {
	if len(t.grids) == 0 {
		return nil
	}
	return &t.grids[0]
}

// larger returns the next grid in g's chain of larger grids, or nil.
func (t *tree) larger(g *grid) *grid {
	if g.larger == 0 {
		return nil
	}
	return &t.grids[g.larger]
}

// An extent summarises a set of boxes: where they lie, and their greatest width and height.
type extent struct {
	corners       Box // the bounding box of their minimum corners
	width, height float64
}

var noExtent = extent{corners: Box{math.Inf(1), math.Inf(1), math.Inf(-1), math.Inf(-1)}}

// add extends e to cover b. It uses branches rather than min and max, because the branches are rarely taken and so cost
// less.
func (e *extent) add(b *Box) {
	lower(&e.corners.MinX, b.MinX)
	lower(&e.corners.MinY, b.MinY)
	raise(&e.corners.MaxX, b.MinX)
	raise(&e.corners.MaxY, b.MinY)
	raise(&e.width, b.MaxX-b.MinX)
	raise(&e.height, b.MaxY-b.MinY)
}

func lower(least *float64, x float64) {
	if x < *least {
		*least = x
	}
}

func raise(greatest *float64, x float64) {
	if x > *greatest {
		*greatest = x
	}
}
