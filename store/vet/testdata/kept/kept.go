package kept

import (
	"slices"

	. "game/types"

	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/store"
)

var (
	hero    *Player
	byName  = map[string]*Position{}
	scratch []*Player
	current *Player
)

func remember(w *store.World, id store.ID) {
	hero = store.Get[Player](w, id) // want `hero outlives the frame, and this pointer into the world ends at the next Flush`
}

func index(w *store.World) {
	for p := range store.EachEntity[Player](w) {
		byName[p.ID.String()] = &p.Position // want `byName outlives`
	}
}

func reused(w *store.World) {
	scratch = scratch[:0]
	for p := range store.EachEntity[Player](w) {
		scratch = append(scratch, p)
	}
}

func passedOn(w *store.World) {
	for p := range store.EachEntity[Player](w) {
		current = p
		act()
	}
}

func act() { current.Position.X++ }

type Game struct {
	w                     *store.World
	player, boss, cached  *Player
	fetched, fetchedFirst *Player
}

func NewGame() *Game {
	w := store.NewWorld()
	g := &Game{w: w, player: store.Spawn(w, Player{}).Get(w), cached: store.Of[Player](w).First()} // want `player outlives`
	g.boss = store.Spawn(w, Player{}).Get(w)                                                       // want `g.boss outlives`
	return g
}

func (g *Game) Update() { // want Update:"flushes"
	g.fetchFirst()
	g.w.Flush()
	g.cached = store.Of[Player](g.w).First()
	g.fetch()
}

func (g *Game) fetch()      { g.fetched = store.Of[Player](g.w).First() }      // want fetch:"writesReceiver"
func (g *Game) fetchFirst() { g.fetchedFirst = store.Of[Player](g.w).First() } // want fetchFirst:"writesReceiver"

type Camera struct{ target *Position }

func (c *Camera) Follow(w *store.World, id store.ID) { // want Follow:"writesReceiver"
	c.target = reflectq.Get[Position](w, id) // want `c.target outlives`
}

type search struct{ best *Player }

func (s *search) run(w *store.World) { s.best = store.Of[Player](w).First() } // want run:"writesReceiver"

func nearest(w *store.World) store.ID {
	var s search
	s.run(w)
	return s.best.ID
}

type mover struct {
	*Position
	*Velocity
}

func turns(w *store.World, moved *reflectq.Watcher[Position]) *mover {
	var all []*mover
	var copies []mover
	var last, now *mover
	for m := range reflectq.EachView[*mover](w) {
		all, copies = append(all, m), append(copies, *m) // want `m is one view that is filled again on every turn; keep \*m`
		last = m                                         // want `m is one view`
		now = m
		now.Position.X++
		if m.Velocity.X > 0 {
			return m // want `m is one view`
		}
	}
	last.Position.X++
	for m := range reflectq.EachView[mover](w) {
		copies = append(copies, m)
	}

	before, values := map[store.ID]*Position{}, map[store.ID]Position{}
	var changes []reflectq.Change[Position]
	for c := range moved.Changes() {
		old := c.Old
		before[c.ID], values[c.ID] = c.Old, *old // want `c.Old is good for this turn only; keep a copy of \*c.Old`
		changes = append(changes, c)             // want `c has an Old that is good for this turn only`
	}
	println(changes[0].Old.X)
	return nil
}

func onlyWhetherItWasThere(moved *reflectq.Watcher[Position]) bool {
	var changes []reflectq.Change[Position]
	for c := range moved.Changes() {
		changes = append(changes, c)
	}
	return changes[0].Old == nil
}

type Level struct {
	w         *store.World
	boss      *Player
	camera    Camera
	cells     [][]*Player
	Hero, foe *Player
}

func NewLevel(w *store.World) *Level {
	hero := store.Spawn(w, Player{}).Get(w)
	return &Level{w: w, camera: Camera{&hero.Position}} // want `target outlives`
}

func (l *Level) summon() {
	boss := store.Spawn(l.w, Player{})
	l.boss = boss.Get(l.w) // want `l.boss outlives`
	l.boss.Health.Add(1)
}

func (l *Level) forget() { l.boss = nil } // want forget:"writesReceiver"

func (l *Level) index() {
	for i := range l.cells {
		l.cells[i] = l.cells[i][:0]
	}
	for p := range store.EachEntity[Player](l.w) {
		l.cells[0] = append(l.cells[0], p)
	}
}

func (l *Level) Begin() { l.Hero = store.Of[Player](l.w).First() } // want Begin:"writesReceiver"

func (l *Level) aim() { l.foe = store.Of[Player](l.w).First() } // want aim:"writesReceiver"

var systems = []func(*Level){(*Level).aim}

type frame struct {
	w    *store.World
	hero *Player
}

func newFrame(w *store.World) *frame {
	f := &frame{w: w}
	f.hero = store.Of[Player](w).First()
	return f
}

func collected(w *store.World) []*mover {
	return slices.Collect(reflectq.EachView[*mover](w)) // want `this collects one view`
}
