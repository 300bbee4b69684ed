package spatial

import (
	"math"
	"sort"
)

// A tree is grids that fit themselves to the items.
//
// A grid files each item under the cell of its least corner, and has about itemsPerCell to a cell. Two things defeat
// that, and each gets grids of its own:
//
//   - The items of a crowded cell are an inner grid, over just their own bounds.
//   - Boxes much larger than the rest are a larger grid, which follows. A search has to look back by a grid's widest box.
//
// Every grid has a range of the items, in the order of its cells, row by row. That of a larger grid comes next.
type tree struct {
	items  []Item
	grids  []grid  // the first is the root, unless there are no items
	starts []int32 // of the cells of all grids
	crowds []crowd // of all grids

	cellOf, order []int32 // working memory
}

const (
	itemsPerCell = 2
	maxUncrowded = 48 // items in a cell
)

type grid struct {
	bounds     Box
	x, y       axis
	first, end int32 // its items
	starts     int32 // where tree.starts has the first item of each cell, and then end
	larger     int32 // in tree.grids, or 0 for none
	isAlike    bool  // its items have one box, and are sorted by ID

	firstCrowd, endCrowd int32
}

// A crowd is a cell with an inner grid.
type crowd struct{ firstItem, endItem, grid int32 }

// An axis divides one direction of a grid into cells.
type axis struct {
	origin   float64
	scale    float64 // cells per unit
	cellSize float64
	widest   float64 // no box is wider
	last     int32   // the number of the last cell
}

// position returns where a coordinate is, in cells.
func (a *axis) position(x float64) float64 { return float64((x - a.origin) * a.scale) }

// cell returns the cell that a coordinate is in, or the nearest. A greater one never has a lesser cell.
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
	margin     = 1e-3 // of a cell
	errorShare = 1e-9 // of a number
)

// widestInCells returns the width of the widest box in cells, with a margin for rounding.
func (a *axis) widestInCells() float64 { return float64(a.widest * a.scale * (1 + errorShare)) }

// rowStarts returns the first item of each cell of a row, and then the end of the last.
func (t *tree) rowStarts(g *grid, row int32) []int32 {
	columns := g.x.last + 1
	return t.starts[g.starts+row*columns:][:columns+1]
}

// inner returns the grid of the cell that has the items [from, to), or nil.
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

// larger returns the grid that follows one, or nil.
func (t *tree) larger(g *grid) *grid {
	if g.larger == 0 {
		return nil
	}
	return &t.grids[g.larger]
}

// An extent sums up some boxes.
type extent struct {
	corners       Box // the bounds of their least corners
	width, height float64
}

var noExtent = extent{corners: Box{math.Inf(1), math.Inf(1), math.Inf(-1), math.Inf(-1)}}

// add uses branches, which are rarely taken, where min and max would cost more.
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
