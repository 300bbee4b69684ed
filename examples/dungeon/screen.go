package main

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/entities/entities/fragment"
	"github.com/entities/entities/reflectq"
)

// A canvas is a terminal, or something that stands in for one.
type canvas interface {
	put(at Cell, glyph rune)
}

const (
	width  = 78
	height = 12 // of a room at most; two lines of text follow
)

// A view draws only the cells in which something has changed. No system tells it which, and it follows a load or a
// change of rooms like anything else.
type view struct {
	g       *game
	canvas  canvas
	figures *reflectq.Watcher[Figure]
	plans   *reflectq.Watcher[Plan]
}

func newView(g *game, c canvas) *view {
	return &view{g, c, reflectq.Watch[Figure](g.w), reflectq.Watch[Plan](g.w)}
}

// draw returns how many cells of the room it has drawn.
func (v *view) draw() int {
	stale := map[Cell]bool{}
	for range v.plans.Changes() {
		for i := range width * height {
			stale[Cell{i % width, i / width}] = true
		}
	}
	for change := range v.figures.Changes() {
		for _, figure := range []*Figure{change.Old, change.New} {
			if figure != nil {
				stale[figure.At] = true
			}
		}
	}
	for cell := range stale {
		if cell.X >= 0 && cell.X < width && cell.Y >= 0 && cell.Y < height {
			v.canvas.put(cell, v.glyphAt(cell))
		}
	}
	v.write(height, v.status())
	v.write(height+1, v.g.dungeon().News)
	return len(stale)
}

func (v *view) glyphAt(cell Cell) rune {
	glyph, layer := ' ', -1
	if plan := v.g.room().Plan; cell.Y < len(plan) && cell.X < len(plan[cell.Y]) {
		glyph = rune(plan[cell.Y][cell.X])
	}
	for figure := range reflectq.Each[Figure](v.g.w, reflectq.Among(v.g.grid.Get(cell))) {
		if figure.Glyph != "" && figure.Layer > layer {
			glyph, layer = []rune(figure.Glyph)[0], figure.Layer
		}
	}
	return printable(glyph)
}

// printable keeps what a file says from steering the terminal.
func printable(r rune) rune {
	if !unicode.IsPrint(r) {
		return '?'
	}
	return r
}

func (v *view) status() string {
	p := v.g.player()
	text := fmt.Sprintf("Turn %d   Health %d/%d   Gold %d", v.g.dungeon().Turn, p.Health.Value, p.Health.Max, p.Gold)
	for i, id := range v.g.bag() {
		if name := reflectq.Get[fragment.Name](v.g.w, id); name != nil {
			text += []string{"   Bag: ", ", "}[min(i, 1)] + string(*name)
		}
	}
	switch {
	case p.Flags.Has(won):
		return text + "   You have won!"
	case p.Health.Empty():
		return text + "   You are dead."
	case p.Poison != nil:
		return text + "   Poisoned"
	}
	return text
}

func (v *view) write(line int, text string) {
	for x, r := range []rune(text + strings.Repeat(" ", width))[:width] {
		v.canvas.put(Cell{x, line}, printable(r))
	}
}

// writeMistake fills some lines with an error, or clears them.
func (v *view) writeMistake(first int, mistake error) {
	const lines = 4
	text := []rune(strings.Repeat(" ", lines*width))
	if mistake != nil {
		copy(text, []rune(mistake.Error()))
	}
	for i := range lines {
		v.write(first+i, string(text[i*width:]))
	}
}

// A page is a canvas in memory.
type page [height + 2][width]rune

func (p *page) put(at Cell, glyph rune) { p[at.Y][at.X] = glyph }

func (p *page) String() (text string) {
	for _, line := range p {
		if line := strings.TrimRight(string(line[:]), " "); line != "" {
			text += line + "\n"
		}
	}
	return text
}
