package game

import (
	"math/rand/v2"

	"github.com/entities/entities/store"
)

// A Bot steers a client. It knows only what that does.
type Bot struct{ in Input }

// Steer returns the input for a tick.
func (b *Bot) Steer(c *Client) *Input {
	me := c.Me()
	if me == nil {
		return nil
	}
	if rand.IntN(25) == 0 {
		b.in.DX = drift(me.X, Width)
		b.in.DY = drift(me.Y, Height)
	}
	nearest := float32(GunRange)
	for p := range store.EachEntity[Player](c.World) {
		if at, isDrawn := c.Drawn(p.ID); isDrawn && p.Team != me.Team && me.distance(at) < nearest {
			nearest = me.distance(at)
			b.in.Aim = Position{at.X + 3*rand.Float32() - 1.5, at.Y + 3*rand.Float32() - 1.5}
		}
	}
	b.in.Fire = nearest < GunRange && rand.IntN(10) == 0
	b.in.Throw = nearest < throwRange+Blast && rand.IntN(60) == 0
	return &b.in
}

// drift returns a direction along one side of the map. The further out a bot is, the likelier it turns back.
func drift(at, length float32) int8 {
	switch {
	case rand.IntN(4) == 0:
		return 0
	case rand.Float32()*length < at:
		return -1
	}
	return 1
}
