package main

import (
	"math"
	"math/rand/v2"

	"github.com/entities/entities/fragment"
	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/store"
)

type (
	Position = fragment.Position
	Velocity = fragment.Velocity

	// snippet: types
	Player struct {
		store.Entity
		Seat      int
		Position  Position
		Inventory []string `entity:"private"` // only its own client gets this
		LastInput uint32   `entity:"private"` // the last that has been played
		Motion    Motion   `entity:"nosync"`  // the client's own
	}

	Enemy struct {
		store.Entity
		Position Position          `entity:"step=0.01"` // sent rounded, and only when that changes
		Target   store.Ref[Player] // zero on a client that does not see the player
		Loot     string            `entity:"nosync"` // stays on the server
		Motion   Motion            `entity:"nosync"`
	}
	// snippet: end

	// A Tree never changes, so it is sent once each time that it comes into sight.
	Tree struct {
		store.Entity
		Position Position
	}

	// A Lair never leaves the server.
	Lair struct {
		store.Entity `entity:"nosync"`
		Position     Position
		Random       rand.PCG
	}
)

const (
	fieldSize = 96
	cellSize  = 12 // a player sees its own cell and the eight around it
)

// newWorld returns one that knows the types that the server sends.
func newWorld() *store.World {
	w := store.NewWorld()
	store.Of[Player](w)
	store.Of[Enemy](w)
	store.Of[Tree](w)
	return w
}

func newGame(players int) *store.World {
	w, random := newWorld(), rand.New(rand.NewPCG(1, 2))
	somewhere := func() Position { return Position{X: fieldSize * random.Float64(), Y: fieldSize * random.Float64()} }
	for seat := range players {
		start := somewhere()
		store.Spawn(w, Player{Seat: seat, Position: start})
		store.Spawn(w, Lair{Position: Position{X: start.X + 6, Y: start.Y}, Random: *rand.NewPCG(random.Uint64(), 0)})
	}
	store.Of[Tree](w).SpawnN(1000, func(_ int, t *Tree) { t.Position = somewhere() })
	w.Flush()
	return w
}

// An Input is what a player does in one frame.
type Input struct {
	Number uint32 // counted from 1
	DX, DY int8
}

// move is all that an input does. The client calls it too, to predict.
func move(at Position, in Input) Position {
	const speed = 0.25
	step := func(from float64, d int8) float64 {
		return min(max(from+speed*float64(min(max(d, -1), 1)), 0), fieldSize)
	}
	return Position{X: step(at.X, in.DX), Y: step(at.Y, in.DY)}
}

func distance(a, b Position) float64 { return math.Hypot(a.X-b.X, a.Y-b.Y) }

// step plays one tick: lairs send enemies after the nearest player, who takes the loot of each that arrives.
func step(w *store.World, tick uint64) {
	const speed, pockets = 0.4, 8
	for lair := range store.EachEntity[Lair](w) {
		if tick%10 != 0 {
			continue
		}
		var nearest *Player
		for p := range store.EachEntity[Player](w) {
			if nearest == nil || distance(p.Position, lair.Position) < distance(nearest.Position, lair.Position) {
				nearest = p
			}
		}
		loot := [...]string{"coin", "gem", "key"}[lair.Random.Uint64()%3]
		store.Spawn(w, Enemy{Position: lair.Position, Target: store.RefOf(nearest), Loot: loot})
	}
	for e := range store.EachEntity[Enemy](w) {
		p := e.Target.Get(w)
		if d := distance(e.Position, p.Position); d > 1 {
			e.Position.X += speed * (p.Position.X - e.Position.X) / d
			e.Position.Y += speed * (p.Position.Y - e.Position.Y) / d
			continue
		}
		p.Inventory = append(p.Inventory[max(0, len(p.Inventory)+1-pockets):], e.Loot)
		w.Despawn(e.ID)
	}
	w.Flush()
}

// snippet: sight
type cell struct{ X, Y int }

func cellOf(p *Position) cell { return cell{int(p.X / cellSize), int(p.Y / cellSize)} }

// appendSight appends what a player may see. The grid is reflectq.GroupBy(w, cellOf), updated each tick.
func appendSight(list []store.ID, grid *reflectq.Groups[cell], p *Player) []store.ID {
	centre := cellOf(&p.Position)
	for i := range 9 {
		list = append(list, grid.Get(cell{centre.X + i%3 - 1, centre.Y + i/3 - 1})...)
	}
	return list
}

// snippet: end
