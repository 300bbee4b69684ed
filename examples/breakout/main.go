// Command breakout is the arcade game, in a terminal. Package game has the rules,
// and this package the keys, the clock and the screen.
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"github.com/gdamore/tcell/v2"

	"github.com/entities/entities/examples/breakout/game"
	"github.com/entities/entities/store"
)

func main() {
	var a app
	flag.BoolVar(&a.auto, "auto", false, "let the paddle play by itself")
	flag.StringVar(&a.savePath, "save", "breakout.sav", "the `file` that the keys s and l save to and load from")
	level := flag.String("level", "", "play the level in this JSON `file`, rather than those built in")
	seed := flag.Uint64("seed", uint64(time.Now().UnixNano()), "the seed of the random source")
	flag.Parse()
	if err := a.run(*level, *seed); err != nil {
		fmt.Fprintln(os.Stderr, "breakout:", err)
		os.Exit(1)
	}
}

func levelsFrom(path string) ([]game.Design, error) {
	if path == "" {
		return game.Levels(), nil
	}
	folder, name := filepath.Split(path)
	design, err := game.LoadLevel(os.DirFS(cmp.Or(folder, ".")), name)
	return []game.Design{design}, err
}

func (a *app) run(level string, seed uint64) error {
	if flag.NArg() > 0 {
		return fmt.Errorf("unexpected argument %q; see -help", flag.Arg(0))
	}
	levels, err := levelsFrom(level)
	if err != nil {
		return err
	}
	a.game = game.New(store.NewWorld(), levels, seed)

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
