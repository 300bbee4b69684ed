// Command netplay is a small team shooter, with no netcode of its own.
//
// With -web it serves a page on which people play against bots. Without, the bots play each other over QUIC datagrams
// on loopback. Then the game stops, and each client is checked against the server.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"time"

	"github.com/entities/entities/examples/netplay/game"
	"github.com/entities/entities/examples/netplay/line"
)

type settings struct {
	clients, updates, dropEvery int
	line.Weather
	web  string
	pace time.Duration
}

func main() {
	s := settings{pace: game.Tick}
	flag.StringVar(&s.web, "web", "", "serve the game to browsers at this address, such as localhost:8080")
	flag.IntVar(&s.clients, "clients", 4, "how many bots there are")
	flag.IntVar(&s.updates, "updates", 120, "without -web: how many updates each bot takes")
	flag.IntVar(&s.dropEvery, "drop", 50, "without -web: drop the connection after this many updates, and join again; 0 for never")
	flag.Float64Var(&s.Loss, "loss", 0, "the share of packets that is lost in each direction, such as 0.1")
	flag.DurationVar(&s.Delay, "delay", 0, "how long a packet takes on average, such as 50ms")
	flag.Parse()
	_ = os.Setenv("QUIC_GO_DISABLE_RECEIVE_BUFFER_WARNING", "true") // it is about bulk transfers
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, os.Stdout, s)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "netplay:", err)
		os.Exit(1)
	}
}

func (s settings) validate() error {
	switch {
	case s.updates < 1 || s.dropEvery < 0:
		return errors.New("-updates must be at least 1, and -drop at least 0")
	case s.clients < 0 || s.clients == 0 && s.web == "" || s.clients > maxBots:
		return fmt.Errorf("-clients must be from 1 to %d, or 0 with -web", maxBots)
	case !(s.Loss >= 0 && s.Loss <= 0.9):
		return errors.New("-loss must be from 0 to 0.9")
	case s.Delay < 0 || s.Delay > 500*time.Millisecond:
		return errors.New("-delay must be from 0 to 500ms")
	}
	return nil
}

func run(ctx context.Context, out io.Writer, set settings) error {
	if err := set.validate(); err != nil {
		return err
	}
	if set.web == "" {
		return runTrial(ctx, out, set)
	}
	_, _ = fmt.Fprintln(out, "building the client for the browser, which takes a while the first time")
	files, err := buildPage(ctx)
	if err != nil {
		return err
	}
	return runWeb(ctx, out, set, files)
}
