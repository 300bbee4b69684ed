package main

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"strings"

	"github.com/entities/entities/fragment"
	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/sidecar"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/snapshot"
)

// won is the player's flag for having the amulet.
const won store.Flags = 1

// A game has all of its state in the world, but for the choice of a slot. The rest follows from that.
type game struct {
	w      *store.World
	assets *snapshot.Assets
	grid   *reflectq.Groups[Cell]
	slot   rune // that S and R use
}

func newGame(w *store.World, files fs.FS, seed uint64) (*game, error) {
	g := &game{w: w, assets: snapshot.NewAssets(w, files, behaviours), slot: rune(slots[0])}
	g.grid = reflectq.GroupBy(w, func(f *Figure) Cell { return f.At })
	store.Spawn(w, Dungeon{Random: *rand.NewPCG(seed, 0), Away: map[string][]byte{}})
	store.Spawn(w, Player{
		Thing:  Thing{Name: "you", Figure: Figure{Glyph: "@", Layer: 9}},
		Health: Health{fragment.Full(20)},
	})
	err := g.enter("gate", Cell{2, 2})
	g.endTurn()
	return g, err
}

func (g *game) dungeon() *Dungeon { return store.Of[Dungeon](g.w).First() }
func (g *game) player() *Player   { return store.Of[Player](g.w).First() }
func (g *game) room() *Room       { return store.Of[Room](g.w).First() }

func (g *game) isOver() bool { return g.player().Health.Empty() || g.player().Flags.Has(won) }

func (g *game) say(format string, args ...any) {
	d := g.dungeon()
	d.News = strings.TrimSpace(d.News + " " + fmt.Sprintf(format, args...))
}

// at returns the first T in a cell, or nil.
func at[T store.AnyEntity](g *game, cell Cell) *T {
	for found := range reflectq.Each[*T](g.w, reflectq.Among(g.grid.Get(cell))) {
		return found
	}
	return nil
}

// turn has the player step, or wait if the step is zero, and then the monsters act. It fails if a room cannot be read,
// and then the player stays.
func (g *game) turn(step Cell) error {
	if g.isOver() {
		return nil
	}
	defer g.endTurn()
	g.dungeon().Turn++
	g.dungeon().News = ""
	p := g.player()
	to := p.Figure.At.plus(step)
	if door := at[Door](g, to); door != nil && to != p.Figure.At {
		return g.enter(door.Room, door.Arrival)
	}
	if m := at[Monster](g, to); m != nil {
		g.strike(m)
	} else if g.room().Plan.isOpen(to) {
		p.Figure.At = to
		g.pickUp(p)
	}
	g.grid.Update()
	for m := range store.EachEntity[Monster](g.w) {
		if m.Brain != nil {
			m.Brain.act(g, m)
		}
	}
	g.suffer()
	return nil
}

func (g *game) endTurn() {
	g.w.Flush()
	g.grid.Update()
}

func (g *game) strike(m *Monster) {
	if m.Health.Sub(2 + int(g.dungeon().Random.Uint64()%3)); !m.Health.Empty() {
		g.say("You hit the %s.", m.Name)
		return
	}
	g.say("The %s dies.", m.Name)
	store.Become(g.w, m.ID, Corpse{Thing{Name: m.Name, Figure: Figure{At: m.Figure.At, Glyph: "%"}}})
}

// pickUp takes what lies in the player's cell, and what a corpse there carries.
func (g *game) pickUp(p *Player) {
	here := reflectq.Among(g.grid.Get(p.Figure.At))
	for item := range reflectq.Each[*Item](g.w, here, reflectq.ChildOf(g.room().ID)) {
		g.take(p, item)
	}
	for corpse := range reflectq.Each[*Corpse](g.w, here) {
		for item := range reflectq.Each[*Item](g.w, reflectq.ChildOf(corpse.ID)) {
			g.take(p, item)
		}
	}
}

// walk moves a monster, and reports whether there was room.
func (g *game) walk(m *Monster, step Cell) bool {
	to := m.Figure.At.plus(step)
	isTaken := reflectq.Count(g.w, reflectq.Among(g.grid.Get(to)), reflectq.With[Health]()) > 0
	if !g.room().Plan.isOpen(to) || isTaken || at[Door](g, to) != nil {
		return false
	}
	m.Figure.At = to
	g.grid.Update() // so that the next one does not step there too
	return true
}

func (g *game) bite(m *Monster, p *Player) {
	p.Health.Sub(m.Damage)
	g.say("The %s hits you.", m.Name)
	if m.Venom > 0 {
		sidecar.Attach(g.w, p.ID, Poison{m.Venom})
	}
}

func (g *game) suffer() {
	for id, poison := range sidecar.Of[Poison](g.w).All() {
		reflectq.Get[Health](g.w, id).Sub(1)
		if poison.Turns--; poison.Turns <= 0 {
			sidecar.Detach[Poison](g.w, id)
		}
	}
}
