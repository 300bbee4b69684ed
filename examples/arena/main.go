// Command arena runs a headless battle of two teams in an asteroid field, and
// reports what happened and what it cost. The same seed gives the same outcome
// on any number of cores.
package main

import (
	"flag"
	"fmt"
	"io"
	"os"

	"github.com/entities/entities/store"
)

const maxEntities = 20_000_000

type options struct {
	entities, frames int
	seed             uint64
	png              string
}

func main() {
	var o options
	flag.IntVar(&o.entities, "entities", 100_000, "how many entities the battle starts with")
	flag.IntVar(&o.frames, "frames", 300, "how many frames to run")
	flag.Uint64Var(&o.seed, "seed", 1, "the seed of the random source")
	flag.StringVar(&o.png, "png", "", "write a picture of the last frame to this `file`")
	flag.Parse()

	err := fmt.Errorf("unexpected argument %q; see -help", flag.Arg(0))
	if flag.NArg() == 0 {
		err = run(o, os.Stdout)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "arena:", err)
		os.Exit(1)
	}
}

func run(o options, out io.Writer) error {
	switch {
	case o.entities < 1 || o.entities > maxEntities:
		return fmt.Errorf("-entities is %d; give a number from 1 to %d", o.entities, maxEntities)
	case o.frames < 0:
		return fmt.Errorf("-frames is %d; give zero or more", o.frames)
	}
	g := newGame(store.NewWorld())
	populate(g.w, o.entities, o.seed)

	m, progress := newMeter(o.frames), newProgress()
	for range o.frames {
		m.frame(g)
		progress.show(m.frames, g.w.Len())
	}
	m.stop()
	progress.erase()

	if _, err := io.WriteString(out, report(g, m)); err != nil {
		return err
	}
	if o.png != "" {
		return writePicture(o.png, g)
	}
	return nil
}
