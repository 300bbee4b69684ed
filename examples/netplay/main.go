// Command netplay runs a server and several clients over QUIC datagrams on loopback. Each client sees only what is near its
// player, predicts that one, and interpolates the rest. At the end the game stops, and each client is checked against the server.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"sync"
	"time"
)

type settings struct {
	clients, updates, dropEvery int
	weather
	pace time.Duration
}

func main() {
	s := settings{pace: time.Second / 60}
	flag.IntVar(&s.clients, "clients", 4, "how many clients there are")
	flag.IntVar(&s.updates, "updates", 120, "how many updates each client takes")
	flag.IntVar(&s.dropEvery, "drop", 50, "drop the connection after this many updates, and join again; 0 for never")
	flag.Float64Var(&s.loss, "loss", 0, "the share of datagrams that is lost in each direction, such as 0.1")
	flag.DurationVar(&s.delay, "delay", 0, "how long a datagram takes on average, such as 50ms")
	flag.Parse()
	_ = os.Setenv("QUIC_GO_DISABLE_RECEIVE_BUFFER_WARNING", "true") // it is about bulk transfers
	if err := run(os.Stdout, s); err != nil {
		fmt.Fprintln(os.Stderr, "netplay:", err)
		os.Exit(1)
	}
}

func (s settings) validate() error {
	switch {
	case s.updates < 1 || s.dropEvery < 0:
		return errors.New("-updates must be at least 1, and -drop at least 0")
	case s.clients < 1 || s.clients > 256:
		return errors.New("-clients must be from 1 to 256")
	case !(s.loss >= 0 && s.loss <= 0.9):
		return errors.New("-loss must be from 0 to 0.9")
	case s.delay < 0 || s.delay > 500*time.Millisecond:
		return errors.New("-delay must be from 0 to 500ms")
	}
	return nil
}

func run(out io.Writer, set settings) error {
	if err := set.validate(); err != nil {
		return err
	}
	listener, trust, err := listen()
	if err != nil {
		return err
	}
	defer func() { _ = listener.Close() }()
	ctx, cancel := context.WithCancel(context.Background())
	s, served := newServer(set.clients), make(chan error)
	go func() { served <- s.serve(ctx, listener, set.weather, set.pace) }()

	clients, failures := make([]*client, set.clients), make([]error, set.clients)
	var playing, all sync.WaitGroup
	playing.Add(set.clients)
	for seat := range clients {
		c := newClient(seat)
		clients[seat] = c
		defer c.leave()
		all.Go(func() {
			clock := time.Tick(set.pace)
			err := play(c, set, clock, func() error { return c.join(ctx, listener.Addr().String(), trust, set.weather) })
			if playing.Done(); err == nil {
				err = watchTheEnd(c, s, clock)
			}
			failures[seat] = err
		})
	}
	playing.Wait()
	s.stop.Store(true)
	all.Wait()
	cancel()
	if err := errors.Join(append(failures, <-served)...); err != nil {
		return err
	}
	return report(out, s, clients)
}

// play steers a client for as long as the settings say, and waits until the server has played all of its inputs.
func play(c *client, set settings, clock <-chan time.Time, join func() error) error {
	for n := range set.updates {
		if n == 0 || set.dropEvery > 0 && n%set.dropEvery == 0 {
			if err := join(); err != nil {
				return err
			}
		}
		<-clock
		if err := c.frame(true); err != nil {
			return err
		}
	}
	return c.until(clock, "its inputs to be played", func() bool { return c.self() != nil && len(c.pending) == 0 })
}

// watchTheEnd waits until a client has all of the stopped game, and then until it draws that.
func watchTheEnd(c *client, s *server, clock <-chan time.Time) error {
	err := c.until(clock, "the last tick", func() bool { return s.stoppedAt.Load() > 0 && c.replica.Complete() >= s.stoppedAt.Load() })
	if err != nil {
		return err
	}
	last := c.newest
	return c.until(clock, "the last tick to be drawn", func() bool { return c.shown >= last })
}

func report(out io.Writer, s *server, clients []*client) error {
	text := fmt.Sprintf("the server has %d entities after %d ticks\n", s.w.Len(), s.replica.Tick())
	for _, c := range clients {
		if err := check(s, c); err != nil {
			return fmt.Errorf("client %d is wrong: %w", c.seat, err)
		}
		text += fmt.Sprintf("client %d is right: %d entities, %d bytes (%d a frame), %d joins, %d of %d moves mispredicted, carrying %q\n",
			c.seat, c.w.Len(), c.bytes, c.bytes/c.frames, c.joins, c.mispredicted, c.inputs, c.self().Inventory)
	}
	_, err := io.WriteString(out, text)
	return err
}
