package main

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"time"

	"github.com/quic-go/quic-go"

	"github.com/entities/entities/store"
	"github.com/entities/entities/store/replica"
)

// A client follows the server, and steers one player.
type client struct {
	seat    int
	w       *store.World
	replica *replica.Client
	line    *line

	pending []Input // those that the server is not known to have played
	inputs  uint32  // how many there have been
	newest  float64 // the latest tick that anything is from
	shown   float64 // the tick at which other entities are drawn

	frames, bytes, joins, mispredicted int
	expected                           map[uint32]Position // where each pending input was predicted to lead
}

func newClient(seat int) *client {
	w := newWorld()
	return &client{seat: seat, w: w, replica: replica.NewClient(w), expected: map[uint32]Position{}}
}

// join drops any connection that the client has, and makes a new one.
func (c *client) join(ctx context.Context, address string, trust *tls.Config, bad weather) error {
	c.leave()
	c.replica.Reset() // a new connection is a new Peer
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	conn, err := quic.DialAddr(ctx, address, trust, datagrams)
	if err == nil {
		c.line, c.joins = newLine(conn, bad), c.joins+1
	}
	return err
}

func (c *client) leave() {
	if c.line != nil {
		c.line.close()
	}
}

// self returns the client's own player, or nil until that has arrived.
func (c *client) self() *Player {
	for p := range store.EachEntity[Player](c.w) {
		if p.Seat == c.seat {
			return p
		}
	}
	return nil
}

// frame plays one. If steer is set, the player walks a wide square.
func (c *client) frame(steer bool) error {
	if c.line.closed() {
		return errors.New("the server has closed the connection")
	}
	// snippet: receive
	for packet := range c.line.received {
		if err := c.replica.Receive(packet); err != nil {
			return err
		}
		c.bytes += len(packet)
	}
	c.w.Flush()
	ack := c.replica.AppendAck(nil) // for the server's Peer.Ack
	// snippet: end

	c.frames++
	if self := c.self(); self != nil {
		if steer {
			c.inputs++
			way := [...][2]int8{{1, 0}, {0, 1}, {-1, 0}, {0, -1}}[(c.seat+int(c.inputs)/60)%4]
			c.pending = append(c.pending, Input{c.inputs, way[0], way[1]})
		}
		c.interpolate()
		c.predict(self)
		c.score(self)
	}
	c.line.send(message{c.seat, c.pending, ack}.append(nil))
	return nil
}

// until plays frames, without steering, until done reports true.
func (c *client) until(clock <-chan time.Time, what string, done func() bool) error {
	for deadline := time.Now().Add(timeout); !done(); <-clock {
		if time.Now().After(deadline) {
			return fmt.Errorf("gave up waiting for %s", what)
		}
		if err := c.frame(false); err != nil {
			return err
		}
	}
	return nil
}
