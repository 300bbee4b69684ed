package main

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"os"

	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/store"
)

const pictureSide = 1024

// writePicture draws every entity as a dot, and writes the result as a PNG file.
func writePicture(path string, g *game) error {
	picture := image.NewRGBA(image.Rect(0, 0, pictureSide, pictureSide))
	draw.Draw(picture, picture.Bounds(), image.NewUniform(color.RGBA{12, 14, 22, 255}), image.Point{}, draw.Src)
	scale := pictureSide / g.battle().Side
	for e, pos := range reflectq.EachWith[*store.Entity, Position](g.w) {
		ink, size := look(g.w.Lookup(e.ID), e.Flags)
		side := max(1, min(int(size*scale), 24))
		corner := image.Pt(int(pos.X*scale)-side/2, int(pos.Y*scale)-side/2)
		draw.Draw(picture, image.Rect(0, 0, side, side).Add(corner), image.NewUniform(ink), image.Point{}, draw.Src)
	}
	var file bytes.Buffer
	if err := png.Encode(&file, picture); err != nil {
		return err
	}
	return os.WriteFile(path, file.Bytes(), 0o644)
}

func look(entity any, flags store.Flags) (ink color.RGBA, size float64) {
	team := color.RGBA{80, 150, 255, 255}
	if flags.Has(Red) {
		team = color.RGBA{255, 80, 70, 255}
	}
	switch e := entity.(type) {
	case *Asteroid:
		return color.RGBA{95, 95, 105, 255}, float64(e.Size)
	case *Missile:
		return color.RGBA{255, 230, 120, 255}, 0.8
	case *Crate:
		return color.RGBA{90, 210, 120, 255}, 1.2
	case *Turret:
		return team, 3.5
	default:
		return team, 2
	}
}
