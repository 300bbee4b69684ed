// Command arena runs a headless battle of two teams in an asteroid field, and
// reports what happened and what it cost. The same seed gives the same outcome
// on any number of cores and any processor. For that, each product that is added to
// is written float64(x*y), which keeps the compiler from fusing the two steps.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"os"
	"os/signal"
	"time"

	"github.com/entities/entities/store"
	"github.com/entities/entities/store/inspect/live"
	"github.com/entities/entities/store/snapshot"
)

const maxEntities = 20_000_000

type options struct {
	entities, frames         int
	seed                     uint64
	png, inspect, save, load string
}

func main() {
	var o options
	flag.IntVar(&o.entities, "entities", 100_000, "how many entities the battle starts with")
	flag.IntVar(&o.frames, "frames", 300, "how many frames to run; with -inspect, until interrupted unless given")
	flag.Uint64Var(&o.seed, "seed", 1, "the seed of the random source")
	flag.StringVar(&o.png, "png", "", "write a picture of the last frame to this `file`")
	flag.StringVar(&o.inspect, "inspect", "", "run in real time, with the live inspector at this `address`, such as localhost:8080")
	flag.StringVar(&o.save, "save", "", "save the battle to this `file` at the end, as JSON if it ends in .json")
	flag.StringVar(&o.load, "load", "", "go on with the battle in this `file`, rather than start one from -entities and -seed")
	flag.Parse()
	if o.inspect != "" && !isSet("frames") {
		o.frames = math.MaxInt
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)

	err := fmt.Errorf("unexpected argument %q; see -help", flag.Arg(0))
	if flag.NArg() == 0 {
		err = run(ctx, o, os.Stdout)
	}
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "arena:", err)
		os.Exit(1)
	}
}

func isSet(name string) (set bool) {
	flag.Visit(func(f *flag.Flag) { set = set || f.Name == name })
	return set
}

// run plays the battle, and reports on it also if ctx ends it early.
func run(ctx context.Context, o options, out io.Writer) error {
	switch {
	case o.entities < 1 || o.entities > maxEntities:
		return fmt.Errorf("-entities is %d; give a number from 1 to %d", o.entities, maxEntities)
	case o.frames < 0:
		return fmt.Errorf("-frames is %d; give zero or more", o.frames)
	}
	g := newGame(store.NewWorld())
	if o.load == "" {
		populate(g.w, o.entities, o.seed)
	} else if err := resume(g.w, o.load); err != nil {
		return err
	}

	m := newMeter(o.frames)
	if err := play(ctx, g, m, o, out); err != nil {
		return err
	}
	if o.save != "" {
		if err := snapshot.SaveFile(o.save, g.w); err != nil {
			return err
		}
	}
	hash, err := snapshot.Hash(g.w)
	if err != nil {
		return err
	}
	if _, err := fmt.Fprintf(out, "%s\nHash: %016x\n", report(g, m), hash); err != nil {
		return err
	}
	if o.png != "" {
		return writePicture(o.png, g)
	}
	return nil
}

func play(ctx context.Context, g *game, m *meter, o options, out io.Writer) error {
	betweenFrames := func() {}
	if o.inspect != "" {
		inspector, err := live.Listen(g.w, o.inspect, live.Editable())
		if err != nil {
			return err
		}
		defer func() { _ = inspector.Close() }()
		defer context.AfterFunc(ctx, func() { _ = inspector.Close() })() // or Ctrl-C would wait for the end of a pause
		if _, err := fmt.Fprintf(out, "Inspector at %s (Ctrl-C ends the battle)\n", inspector.URL()); err != nil {
			return err
		}
		clock := time.Tick(time.Second / 60)
		betweenFrames = func() {
			inspector.Poll()
			<-clock
		}
	}
	progress := newProgress()
	defer progress.erase()
	defer m.stop()
	for m.frames < o.frames && ctx.Err() == nil {
		m.frame(g)
		progress.show(m.frames, g.w.Len())
		if betweenFrames(); g.battle() == nil {
			return errors.New("the Battle entity was despawned, so the battle is over")
		}
	}
	return nil
}

func resume(w *store.World, path string) error {
	battles := store.Of[Battle](w) // Of makes a type known to the loader
	store.Of[Player](w)
	store.Of[Turret](w)
	store.Of[Missile](w)
	store.Of[Asteroid](w)
	store.Of[Crate](w)
	if err := snapshot.LoadFile(path, w); err != nil {
		return err
	}
	if b := battles.First(); b == nil || !(b.Side > 0) {
		return fmt.Errorf("%q holds no Battle with a Side above 0", path)
	}
	return nil
}
