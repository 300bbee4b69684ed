// Command dungeon is a small roguelike for a terminal. Find the amulet.
//
// The arrows or h, j, k and l move and attack, and a dot waits. The key u uses the first item in the bag, and t
// moves that to the end. S saves, R resumes, and q quits. The keys 1, 2 and 3 choose the slot for those, and a chooses
// the autosave, which a terminal makes in each new room.
// With -keys it needs no terminal: it plays those, and prints the screen.
//
// With -assets it reads its rooms from a folder, and takes up each change to them as you play. A room that you come
// back to, or resume in, is a save, and stays as that has it.
package main

import (
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/gdamore/tcell/v2"
)

type options struct {
	keys, load, save, assets string
	seed                     uint64
}

func main() {
	var o options
	flag.StringVar(&o.keys, "keys", "", "play these keys without a terminal, and print the screen")
	flag.StringVar(&o.load, "load", "", "go on with the game in this `file`, such as examples/dungeon/testdata/first-release.json")
	flag.StringVar(&o.save, "save", "dungeon.sav", "the `file` of the first slot; the others lie beside it")
	flag.StringVar(&o.assets, "assets", "", "read the rooms from this `folder`, such as examples/dungeon, and reload them as they change")
	flag.Uint64Var(&o.seed, "seed", uint64(time.Now().UnixNano()), "the seed of the random source")
	flag.Parse()
	err := fmt.Errorf("unexpected argument %q; see -help", flag.Arg(0))
	if flag.NArg() == 0 {
		err = run(o, os.Stdout)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "dungeon:", err)
		os.Exit(1)
	}
}

func run(o options, out io.Writer) error {
	files := fs.FS(builtIn)
	if o.assets != "" {
		files = os.DirFS(o.assets)
	}
	g, err := newGame(newWorld(), files, o.seed)
	if err == nil && o.load != "" {
		err = g.load(o.load)
	}
	if err != nil {
		return err
	}
	if o.keys == "" {
		return playInTerminal(g, o)
	}
	for _, key := range o.keys {
		if err := press(g, key, o.save); err != nil {
			return err
		}
	}
	var screen page
	newView(g, &screen).draw()
	_, err = fmt.Fprint(out, &screen)
	return err
}

func press(g *game, key rune, savePath string) error {
	switch step, moves := map[rune]Cell{'h': {-1, 0}, 'j': {0, 1}, 'k': {0, -1}, 'l': {1, 0}, '.': {}}[key]; {
	case moves:
		return g.turn(step)
	case key == 'u':
		g.use()
		return nil
	case key == 't':
		g.turnBag()
		return nil
	case key == 'S':
		return g.save(slotPath(savePath, g.slot))
	case key == 'R':
		return g.load(slotPath(savePath, g.slot))
	case strings.ContainsRune(slots, key):
		g.slot = key
		return nil
	}
	return fmt.Errorf("%q is no key; use h, j, k, l, a dot, u and t for the bag, S to save, R to resume, and 1, 2, 3 or a for the slot", key)
}

func playInTerminal(g *game, o options) error {
	screen, err := tcell.NewScreen()
	if err == nil {
		err = screen.Init()
	}
	if err != nil {
		return fmt.Errorf("this needs a terminal, or -keys: %w", err)
	}
	defer screen.Fini()
	if o.assets != "" {
		go func() {
			for range time.Tick(time.Second / 2) {
				_ = screen.PostEvent(tcell.NewEventInterrupt(nil)) // if the queue is full, the next will do
			}
		}()
	}
	return play(g, screen, o.save)
}
