package main

import (
	"context"
	"time"
	"unicode"

	"github.com/gdamore/tcell/v2"

	"github.com/entities/entities/examples/breakout/game"
)

// An app turns keys and time into steps of the game.
type app struct {
	game   *game.Game
	auto   bool
	paused bool
	input  game.Input // gathered since the last tick

	savePath string
	notice   string // shown until the next key
	rewind   int    // ticks for which the key still counts as held
}

func (a *app) play(ctx context.Context, screen tcell.Screen) {
	events := make(chan tcell.Event)
	go screen.ChannelEvents(events, ctx.Done())
	clock := time.NewTicker(time.Second / game.TicksPerSecond)
	defer clock.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case event := <-events:
			switch event := event.(type) {
			case nil, *tcell.EventError: // the terminal is gone
				return
			case *tcell.EventResize:
				screen.Sync()
			case *tcell.EventKey:
				if quit := a.press(event); quit {
					return
				}
			}
		case <-clock.C:
			a.paused = a.paused || !fits(screen)
			a.tick()
			a.draw(screen)
		}
	}
}

// A terminal reports no key releases, only presses and, after a delay, repeats.
const (
	cellsPerPress     = 3
	ticksBeforeRepeat = 35
	ticksPerRepeat    = 8
)

func (a *app) press(key *tcell.EventKey) (quit bool) {
	a.notice = ""
	switch code, letter := key.Key(), unicode.ToLower(key.Rune()); {
	case code == tcell.KeyEscape, code == tcell.KeyCtrlC, letter == 'q':
		return true
	case code == tcell.KeyLeft, letter == 'a':
		a.input.Move -= cellsPerPress
	case code == tcell.KeyRight, letter == 'd':
		a.input.Move += cellsPerPress
	case letter == ' ':
		a.input.Serve, a.paused = true, false
	case letter == 'p':
		a.paused = !a.paused
	case letter == 'b' && a.rewind == 0:
		a.rewind = ticksBeforeRepeat
	case letter == 'b':
		a.rewind = ticksPerRepeat
	case letter == 's':
		a.announce(a.game.Save(a.savePath), "Saved: press p to go on")
	case letter == 'l':
		a.announce(a.game.Resume(a.savePath), "Loaded: press p to go on")
	case letter == 'r':
		a.game.Restart(a.game.Session().Random.Uint64())
		a.paused = false
	}
	return false
}

func (a *app) announce(err error, success string) {
	if a.paused, a.notice = true, success; err != nil {
		a.notice = err.Error()
	}
}

func (a *app) tick() {
	if a.auto {
		a.input = a.game.Auto()
	}
	if a.rewind > 0 {
		a.rewind--
		a.game.Rewind()
	} else if !a.paused {
		a.game.Step(a.input)
	}
	a.input = game.Input{}
}
