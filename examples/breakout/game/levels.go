package game

import (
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

// A Design is a level before it is played. A program may change one, or make its own.
type Design struct {
	Name   fragment.Name
	Bricks []Brick
	prize  store.ID // that of one of the bricks, or zero
}

// stage returns a world that holds just the level, ready to be merged into a game.
func (d Design) stage() *store.World {
	w := store.NewWorld()
	level := store.Spawn(w, Level{Name: d.Name}).Get(w)
	for _, brick := range d.Bricks {
		brick.Layer = brickLayer
		if staged := spawnInLevel(w, level, brick); !d.prize.IsZero() && brick.ID == d.prize {
			level.Prize = staged
		}
	}
	return w
}

//go:embed levels
var builtIn embed.FS

// Levels returns the levels that come with the game.
func Levels() []Design {
	folder, _ := fs.Sub(builtIn, "levels") // the name is valid
	names, _ := fs.Glob(folder, "*.json")  // and so is the pattern
	var designs []Design
	for _, name := range names {
		design, err := LoadLevel(folder, name)
		must(err)
		designs = append(designs, design)
	}
	return designs
}

var levelLimit = snapshot.MaxBytes(1 << 20)

// LoadLevel reads a file like those in the folder levels: a Level with its name, and bricks, which may be like prefabs
// in fsys.
func LoadLevel(fsys fs.FS, name string) (Design, error) {
	return designOf(func(w *store.World) error { return snapshot.LoadFS(fsys, name, w, levelLimit) })
}

// ReadLevel is LoadLevel for a level without prefabs.
func ReadLevel(src io.Reader) (Design, error) {
	return designOf(func(w *store.World) error { return snapshot.Load(src, w, levelLimit) })
}

func designOf(load func(*store.World) error) (design Design, err error) {
	w := store.NewWorld() // of its own, since loading replaces all of a world
	levels, bricks := store.Of[Level](w), store.Of[Brick](w)
	if err := load(w); err != nil {
		return design, err
	}
	if levels.Len() != 1 || bricks.Len() == 0 {
		return design, errors.New("a level needs one Level and at least one Brick")
	}
	design.Name, design.prize = levels.First().Name, levels.First().Prize.ID()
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
