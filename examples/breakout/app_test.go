package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/gdamore/tcell/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/examples/breakout/game"
	"github.com/entities/entities/store"
)

func newTestApp(t *testing.T) (*app, tcell.SimulationScreen) {
	screen := tcell.NewSimulationScreen("")
	require.NoError(t, screen.Init())
	t.Cleanup(screen.Fini)
	return &app{game: game.New(store.NewWorld(store.Strict()), game.Levels(), 1)}, screen
}

func (a *app) typeKeys(letters string, ticks int) {
	for _, letter := range letters {
		a.press(tcell.NewEventKey(tcell.KeyRune, letter, 0))
	}
	for range ticks {
		a.tick()
	}
}

func (a *app) shown(screen tcell.SimulationScreen) string {
	a.draw(screen)
	var text strings.Builder
	cells, _, _ := screen.GetContents()
	for _, cell := range cells {
		text.WriteString(string(cell.Runes))
	}
	return text.String()
}

func TestServePauseAndRestart(t *testing.T) {
	a, screen := newTestApp(t)
	assert.Contains(t, a.shown(screen), "Press space to serve")
	a.typeKeys(" ", 100)
	assert.NotContains(t, a.shown(screen), "Score 0 ")
	a.typeKeys("p", 50)
	assert.Contains(t, a.shown(screen), "Paused")
	assert.Equal(t, 100, a.game.Session().Tick)
	a.typeKeys("r", 1)
	assert.Contains(t, a.shown(screen), "Score 0   Lives 3   Level 1: First light")
}

func TestSmallTerminal(t *testing.T) {
	a, screen := newTestApp(t)
	screen.SetSize(40, 10)
	assert.Contains(t, a.shown(screen), "needs 62x24")
}

func TestSaveLoadAndRewindKeys(t *testing.T) {
	a, screen := newTestApp(t)
	a.savePath = filepath.Join(t.TempDir(), "game.sav")
	a.typeKeys("l", 1)
	assert.Contains(t, a.shown(screen), "snapshot.LoadFile")
	a.typeKeys(" ", 100)
	a.typeKeys("sp", 50)
	a.typeKeys("b", 30)
	a.typeKeys("b", ticksPerRepeat+2) // one repeat, and then the key is let go
	assert.Equal(t, 150-30-ticksPerRepeat+2, a.game.Session().Tick)
	a.typeKeys("l", 5)
	assert.Contains(t, a.shown(screen), "Loaded")
	assert.Equal(t, 100, a.game.Session().Tick)
}
