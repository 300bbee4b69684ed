// Package line turns a connection into one that never holds up a game, and can be made as bad as a real one.
package line

import (
	"context"
	"math/rand/v2"
	"slices"
	"time"
)

// MaxPacket leaves room for QUIC's own header in the smallest datagram that it allows.
const MaxPacket = 1100

// queued is how many packets may wait in each direction. Any more are lost.
const queued = 64

// A Conn carries packets. Its methods may block.
type Conn interface {
	Read(ctx context.Context) ([]byte, error)
	Write(ctx context.Context, packet []byte) error
	Close()
}

// Weather is what happens to the packets in each direction.
type Weather struct {
	Loss  float64
	Delay time.Duration // on average; it varies by half, which reorders packets
}

// A Line is one end of a connection.
type Line struct {
	weather       Weather
	inbox, outbox chan []byte
	ctx           context.Context
	// Close ends the connection.
	Close func()
}

// New returns a line that lasts until it is closed, the connection fails, or ctx ends.
func New(ctx context.Context, conn Conn, weather Weather) *Line {
	l := &Line{weather: weather, inbox: make(chan []byte, queued), outbox: make(chan []byte, queued)}
	l.ctx, l.Close = context.WithCancel(ctx)
	context.AfterFunc(l.ctx, conn.Close)
	go l.read(conn)
	go l.write(conn)
	return l
}

func (l *Line) read(conn Conn) {
	defer l.Close()
	for {
		packet, err := conn.Read(l.ctx)
		if err != nil {
			return
		}
		l.carry(packet, l.inbox)
	}
}

func (l *Line) write(conn Conn) {
	defer l.Close()
	for {
		select {
		case <-l.ctx.Done():
			return
		case packet := <-l.outbox:
			if conn.Write(l.ctx, packet) != nil {
				return
			}
		}
	}
}

// carry takes a packet through the weather to a queue.
func (l *Line) carry(packet []byte, queue chan<- []byte) {
	arrive := func() {
		select {
		case queue <- packet:
		default: // the other side is behind, and this is one more loss
		}
	}
	switch delay := l.weather.Delay; {
	case rand.Float64() < l.weather.Loss:
	case delay == 0:
		arrive()
	default:
		time.AfterFunc(delay/2+rand.N(delay), arrive)
	}
}

// Send sends a copy of a packet, or loses it.
func (l *Line) Send(packet []byte) { l.carry(slices.Clone(packet), l.outbox) }

// Received yields the packets that are waiting.
func (l *Line) Received(yield func([]byte) bool) {
	for range len(l.inbox) {
		if !yield(<-l.inbox) {
			return
		}
	}
}

// IsClosed reports whether the connection has ended.
func (l *Line) IsClosed() bool { return l.ctx.Err() != nil }
