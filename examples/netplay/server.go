package main

import (
	"context"
	"io"
	"net"
	"sync"
	"time"

	"github.com/entities/entities/store"
	"github.com/entities/entities/store/snapshot"
)

// A server runs the game, and lets each client follow at its own pace.
//
// The protocol: a client sends one byte, askFull or askNext, and gets one diff, which
// is against the last state that it was sent. A slow client skips ticks, and never holds up the game.
type server struct {
	mu      sync.Mutex
	latest  *snapshot.State // never changed once published, so connections can diff it freely
	changed chan struct{}   // closed when latest is replaced
}

const (
	askFull = 'F'
	askNext = 'N'

	timeout = 10 * time.Second
)

// serve plays w at the given pace, until ctx ends.
func serve(ctx context.Context, listener net.Listener, w *store.World, pace time.Duration) error {
	s := &server{changed: make(chan struct{})}
	var connections sync.WaitGroup
	defer connections.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	connections.Go(func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			connections.Go(func() { s.feed(ctx, conn) })
		}
	})

	for clock := time.Tick(pace); ; {
		step(w)
		if err := s.publish(w); err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return nil
		case <-clock:
		}
	}
}

func (s *server) publish(w *store.World) error {
	state := new(snapshot.State)
	if err := state.Capture(w); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	close(s.changed)
	s.latest, s.changed = state, make(chan struct{})
	return nil
}

// after waits for a state other than the given one. It returns nil if ctx ends first.
func (s *server) after(ctx context.Context, state *snapshot.State) *snapshot.State {
	for {
		s.mu.Lock()
		latest, changed := s.latest, s.changed
		s.mu.Unlock()
		if latest != state {
			return latest
		}
		select {
		case <-ctx.Done():
			return nil
		case <-changed:
		}
	}
}

// feed answers one client. Any trouble just ends the connection: the client will join again.
func (s *server) feed(ctx context.Context, conn net.Conn) {
	defer func() { _ = conn.Close() }()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	var sent *snapshot.State
	for ask := make([]byte, 1); conn.SetDeadline(time.Now().Add(timeout)) == nil; {
		if _, err := io.ReadFull(conn, ask); err != nil {
			return
		}
		if ask[0] != askNext {
			sent = nil
		}
		next := s.after(ctx, sent)
		if next == nil || snapshot.Diff(conn, sent, next) != nil {
			return
		}
		sent = next
	}
}
