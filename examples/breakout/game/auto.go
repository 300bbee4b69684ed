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
			target, lowest = ball.Position.X+float64(2*ball.Velocity.X), urgency
		}
	}
	// Meeting the ball off centre, and differently each time, sends it all over the field.
	// This zigzag goes from -3 to 3 and back. math.Sin would differ between processors.
	sway := math.Abs(float64(g.Session().Tick%300-150))/25 - 3
	return Input{Move: target + sway - paddle.Goal, Serve: true}
}
