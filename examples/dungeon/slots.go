package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/entities/entities/store"
	"github.com/entities/entities/store/snapshot"
)

// slots has the keys that choose one. The last is that of the autosave.
const slots = "123a"

// slotPath returns the file of a slot. That of the first is the given one.
func slotPath(path string, slot rune) string {
	if slot == rune(slots[0]) {
		return path
	}
	extension := filepath.Ext(path)
	return fmt.Sprintf("%s-%c%s", strings.TrimSuffix(path, extension), slot, extension)
}

// titleOf reads a slot's, without loading its game.
func titleOf(path string) string {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "empty"
	}
	if err != nil {
		return err.Error()
	}
	defer func() { _ = file.Close() }() // it was only read
	d, err := snapshot.Peek[Dungeon](file, saveOptions...)
	if err != nil {
		return explain(err)
	}
	return fmt.Sprintf("%s, turn %d", cmp.Or(d.Title, "somewhere"), d.Turn)
}

// snippet: explain

// explain says why a slot does not open, in a player's words.
func explain(err error) string {
	switch {
	case errors.Is(err, snapshot.ErrDamaged):
		return "the save is damaged"
	case errors.Is(err, snapshot.ErrNewer):
		return "the save is from a newer version of the game"
	case errors.Is(err, snapshot.ErrTooLarge):
		return "the save is too large"
	}
	return err.Error()
}

// snippet: end

// snippet: autosave

// An autosave costs the game only a capture. The file is written meanwhile.
type autosave struct {
	state snapshot.State
	done  chan error // nil unless one is under way
}

// start first waits for the autosave before, whose state it needs, and returns that one's error.
func (a *autosave) start(w *store.World, path string) error {
	earlier := a.wait()
	if err := a.state.Capture(w); err != nil {
		return err
	}
	a.done = make(chan error, 1)
	go func(done chan<- error) { done <- a.state.SaveFile(path) }(a.done)
	return earlier
}

func (a *autosave) wait() (err error) {
	if a.done != nil {
		err = <-a.done
		a.done = nil
	}
	return err
}

// snippet: end
