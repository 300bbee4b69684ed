package game

import (
	"math"

	"github.com/entities/entities/store"
)

// Auto returns what a steady player would do now.
func (g *Game) Auto() Input {
	paddle := g.paddle()
	target, lowest := paddle.Goal, math.Inf(-1)
	for ball := range store.EachEntity[Ball](g.World) {
		urgency := ball.Position.Y
		if ball.Velocity.Y < 0 {
			urgency = -urgency
		}
		if urgency > lowest {
			target, lowest = ball.Position.X+2*ball.Velocity.X, urgency
		}
	}
	// Meeting the ball off centre, and differently each time, sends it all over the field.
	sway := 3 * math.Sin(float64(g.Session().Tick)/47)
	return Input{Move: target + sway - paddle.Goal, Serve: true}
}
