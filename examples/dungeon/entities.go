package main

import (
	"math/rand/v2"

	"github.com/entities/entities/fragment"
	"github.com/entities/entities/store"
)

// The fragments.
type (
	Cell struct{ X, Y int }

	// A Figure is all that the screen needs of a thing.
	Figure struct {
		At    Cell
		Glyph string
		Layer int // the highest in a cell is drawn
	}

	Health struct{ fragment.Gauge[int] }

	// A Plan is the floor of a room, line by line. A dot is open, and all else is wall.
	Plan []string

	// Poison takes a point of health on each turn.
	Poison struct{ Turns int }
)

func (c Cell) plus(step Cell) Cell { return Cell{c.X + step.X, c.Y + step.Y} }

func (c Cell) distance(to Cell) int { return max(c.X-to.X, to.X-c.X) + max(c.Y-to.Y, to.Y-c.Y) }

func (p Plan) isOpen(c Cell) bool {
	return c.Y >= 0 && c.Y < len(p) && c.X >= 0 && c.X < len(p[c.Y]) && p[c.Y][c.X] == '.'
}

// Dungeon is a singleton, with all that is in no room.
type Dungeon struct {
	store.Entity
	Title  string // of a save
	Turn   int
	Random rand.PCG
	Away   map[string][]byte // a save of each room that the player has left
	News   string
}

// A Room is the parent of all that is in it, but for the player. The world has one at a time.
type Room struct {
	store.Entity
	Name fragment.Name // also that of its file
	Plan Plan
}

// A Thing is the base of whatever has a place in a room.
type Thing struct {
	store.Entity
	Name   fragment.Name
	Figure Figure
}

type Player struct {
	Thing
	Health Health `entity:"was=HP"`
	Gold   int
	Poison *Poison `entity:"sidecar"`
}

type Monster struct {
	Thing  `entity:"v=2"`
	Health Health
	Damage int
	Venom  int       // turns of poison that its bite gives
	Brain  Behaviour `entity:"own"`
}

// A Corpse keeps the children of its monster, which are what that carried.
type Corpse struct{ Thing }

// An Item lies on the floor, is in the player's bag, or is carried by a monster and then has no glyph.
type Item struct {
	Thing
	Gold, Heals int
	Wins        bool
}

// A Door leads to a cell of another room. It names that, since IDs do not outlast leaving a room.
type Door struct {
	Thing
	Room    fragment.Name
	Arrival Cell
}

func newWorld(options ...store.Option) *store.World {
	w := store.NewWorld(options...)
	store.Of[Dungeon](w) // so that files can name them
	store.Of[Room](w)
	store.Of[Player](w)
	store.Of[Monster](w)
	store.Of[Corpse](w)
	store.Of[Item](w)
	store.Of[Door](w)
	return w
}
