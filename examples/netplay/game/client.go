package game

import (
	"errors"

	"github.com/entities/entities/examples/netplay/line"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/replica"
)

// A Client is one player's side of the game.
type Client struct {
	// World has what the player may see.
	World *store.World
	// Replica is what feeds that.
	Replica *replica.Client
	// Bytes is how many have come, on any line.
	Bytes int
	// Name is that of the client's player, alive or dead. It is empty until the player has arrived.
	Name string
	// Fired is the client's own shot in the last step, or nil. The server sends it only to the others.
	Fired *Shot

	line      *line.Line
	positions *replica.History[Position]
	moment    float64
	ack       []byte
}

// NewClient returns one that has not joined.
func NewClient() *Client {
	w := newWorld()
	c := &Client{World: w, Replica: replica.NewClient(w, messages)}
	c.positions = replica.Remember[Position](c.Replica, remembered)
	return c
}

// Join leaves any game that the client is in, and plays on a line.
func (c *Client) Join(l *line.Line) {
	if c.line != nil {
		c.line.Close()
	}
	c.line, c.Name = l, ""
	c.Replica.Reset()
}

// Me returns the client's own player, or nil while that is dead.
func (c *Client) Me() *Player {
	for id := range c.Replica.Owned() {
		return store.Get[Player](c.World, id)
	}
	return nil
}

// Step is one tick. Without an input it only keeps up. After an error the client has to join again.
func (c *Client) Step(in *Input) error {
	if c.line.IsClosed() {
		return errors.New("the connection is lost")
	}
	c.Fired = nil
	// snippet: tick
	for packet := range c.line.Received {
		c.Bytes += len(packet)
		err := c.Replica.Receive(packet)
		if err != nil && !errors.Is(err, replica.ErrDamaged) && !errors.Is(err, replica.ErrOtherPeer) {
			return err
		}
	}
	c.World.Flush()
	if me := c.Me(); me != nil && in != nil {
		c.play(me, *in)
	}
	c.moment = c.Replica.Advance(1)
	c.ack = c.Replica.AppendAck(c.ack[:0])
	c.line.Send(c.ack)
	// snippet: end
	if me := c.Me(); me != nil {
		c.Name = me.Name
	}
	return nil
}

func (c *Client) play(me *Player, in Input) {
	// snippet: predict
	replica.Predict(c.Replica, me.ID, (*Player).step) // up to now, to know whether it may throw
	replica.SendInput(c.Replica, in)
	if me.throws(in) {
		c.Replica.Expect(store.Spawn(c.World, me.grenade(in.Aim)).ID())
	}
	if me.fires(in) {
		c.Fired = &Shot{me.Position, me.towards(in.Aim, GunRange)}
	}
	me.step(in)
	// snippet: end
}

// Drawn returns where to draw an entity, and false if it is not to be drawn yet.
func (c *Client) Drawn(id store.ID) (Position, bool) {
	// snippet: draw
	if me := c.Me(); me != nil && me.ID == id {
		return me.Position, true // which is predicted
	}
	return c.positions.At(id, c.moment)
	// snippet: end
}
