package game

import (
	"github.com/entities/entities/fragment"
)

// A Design is a level before it is played.
type Design struct {
	Name   fragment.Name
	Bricks []Brick
}

// Levels returns the levels that come with the game.
func Levels() []Design {
	return []Design{
		design("First light", "", "", " pppppppppp ", " pppbppbppp ", " pppppppppp "),
		design("The keep", "", " t t tt t t ", " tppppppppt ", " tpbppppbpt ", " ss  tt  ss "),
		design("Fuse", "", "bbbbbbbbbbbb", "tptptptptptp", "  pppppppp  ", "", " s  s  s  s "),
	}
}

func design(name fragment.Name, rows ...string) Design {
	d := Design{Name: name}
	for y, row := range rows {
		for x, letter := range row {
			if kind, ok := map[rune]BrickKind{'p': Plain, 't': Tough, 'b': Bomb, 's': Steel}[letter]; ok {
				d.Bricks = append(d.Bricks, Brick{Piece: Piece{Position: Position{X: float64(x * brickWidth), Y: float64(y)}}, Kind: kind})
			}
		}
	}
	return d
}
