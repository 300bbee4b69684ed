package game

import (
	"fmt"

	"github.com/entities/entities/store"
	"github.com/entities/entities/store/snapshot"
)

const historyTicks = 10 * TicksPerSecond

// A history is a ring of the world's last states.
type history struct {
	states     [historyTicks]snapshot.State
	next, kept int
}

func (h *history) record(w *store.World) {
	must(h.states[h.next].Capture(w)) // all the game's types can be saved
	h.next, h.kept = (h.next+1)%historyTicks, min(h.kept+1, historyTicks)
}

func (h *history) forget() { h.kept = 0 }

// Rewind takes back the last Step, and reports whether it could. It can go back ten seconds.
func (g *Game) Rewind() bool {
	h := &g.past
	if h.kept == 0 {
		return false
	}
	h.next, h.kept = (h.next+historyTicks-1)%historyTicks, h.kept-1
	must(h.states[h.next].Restore(g.World))
	return true
}

// Save writes the game to a file.
func (g *Game) Save(path string) error { return snapshot.SaveFile(path, g.World) }

// Resume replaces the game with a saved one. After an error the game is as it was.
func (g *Game) Resume(path string) error {
	var before snapshot.State
	must(before.Capture(g.World))
	store.Of[PowerUp](g.World) // the one type that may not have been spawned yet
	if err := snapshot.LoadFile(path, g.World); err != nil {
		return err
	}
	if g.Session() == nil || g.paddle() == nil || g.Level() == nil || g.Level().Number < 1 {
		must(before.Restore(g.World))
		return fmt.Errorf("%q is not a saved game: it lacks the session, the paddle or a numbered level", path)
	}
	g.past.forget()
	return nil
}

// must is for errors that only a bug in this package can cause.
func must(err error) {
	if err != nil {
		panic(err)
	}
}
