// Command breakout is the arcade game, in a terminal. Package game has the rules,
// and this package the keys, the clock and the screen.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/gdamore/tcell/v2"

	"github.com/entities/entities/examples/breakout/game"
	"github.com/entities/entities/store"
)

func main() {
	auto := flag.Bool("auto", false, "let the paddle play by itself")
	seed := flag.Uint64("seed", uint64(time.Now().UnixNano()), "the seed of the random source")
	flag.Parse()
	if err := run(*auto, *seed); err != nil {
		fmt.Fprintln(os.Stderr, "breakout:", err)
		os.Exit(1)
	}
}

func run(auto bool, seed uint64) error {
	if flag.NArg() > 0 {
		return fmt.Errorf("unexpected argument %q; see -help", flag.Arg(0))
	}
	a := &app{game: game.New(store.NewWorld(), game.Levels(), seed), auto: auto}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	defer stop()
	screen, err := tcell.NewScreen()
	if err == nil {
		err = screen.Init()
	}
	if err != nil {
		return fmt.Errorf("this needs a terminal: %w", err)
	}
	defer screen.Fini() // restores the terminal after a signal or a panic too
	a.play(ctx, screen)
	return nil
}
