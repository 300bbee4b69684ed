package game

import (
	"math"

	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/sidecar"
	"github.com/entities/entities/store"
)

const (
	ballSpeed   = 0.18 // rows per tick; a cell is twice as high as wide
	effectTicks = 10 * TicksPerSecond
	maxBalls    = 9
)

func steerPaddle(paddle *Paddle, cells float64) {
	inField := func(x float64) float64 { return max(paddle.reach(), min(x, Width-paddle.reach())) }
	paddle.Goal = inField(paddle.Goal + cells)
	paddle.Position.X = inField(paddle.Position.X + max(-1.2, min(paddle.Goal-paddle.Position.X, 1.2)))
}

// upwards returns the velocity of a ball that leaves the paddle, from -1 at its left end to 1 at its right.
func upwards(side float64) Velocity {
	across := 0.8 * max(-1, min(side, 1))
	return Velocity{X: 2 * ballSpeed * across, Y: -ballSpeed * math.Sqrt(1-float64(across*across))}
}

// A hit is a ball meeting a brick.
type hit struct {
	brick store.Ref[Brick]
	fiery bool
}

// moveBalls moves and bounces the balls, one axis at a time, and returns the bricks they met.
func moveBalls(w *store.World, paddle *Paddle) (hits []hit) {
	for ball := range store.EachEntity[Ball](w) {
		pace := 1.0
		if ball.Slow != nil {
			pace = 0.6
		}
		blocked := func(at Position) bool {
			brick := brickAt(w, at)
			if brick == nil {
				return at.X < 0 || at.X >= Width || at.Y < 0
			}
			hits = append(hits, hit{store.RefOf(brick), ball.Fire != nil})
			return ball.Fire == nil || brick.Kind == Steel
		}
		step := func(coordinate, speed *float64) {
			from := *coordinate
			if *coordinate += float64(*speed * pace); blocked(ball.Position) {
				*coordinate, *speed = from, -*speed
			}
		}
		step(&ball.Position.X, &ball.Velocity.X)
		step(&ball.Position.Y, &ball.Velocity.Y)
		if side, on := paddle.holds(ball.Position); on && ball.Velocity.Y > 0 {
			ball.Velocity = upwards(side)
		}
	}
	return hits
}

// holds reports whether a point is on the paddle, and where, as for upwards.
func (p *Paddle) holds(at Position) (side float64, on bool) {
	side = (at.X - p.Position.X) / (p.reach() + 0.5)
	return side, math.Abs(side) <= 1 && at.Y >= paddleRow && at.Y < Height
}

func brickAt(w *store.World, at Position) *Brick {
	for brick := range store.EachEntity[Brick](w) {
		if brick.covers(at) {
			return brick
		}
	}
	return nil
}

// breakBricks applies the hits, and returns the bricks that broke. They are despawned, but readable until the Flush.
func breakBricks(w *store.World, hits []hit) (broken []*Brick) {
	for len(hits) > 0 {
		h := hits[0]
		hits = hits[1:]
		switch brick := h.brick.Get(w); {
		case brick == nil || brick.Kind == Steel:
		case brick.Kind == Tough && !brick.Cracked && !h.fiery:
			brick.Cracked = true
		default:
			w.Despawn(brick.ID)
			if broken = append(broken, brick); brick.Kind == Bomb {
				hits = append(hits, blast(w, brick.Position)...)
			}
		}
	}
	return broken
}

func blast(w *store.World, at Position) (hits []hit) {
	for brick := range store.EachEntity[Brick](w) {
		if math.Abs(brick.Position.X-at.X) <= brickWidth && math.Abs(brick.Position.Y-at.Y) <= 1 {
			hits = append(hits, hit{store.RefOf(brick), true})
		}
	}
	return hits
}

// reward scores the broken bricks, and lets some of them drop a power-up.
func reward(w *store.World, s *Session, level *Level, broken []*Brick) {
	gifts := [...]Gift{WidePaddle, WidePaddle, SlowBalls, SlowBalls, FireBalls, MoreBalls, MoreBalls, ExtraLife}
	for _, brick := range broken {
		if s.Score += 10; brick.Kind != Plain {
			s.Score += 15
		}
		piece := Piece{Position: Position{X: brick.Position.X + brickWidth/2, Y: brick.Position.Y}, Layer: powerUpLayer}
		if brick.ID == level.Prize.ID() {
			spawnInLevel(w, level, PowerUp{piece, Velocity{Y: 0.1}, ExtraLife})
		} else if s.roll(5) == 0 {
			spawnInLevel(w, level, PowerUp{piece, Velocity{Y: 0.1}, gifts[s.roll(uint64(len(gifts)))]})
		}
	}
}

// dropPowerUps moves the power-ups, and returns the gifts of those that the paddle caught.
func dropPowerUps(w *store.World, paddle *Paddle) (caught []Gift) {
	reflectq.AddScaled[Position, Velocity](w, 1, reflectq.With[PowerUp]())
	for p := range store.EachEntity[PowerUp](w) {
		_, on := paddle.holds(p.Position)
		if on {
			caught = append(caught, p.Gift)
		}
		if on || p.Position.Y >= Height {
			w.Despawn(p.ID)
		}
	}
	return caught
}

func grant(w *store.World, s *Session, paddle *Paddle, gift Gift) {
	balls, timer := store.Of[Ball](w), Timer{effectTicks}
	switch gift {
	case ExtraLife:
		s.Lives++
	case WidePaddle:
		sidecar.Attach(w, paddle.ID, Wide{timer})
	case SlowBalls:
		attachToBalls(w, Slow{timer})
	case FireBalls:
		attachToBalls(w, Fire{timer})
	case MoreBalls:
		for ball := range balls.All() { // does not visit the clones, which get the effects too
			for _, side := range []float64{-0.6, 0.6} {
				if balls.Len() < maxBalls {
					balls.Get(w.Clone(ball.ID)).Velocity = upwards(side)
				}
			}
		}
	}
}

func attachToBalls[F any](w *store.World, effect F) {
	for ball := range store.EachEntity[Ball](w) {
		sidecar.Attach(w, ball.ID, effect)
	}
}

// expire counts down one kind of effect, whatever carries it.
func expire[F any](w *store.World, runsOut func(*F) bool) {
	effects := sidecar.Of[F](w)
	for id, effect := range effects.All() {
		if runsOut(effect) {
			effects.Detach(id)
		}
	}
}

// loseBalls despawns the balls that have fallen, and returns how many are left.
func loseBalls(w *store.World) (left int) {
	for ball := range store.EachEntity[Ball](w) {
		if ball.Position.Y >= Height {
			w.Despawn(ball.ID)
		}
	}
	return store.Of[Ball](w).Len()
}

func cleared(w *store.World, level *Level) bool {
	for brick := range reflectq.Each[*Brick](w, reflectq.ChildOf(level.ID)) {
		if brick.Kind != Steel {
			return false
		}
	}
	return true
}
