// Package game holds the rules of Breakout. It knows nothing of terminals or clocks.
//
// Its style is the one the library is made for: a closed set of entity types, and
// systems that are plain functions. A system returns what it found, and Step hands
// that to the next one, so the flow of a tick can be read in one place.
//
// A game goes the same way on any processor. For that, each product that is added to is
// written float64(x*y), which keeps the compiler from fusing the two steps.
package game

import (
	"math/rand/v2"

	"github.com/entities/entities/store"
)

// A Game is a world, and the levels to play in it.
type Game struct {
	World  *store.World
	levels []Design
	past   history
}

// Input is what the player does in one tick.
type Input struct {
	Move  float64 // cells to the right
	Serve bool
}

// New starts a game of one level or more in w.
func New(w *store.World, levels []Design, seed uint64) *Game {
	g := &Game{World: w, levels: levels}
	g.Restart(seed)
	return g
}

// Restart begins again at the first level.
func (g *Game) Restart(seed uint64) {
	g.World.Reset()
	g.past.forget()
	store.Spawn(g.World, Session{Lives: 3, Random: *rand.NewPCG(seed, 0)})
	store.Spawn(g.World, Paddle{
		Piece: Piece{Position: Position{X: Width / 2, Y: paddleRow}, Layer: paddleLayer},
		Goal:  Width / 2,
	})
	g.enter(1)
	g.World.Flush()
}

// Session returns the game's singleton. Like Level, it is good until the next Step.
func (g *Game) Session() *Session { return store.Of[Session](g.World).First() }

// Level returns the level being played.
func (g *Game) Level() *Level { return store.Of[Level](g.World).First() }

func (g *Game) paddle() *Paddle { return store.Of[Paddle](g.World).First() }

// Step plays one tick.
func (g *Game) Step(in Input) {
	g.past.record(g.World)
	w, s, level, paddle := g.World, g.Session(), g.Level(), g.paddle()
	s.Tick++
	steerPaddle(paddle, in.Move)
	switch s.Phase {
	case Serving:
		g.holdBall(in.Serve)
	case Playing:
		hits := moveBalls(w, paddle)
		broken := breakBricks(w, hits)
		reward(w, s, level, broken)
		for _, gift := range dropPowerUps(w, paddle) {
			grant(w, s, paddle, gift)
		}
		expire(w, (*Wide).runsOut)
		expire(w, (*Slow).runsOut)
		expire(w, (*Fire).runsOut)
		g.judge(cleared(w, level), loseBalls(w))
	}
	w.Flush()
}

func (g *Game) holdBall(serve bool) {
	s := g.Session()
	for ball := range store.EachEntity[Ball](g.World) {
		ball.Position = Position{X: g.paddle().Position.X, Y: paddleRow - 0.5}
		if serve {
			s.Phase, ball.Velocity = Playing, upwards(float64(s.roll(100))/100-0.495)
		}
	}
}

func (g *Game) judge(cleared bool, balls int) {
	switch s, level := g.Session(), g.Level(); {
	case cleared && level.Number >= len(g.levels):
		s.Phase = Won
	case cleared:
		g.World.Despawn(level.ID) // with its steel bricks, and the power-ups still falling
		g.enter(level.Number + 1)
	case balls > 0:
	case s.Lives > 1:
		s.Lives--
		g.newBall()
	default:
		s.Lives, s.Phase = 0, Lost
	}
}

func (g *Game) enter(number int) {
	store.Merge(g.World, g.levels[number-1].stage())
	g.Level().Number = number
	g.newBall()
}

func (g *Game) newBall() {
	store.Of[Ball](g.World).Clear()
	store.Spawn(g.World, Ball{Piece: Piece{Layer: ballLayer}})
	g.Session().Phase = Serving
	g.holdBall(false)
}

func spawnInLevel[T store.AnyEntity](w *store.World, level *Level, v T) store.Ref[T] {
	child := store.Spawn(w, v)
	must(w.SetParent(child.ID(), level.ID)) // both are alive, and the child is new
	return child
}
