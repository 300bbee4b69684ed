package main

import (
	"context"
	"crypto/tls"
	"sync/atomic"
	"time"

	"github.com/quic-go/quic-go"

	"github.com/entities/entities/examples/netplay/game"
	"github.com/entities/entities/examples/netplay/line"
)

// A host runs a server, which bots join over QUIC on loopback.
type host struct {
	server   *game.Server
	listener *quic.Listener
	trust    *tls.Config
	joining  chan *line.Line
	// Once stop is set the game stands still, and packets go on. Then stoppedAt is the first tick of that.
	stop      atomic.Bool
	stoppedAt atomic.Uint64
}

func newHost() (*host, error) {
	listener, trust, err := listen()
	return &host{server: game.NewServer(), listener: listener, trust: trust, joining: make(chan *line.Line)}, err
}

// serve plays at the given pace, until ctx ends.
func (h *host) serve(ctx context.Context, pace time.Duration) error {
	defer func() { _ = h.listener.Close() }()
	go h.accept(ctx)
	for clock := time.Tick(pace); ; {
		select {
		case <-ctx.Done():
			return nil
		case l := <-h.joining:
			h.server.Join(l)
		case <-clock:
			if h.stop.Load() && !h.server.IsFrozen {
				h.server.IsFrozen = true
				h.stoppedAt.Store(h.server.Ticks() + 1)
			}
			if err := h.server.Tick(); err != nil {
				return err
			}
		}
	}
}

func (h *host) accept(ctx context.Context) {
	for {
		conn, err := h.listener.Accept(ctx)
		if err != nil {
			return
		}
		h.admit(ctx, line.New(ctx, datagramConn{conn}, line.Weather{}))
	}
}

func (h *host) admit(ctx context.Context, l *line.Line) {
	select {
	case h.joining <- l:
	case <-ctx.Done():
	}
}

// dial returns a bot's line to the server.
func (h *host) dial(ctx context.Context, weather line.Weather) (*line.Line, error) {
	conn, err := quic.DialAddr(ctx, h.listener.Addr().String(), h.trust, datagrams)
	if err != nil {
		return nil, err
	}
	return line.New(ctx, datagramConn{conn}, weather), nil
}
