package game

import (
	"math/rand/v2"

	"github.com/entities/entities/fragment"
	"github.com/entities/entities/store"
)

// The field is measured in terminal cells, and time in ticks.
const (
	Width, Height  = 60, 20
	TicksPerSecond = 60

	brickWidth = 5
	paddleRow  = Height - 1
)

type (
	Position = fragment.Position
	Velocity = fragment.Velocity
)

// Phase is where a game stands.
type Phase uint8

const (
	Serving Phase = iota
	Playing
	Lost
	Won
)

// Session is a singleton: everything about the game that is not on the field.
type Session struct {
	store.Entity
	Phase  Phase `entity:"bynumber"`
	Lives  int
	Score  int
	Tick   int
	Random rand.PCG
}

func (s *Session) roll(n uint64) int { return int(s.Random.Uint64() % n) }

// A Level is the parent of its bricks and power-ups, so despawning it clears the field.
type Level struct {
	store.Entity
	Name   fragment.Name
	Number int
	Prize  store.Ref[Brick] // drops an extra life
}

// Piece is the base of everything on the field.
type Piece struct {
	store.Entity
	Position Position
	Layer    Layer `entity:"bynumber"`
}

// Layer is the order of drawing, lowest first.
type Layer int8

const (
	brickLayer Layer = iota
	powerUpLayer
	paddleLayer
	ballLayer
)

type Paddle struct {
	Piece
	Goal float64 // where it is gliding to
	Wide *Wide   `entity:"sidecar"`
}

func (p *Paddle) reach() float64 {
	if p.Wide != nil {
		return 7.5
	}
	return 4.5
}

type Ball struct {
	Piece
	Velocity Velocity
	Slow     *Slow `entity:"sidecar"`
	Fire     *Fire `entity:"sidecar"`
}

// BrickKind says what it takes to break a brick.
type BrickKind string

const (
	Plain BrickKind = "plain"
	Tough BrickKind = "tough" // takes two hits
	Bomb  BrickKind = "bomb"  // takes its neighbours along
	Steel BrickKind = "steel" // never breaks, and need not
)

// A Brick's position is its left end.
type Brick struct {
	Piece
	Kind    BrickKind
	Cracked bool
}

func (b *Brick) covers(p Position) bool {
	return p.X >= b.Position.X && p.X < b.Position.X+brickWidth && p.Y >= b.Position.Y && p.Y < b.Position.Y+1
}

// Gift is what a power-up does when caught. Its value is the letter shown.
type Gift string

const (
	WidePaddle Gift = "W"
	SlowBalls  Gift = "S"
	FireBalls  Gift = "F"
	MoreBalls  Gift = "M"
	ExtraLife  Gift = "+"
)

type PowerUp struct {
	Piece
	Velocity Velocity
	Gift     Gift
}

// The timed effects are sidecars: attached when caught, detached when their time is up.
type (
	Wide struct{ Timer }
	Slow struct{ Timer }
	Fire struct{ Timer } // the ball goes through what it breaks

	Timer struct{ Ticks int }
)

func (t *Timer) runsOut() bool {
	t.Ticks--
	return t.Ticks <= 0
}
