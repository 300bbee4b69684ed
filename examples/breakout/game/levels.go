package game

import (
	"bytes"
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"

	"github.com/entities/entities/fragment"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/snapshot"
)

// A Design is a level before it is played.
type Design struct {
	Name   fragment.Name
	Bricks []Brick
}

//go:embed levels
var builtIn embed.FS

// Levels returns the levels that come with the game.
func Levels() []Design {
	names, _ := fs.Glob(builtIn, "levels/*.json") // the pattern is valid
	var designs []Design
	for _, name := range names {
		data, _ := builtIn.ReadFile(name) // and the file is there
		design, err := ReadLevel(bytes.NewReader(data))
		if err != nil {
			panic(fmt.Errorf("%s: %w", name, err))
		}
		designs = append(designs, design)
	}
	return designs
}

// ReadLevel reads a file like those in the folder levels: a Level with its name, and bricks.
func ReadLevel(src io.Reader) (design Design, err error) {
	w := store.NewWorld() // of its own, since loading replaces all of a world
	levels, bricks := store.Of[Level](w), store.Of[Brick](w)
	if err := snapshot.Load(src, w, snapshot.MaxBytes(1<<20)); err != nil {
		return design, err
	}
	if levels.Len() != 1 || bricks.Len() == 0 {
		return design, errors.New("a level needs one Level and at least one Brick")
	}
	design.Name = levels.First().Name
	for brick := range bricks.All() {
		brick.Kind = cmp.Or(brick.Kind, Plain)
		at := brick.Position
		switch {
		case !slices.Contains([]BrickKind{Plain, Tough, Bomb, Steel}, brick.Kind):
			return design, fmt.Errorf("the brick at %v is of the kind %q; use plain, tough, bomb or steel", at, brick.Kind)
		case !(at.X >= 0 && at.X <= Width-brickWidth && at.Y >= 0 && at.Y <= paddleRow-3):
			return design, fmt.Errorf("the brick at %v is off the field; keep X from 0 to %d and Y from 0 to %d", at, Width-brickWidth, paddleRow-3)
		}
		design.Bricks = append(design.Bricks, *brick)
	}
	return design, nil
}
