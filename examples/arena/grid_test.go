package main

import (
	"testing"
	"time"

	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/store"
)

// BenchmarkNeighbours plays the battle, and each frame finds every gun's nearest enemy with the arena's grid, and with GroupBy.
func BenchmarkNeighbours(b *testing.B) {
	g := newGame(store.NewWorld())
	populate(g.w, 100_000, 1)
	g.index()
	groups := reflectq.GroupBy(g.w, func(p *Position) int { return g.grid.cellOf(*p) }, reflectq.Without[Missile]())
	positions, bases := reflectq.Of[Position](g.w), reflectq.Of[store.Entity](g.w)
	inGroups := func(from Position, reach float64, flags store.Flags) (best spot) {
		closest := reach * reach
		for y := g.grid.line(from.Y - reach); y <= g.grid.line(from.Y+reach); y++ {
			for x := g.grid.line(from.X - reach); x <= g.grid.line(from.X+reach); x++ {
				for _, id := range groups.Get(y*g.grid.cells + x) {
					at := positions.Get(id)
					dx, dy := at.X-from.X, at.Y-from.Y
					if d := dx*dx + dy*dy; d < closest && bases.Get(id).Flags&flags != 0 {
						best, closest = spot{id: id}, d
					}
				}
			}
		}
		return best
	}
	timed := func(update func(), nearest func(Position, float64, store.Flags) spot) time.Duration {
		start := time.Now()
		update()
		for a, gun := range reflectq.EachWith[*store.Actor, *Gun](g.w) {
			if gun.Reload <= 1 {
				nearest(a.Position, gunRange, enemiesOf(a.Flags))
			}
		}
		return time.Since(start)
	}
	var own, grouped time.Duration
	for b.Loop() {
		for _, system := range systems {
			system.run(g)
		}
		own += timed(g.index, g.grid.nearest)
		grouped += timed(groups.Update, inGroups)
	}
	b.ReportMetric(float64(grouped)/float64(own), "x-own-grid")
}
