package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/gdamore/tcell/v2"

	"github.com/entities/entities/examples/breakout/game"
)

// The field has walls at its sides, a status line and a wall above it, and the keys below.
const (
	columns = game.Width + 2
	lines   = game.Height + 4
)

func fits(screen tcell.Screen) bool {
	width, height := screen.Size()
	return width >= columns && height >= lines
}

func (a *app) draw(screen tcell.Screen) {
	screen.Clear()
	defer screen.Show()
	if !fits(screen) {
		screen.PutStr(0, 0, fmt.Sprintf("Paused: needs %dx%d", columns, lines))
		return
	}
	width, height := screen.Size()
	left, top := (width-columns)/2+1, (height-lines)/2+2
	put := func(x, y int, text, color string) {
		screen.PutStrStyled(left+x, top+y, text, tcell.StyleDefault.Foreground(tcell.GetColor(color)))
	}
	centre := func(y int, text, color string) { put((game.Width-utf8.RuneCountInString(text))/2, y, text, color) }

	s, level := a.game.Session(), a.game.Level()
	name := printable(string(level.Name))
	centre(-2, fmt.Sprintf("Score %d   Lives %d   Level %d: %.24s", s.Score, s.Lives, level.Number, name), "white")
	put(-1, -1, "┌"+strings.Repeat("─", game.Width)+"┐", "gray")
	for y := range game.Height {
		put(-1, y, "│", "gray")
		put(game.Width, y, "│", "gray")
	}
	for sprite := range a.game.Sprites() {
		put(sprite.X, sprite.Y, printable(sprite.Text), sprite.Color)
	}
	y := game.Height / 2
	for line := range slices.Chunk([]rune(printable(a.banner())), game.Width-2) {
		y++
		centre(y, string(line), "yellow")
	}
	centre(game.Height, "←/→ move   space serve   p pause   hold b to rewind", "gray")
	centre(game.Height+1, "s save   l load   r restart   q quit", "gray")
}

func (a *app) banner() string {
	switch {
	case a.rewind > 0:
		return "<< Rewinding"
	case a.paused:
		return cmp.Or(a.notice, "Paused: press p")
	}
	return map[game.Phase]string{
		game.Serving: "Press space to serve",
		game.Lost:    "Game over: press r to play again",
		game.Won:     "You won! Press r to play again",
	}[a.game.Session().Phase]
}

// printable keeps text from a file from being taken as commands to the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return '?'
	}, text)
}
