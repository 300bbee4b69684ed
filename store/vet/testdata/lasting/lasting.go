package lasting

import (
	"math/rand/v2"

	"game/engine"

	"github.com/entities/entities/store"
)

func pay() {
	hero := engine.First()
	engine.EndFrame()
	hero.Gold++ // want `EndFrame, which flushes`
}

type Game struct {
	w                              *store.World
	target, richest, shown, either *engine.Hero
	poorest                        *engine.Hero
	seen, visible                  []*engine.Hero
	later                          []func()
	dice, fresh                    *rand.Rand
}

func (g *Game) Update(debug bool) {
	if g.target == nil {
		g.target = store.Of[engine.Hero](g.w).First() // want `g.target outlives`
	}
	if g.target.Gold < 0 {
		g.target = nil
	}
	g.poorest, g.visible = nil, nil
	for h := range store.EachEntity[engine.Hero](g.w) {
		if h.Gold > 9 {
			g.richest = h // want `g.richest outlives`
		}
		if h.Gold == 0 {
			g.poorest = h
		}
		if debug {
			g.shown = h
			g.draw()
		}
		if debug {
			g.either = h
		} else {
			g.either = nil
		}
		g.seen = append(g.seen, h) // want `g.seen outlives`
		g.visible = append(g.visible, h)
		g.later = append(g.later, func() { h.Gold++ }) // want `g.later outlives`
		id := h.ID
		g.later = append(g.later, func() { g.w.Despawn(id) })
	}
	hero := store.Of[engine.Hero](g.w).First()
	g.fresh = rand.New(&hero.Dice)
	if g.dice == nil {
		g.dice = rand.New(&hero.Dice) // want `g.dice outlives`
	}
	g.draw()
}

func (g *Game) draw() { println(g.shown.Gold, g.fresh.Int()) }
