// Package systems is a game of systems that are set up once, and then run in each frame.
package systems

import (
	"game/engine"

	"github.com/entities/entities/store"
)

type (
	sighting struct {
		hero *engine.Hero
		tick int
	}
	Game struct {
		w                      *store.World
		best, leader, nearest  *engine.Hero
		last                   sighting
		log, pointed, thisTick []sighting
		kept                   []*sighting
		ids                    []struct{ id store.ID }
	}
)

func newGame() *Game { return &Game{w: store.NewWorld()} }

func play() {
	g := newGame()
	for tick := range 100 {
		g.update(tick)
		g.rank()
	}
}

func (g *Game) update(tick int) { // want update:"flushes"
	g.thisTick = g.thisTick[:0]
	for m := range store.EachEntity[engine.Hero](g.w) {
		if m.Gold > 9 {
			g.best = m // want `g.best outlives`
		}
		if m.Gold > 5 {
			g.last = sighting{hero: m} // want `g.last outlives`
		}
		g.log = append(g.log, sighting{m, tick})    // want `g.log outlives`
		g.kept = append(g.kept, &sighting{hero: m}) // want `g.kept outlives`
		seen := sighting{hero: m}
		g.pointed = append(g.pointed, seen) // want `g.pointed outlives`
		g.thisTick = append(g.thisTick, sighting{m, tick})
		g.ids = append(g.ids, struct{ id store.ID }{m.ID})
	}
	g.w.Flush()
}

func (g *Game) rank() { // want rank:"writesReceiver"
	g.nearest = nil
	for m := range store.EachEntity[engine.Hero](g.w) {
		if g.leader == nil || m.Gold > g.leader.Gold {
			g.leader = m // want `g.leader outlives`
		}
		if g.nearest == nil || m.Gold > g.nearest.Gold {
			g.nearest = m
		}
	}
}

type System interface {
	Initialize(w *store.World)
	Update(w *store.World)
}

type (
	pay     struct{ hero *engine.Hero }
	tax     struct{ hero *engine.Hero }
	greet   struct{ hero *engine.Hero }
	collect struct{ hero *engine.Hero }
)

func (s *pay) Initialize(w *store.World) { // want Initialize:"writesReceiver"
	s.hero = store.Of[engine.Hero](w).First() // want `s.hero outlives`
}
func (s *pay) Update(*store.World) { s.hero.Gold++ }

func newTax(w *store.World) *tax {
	return &tax{hero: store.Of[engine.Hero](w).First()} // want `hero outlives`
}
func (s *tax) Initialize(*store.World) {}
func (s *tax) Update(*store.World)     { s.hero.Gold-- }

// It gets its pointer anew in each frame.
func (s *greet) Initialize(w *store.World) { s.hero = store.Of[engine.Hero](w).First() } // want Initialize:"writesReceiver"
func (s *greet) Update(w *store.World) {
	s.hero = store.Of[engine.Hero](w).First()
	s.hero.Gold++
}

func (s *collect) Initialize(w *store.World) {
	s.hero = store.Of[engine.Hero](w).First() // want `s.hero outlives`
	s.hero.Gold = 0
}
func (s *collect) Update(*store.World) { s.hero.Gold++ }

func run(w *store.World) {
	systems := []System{&pay{}, newTax(w), &greet{}, &collect{}}
	for _, s := range systems {
		s.Initialize(w)
	}
	for range 100 {
		for _, s := range systems {
			s.Update(w)
		}
		w.Flush()
	}
}

// A pass is made anew in each frame.
type pass struct{ hero *engine.Hero }

func newPass(w *store.World) *pass { return &pass{hero: store.Of[engine.Hero](w).First()} }
func (p *pass) Update()            { p.hero.Gold++ }

// An aim is set in each frame, by a loop over a list.
type aim struct{ hero *engine.Hero }

func (a *aim) init(w *store.World) { a.hero = store.Of[engine.Hero](w).First() } // want init:"writesReceiver"
func (a *aim) Update()             { a.hero.Gold++ }

func frame(w *store.World, aims []*aim) { // want frame:"flushes"
	newPass(w).Update()
	for _, a := range aims {
		a.init(w)
		a.Update()
	}
	w.Flush()
}
