package main

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/quic-go/quic-go"

	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/replica"
)

// A server plays the game, and has the last word on it.
type server struct {
	w       *store.World
	replica *replica.Server
	grid    *reflectq.Groups[cell]
	players []store.Ref[Player] // by seat
	guests  []*guest

	// Once stop is set the game stands still, and packets go on. Then stoppedAt is the first tick of that.
	stop      atomic.Bool
	stoppedAt atomic.Uint64

	packet []byte
	sight  []store.ID
}

// A guest is one connection.
type guest struct {
	*line
	peer   *replica.Peer
	player store.Ref[Player] // zero until its first message
}

// packetsPerTick is all the congestion control there is: what does not fit waits for the next tick.
const packetsPerTick = 4

func newServer(players int) *server {
	w := newGame(players)
	s := &server{w: w, replica: replica.NewServer(w), grid: reflectq.GroupBy(w, cellOf), packet: make([]byte, packetSize)}
	for p := range store.EachEntity[Player](w) {
		s.players = append(s.players, store.RefOf(p))
	}
	return s
}

// serve plays at the given pace, until ctx ends.
func (s *server) serve(ctx context.Context, listener *quic.Listener, bad weather, pace time.Duration) error {
	joined := make(chan *line)
	go func() {
		for {
			conn, err := listener.Accept(ctx)
			if err != nil {
				return
			}
			select {
			case joined <- newLine(conn, bad):
			case <-ctx.Done():
			}
		}
	}()
	for clock := time.Tick(pace); ; {
		select {
		case <-ctx.Done():
			return nil
		case l := <-joined:
			s.guests = append(s.guests, &guest{line: l, peer: s.replica.Join()})
		case <-clock:
			if err := s.tick(); err != nil {
				return err
			}
		}
	}
}

func (s *server) tick() error {
	s.guests = slices.DeleteFunc(s.guests, func(g *guest) bool {
		closed := g.closed()
		if closed {
			g.peer.Leave()
		}
		return closed
	})
	for _, g := range s.guests {
		for datagram := range g.received {
			s.hear(g, datagram)
		}
	}
	if s.stop.Load() {
		s.stoppedAt.CompareAndSwap(0, s.replica.Tick()+1)
	} else {
		step(s.w, s.replica.Tick())
	}

	// snippet: serve
	if err := s.replica.Update(); err != nil { // once, for all peers
		return err
	}
	s.grid.Update()
	for _, g := range s.guests {
		if p := g.player.Get(s.w); p != nil {
			s.sight = appendSight(s.sight[:0], s.grid, p)
			g.peer.See(s.sight)
			g.peer.Own(p.ID)
		}
		for range packetsPerTick {
			if n := g.peer.Next(s.packet); n > 0 {
				g.send(s.packet[:n])
			}
		}
	}
	// snippet: end
	return nil
}

// hear takes in a client's message. One that makes no sense ends its connection, and nothing else.
func (s *server) hear(g *guest, datagram []byte) {
	m, err := parseMessage(datagram)
	if err != nil || m.seat >= len(s.players) || g.peer.Ack(m.ack) != nil {
		g.close()
		return
	}
	if g.player.IsZero() {
		g.player = s.players[m.seat]
	}
	p := g.player.Get(s.w)
	for _, in := range m.inputs {
		if in.Number == p.LastInput+1 {
			p.Position, p.LastInput = move(p.Position, in), in.Number
		}
	}
}
