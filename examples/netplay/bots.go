package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"sync"
	"time"

	"github.com/entities/entities/examples/netplay/game"
)

const (
	maxBots = 256
	timeout = 20 * time.Second
)

// A bot is a client that steers itself.
type bot struct {
	*game.Client
	brain game.Bot
	host  *host
	set   settings
	clock <-chan time.Time

	frames, joins, kills int // the last are those that it has heard of
}

func newBot(h *host, set settings) *bot {
	return &bot{Client: game.NewClient(), host: h, set: set, clock: time.Tick(set.pace)}
}

// join returns once the bot has a player.
func (b *bot) join(ctx context.Context) error {
	l, err := b.host.dial(ctx, b.set.Weather)
	if err != nil {
		return err
	}
	b.Join(l)
	b.joins++
	return b.until(ctx, "its player", func() bool { return b.Me() != nil })
}

func (b *bot) frame(ctx context.Context, in *game.Input) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-b.clock:
	}
	b.frames++
	err := b.Step(in)
	for message := range b.Replica.Messages() {
		if _, isKill := message.(game.Killed); isKill {
			b.kills++
		}
	}
	return err
}

// until keeps up with the game, without playing.
func (b *bot) until(ctx context.Context, what string, isDone func() bool) error {
	for deadline := time.Now().Add(timeout); !isDone(); {
		if time.Now().After(deadline) {
			return fmt.Errorf("a client has waited %v for %s", timeout, what)
		}
		if err := b.frame(ctx, nil); err != nil {
			return err
		}
	}
	return nil
}

// play plays for as long as the settings say.
func (b *bot) play(ctx context.Context) error {
	for n := range b.set.updates {
		if n == 0 || b.set.dropEvery > 0 && n%b.set.dropEvery == 0 {
			if err := b.join(ctx); err != nil {
				return err
			}
		}
		if err := b.frame(ctx, b.brain.Steer(b.Client)); err != nil {
			return err
		}
	}
	return nil
}

// playForEver joins again after each failure, until ctx ends.
func (b *bot) playForEver(ctx context.Context) {
	for {
		err := b.play(ctx)
		if ctx.Err() != nil {
			return
		}
		log.Printf("a bot joins again: %v", err)
		time.Sleep(time.Second)
	}
}

// hasTheEnd reports whether the bot has all of the stopped game.
func (b *bot) hasTheEnd() bool {
	last := b.host.stoppedAt.Load()
	return last > 0 && b.Replica.Complete() >= last
}

// runTrial has bots play, and checks each.
func runTrial(ctx context.Context, out io.Writer, set settings) error {
	h, err := newHost()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	served := make(chan error)
	go func() { served <- h.serve(ctx, set.pace) }()

	bots, failures := make([]*bot, set.clients), make([]error, set.clients)
	var playing, all sync.WaitGroup
	playing.Add(set.clients)
	for i := range bots {
		b := newBot(h, set)
		bots[i] = b
		all.Go(func() {
			failures[i] = b.play(ctx)
			playing.Done()
			if failures[i] == nil {
				failures[i] = b.until(ctx, "the last tick", b.hasTheEnd)
			}
		})
	}
	playing.Wait()
	h.stop.Store(true)
	all.Wait()
	cancel()
	if err := errors.Join(append(failures, <-served)...); err != nil {
		return err
	}
	return report(out, h.server, bots)
}

func report(out io.Writer, s *game.Server, bots []*bot) error {
	text := fmt.Sprintf("the server has played %d ticks\n", s.Ticks())
	for i, b := range bots {
		if err := s.Check(b.Client); err != nil {
			return fmt.Errorf("client %d is wrong: %w", i, err)
		}
		text += fmt.Sprintf("client %d is right: %d entities, %d bytes (%d a frame), %d joins, told of %d kills\n",
			i, b.World.Len(), b.Bytes, b.Bytes/b.frames, b.joins, b.kills)
	}
	_, err := io.WriteString(out, text)
	return err
}
