package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/gdamore/tcell/v2"
)

type terminal struct{ tcell.Screen }

func (t terminal) put(at Cell, glyph rune) { t.SetContent(at.X, at.Y, glyph, nil, tcell.StyleDefault) }

var arrows = map[tcell.Key]rune{tcell.KeyLeft: 'h', tcell.KeyDown: 'j', tcell.KeyUp: 'k', tcell.KeyRight: 'l'}

func play(g *game, screen tcell.Screen, savePath string) error {
	var auto autosave
	var mistake error // in a file
	v := newView(g, terminal{screen})
	for notice := "Arrows move, u uses, t turns the bag, 1-3 slots, S saves, R resumes, q quits."; ; {
		v.draw()
		v.write(height+2, notice)
		v.writeMistake(height+3, mistake)
		screen.Show()
		switch event := screen.PollEvent().(type) {
		case nil, *tcell.EventError: // the terminal is gone
			return auto.wait()
		case *tcell.EventInterrupt: // it is time to look at the files
			var fatal error
			if mistake, fatal = g.reload(); fatal != nil {
				return errors.Join(fatal, auto.wait())
			}
		case *tcell.EventResize:
			v = newView(g, terminal{screen}) // whose watchers report everything as new
			screen.Sync()
		case *tcell.EventKey:
			key := cmp.Or(arrows[event.Key()], event.Rune())
			if key == 'q' || event.Key() == tcell.KeyEscape || event.Key() == tcell.KeyCtrlC {
				return auto.wait()
			}
			var autosaveErr error
			if strings.ContainsRune(slots+"SR", key) { // on Windows, a file that is open cannot be replaced
				autosaveErr = auto.wait()
			}
			notice = map[rune]string{'S': "Saved.", 'R': "Resumed."}[key]
			if strings.ContainsRune(slots, key) {
				notice = fmt.Sprintf("Slot %c: %s", key, titleOf(slotPath(savePath, key)))
			}
			room := g.room().Name
			err := press(g, key, savePath)
			if err == nil && key != 'R' && g.room().Name != room {
				err = auto.start(g.w, slotPath(savePath, 'a'))
			}
			if err := cmp.Or(err, autosaveErr); err != nil {
				notice = explain(err)
			}
		}
	}
}
