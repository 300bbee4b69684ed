package game

import (
	"cmp"
	"iter"
	"strings"

	"github.com/entities/entities/reflectq"
)

// A Sprite is a row of cells, as any display could show it.
type Sprite struct {
	X, Y  int
	Text  string
	Color string // a CSS colour name
}

type drawable interface{ sprite() Sprite }

// Sprites yields everything on the field, from back to front.
func (g *Game) Sprites() iter.Seq[Sprite] {
	return func(yield func(Sprite) bool) {
		backFirst := reflectq.OrderBy(func(a, b *Layer) int { return cmp.Compare(*a, *b) })
		for d := range reflectq.Each[drawable](g.World, backFirst) {
			if !yield(d.sprite()) {
				return
			}
		}
	}
}

func (p *Piece) drawn(left float64, text, color string) Sprite {
	return Sprite{int(p.Position.X - left), int(p.Position.Y), text, color}
}

func (p *Paddle) sprite() Sprite {
	return p.drawn(p.reach()-0.5, strings.Repeat("▀", int(2*p.reach())), "white")
}

func (p *PowerUp) sprite() Sprite { return p.drawn(1, "("+string(p.Gift)+")", "lime") }

func (b *Ball) sprite() Sprite {
	switch {
	case b.Fire != nil:
		return b.drawn(0, "@", "orange")
	case b.Slow != nil:
		return b.drawn(0, "o", "aqua")
	default:
		return b.drawn(0, "O", "white")
	}
}

func (b *Brick) sprite() Sprite {
	switch {
	case b.Kind == Steel:
		return b.drawn(0, "[===]", "silver")
	case b.Kind == Bomb:
		return b.drawn(0, "[-*-]", "red")
	case b.Kind == Tough && !b.Cracked:
		return b.drawn(0, "████▌", "fuchsia")
	default:
		colors := [...]string{"yellow", "aqua", "lime", "dodgerblue"}
		return b.drawn(0, "▒▒▒▒ ", colors[uint(b.Position.Y)%uint(len(colors))])
	}
}
