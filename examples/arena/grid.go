package main

import (
	"slices"

	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/store"
)

const (
	cellSide = 12
	maxCells = 4096
)

// A grid finds the entities near a point. It is rebuilt each frame, and holds IDs, not pointers.
//
// reflectq.GroupBy would be less code, but several times slower here (BenchmarkNeighbours). Each search reads many
// spots, and this grid has their positions side by side, where groups cost a hash for each cell and a lookup for each ID.
type grid struct {
	cells  int     // along each side
	starts []int32 // cell c has spots[starts[c]:starts[c+1]]
	spots  []spot
}

type spot struct {
	at    Position
	id    store.ID
	flags store.Flags
}

// rebuild is a counting sort of everything that can be shot at or picked up.
func (g *grid) rebuild(w *store.World, side float64) {
	g.cells = max(1, min(int(side/cellSide)+1, maxCells))
	g.starts = slices.Grow(g.starts[:0], g.cells*g.cells+1)[:g.cells*g.cells+1]
	clear(g.starts)
	notMissiles := reflectq.Without[Missile]()
	for pos := range reflectq.Each[*Position](w, notMissiles) {
		g.starts[g.cellOf(*pos)]++
	}
	total := int32(0)
	for c, n := range g.starts {
		total += n
		g.starts[c] = total
	}
	g.spots = slices.Grow(g.spots[:0], int(total))[:total]
	for e, pos := range reflectq.EachWith[*store.Entity, Position](w, notMissiles) {
		c := g.cellOf(pos)
		g.starts[c]--
		g.spots[g.starts[c]] = spot{pos, e.ID, e.Flags}
	}
}

func (g *grid) line(coordinate float64) int { return max(0, min(int(coordinate/cellSide), g.cells-1)) }

func (g *grid) cellOf(p Position) int { return g.line(p.Y)*g.cells + g.line(p.X) }

// nearest returns the closest spot within reach that has any of the flags, or one with the zero ID.
func (g *grid) nearest(from Position, reach float64, flags store.Flags) (best spot) {
	closest := reach * reach
	left, right := g.line(from.X-reach), g.line(from.X+reach)
	for y := g.line(from.Y - reach); y <= g.line(from.Y+reach); y++ {
		for _, s := range g.spots[g.starts[y*g.cells+left]:g.starts[y*g.cells+right+1]] {
			dx, dy := s.at.X-from.X, s.at.Y-from.Y
			if d := float64(dx*dx) + float64(dy*dy); s.flags&flags != 0 && d < closest {
				best, closest = s, d
			}
		}
	}
	return best
}
