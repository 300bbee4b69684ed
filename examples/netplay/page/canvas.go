//go:build js

package main

import (
	"fmt"
	"math"
	"syscall/js"

	"github.com/entities/entities/examples/netplay/game"
)

// A canvas draws in metres, at the resolution of the screen.
type canvas struct {
	element, pen js.Value
	scale        float32 // the pixels of a metre
}

func newCanvas(element js.Value) *canvas {
	return &canvas{element: element, pen: element.Call("getContext", "2d")}
}

// begin fits the canvas to the size that the page gives it, and clears it.
func (c *canvas) begin() {
	density := js.Global().Get("devicePixelRatio").Float()
	width := int(c.element.Get("clientWidth").Float() * density)
	if c.element.Get("width").Int() != width {
		c.element.Set("width", width)
		c.element.Set("height", width*game.Height/game.Width)
	}
	c.scale = float32(width) / game.Width
	c.pen.Set("font", fmt.Sprintf("%.0fpx system-ui, sans-serif", max(12*density, 0.7*float64(c.scale))))
	c.pen.Set("textAlign", "center")
	c.pen.Set("lineWidth", c.scale/10)
	c.box(game.Position{}, game.Width, game.Height, "#1b2028")
}

func (c *canvas) box(corner game.Position, width, height float32, colour string) {
	c.pen.Set("fillStyle", colour)
	c.pen.Call("fillRect", corner.X*c.scale, corner.Y*c.scale, width*c.scale, height*c.scale)
}

func (c *canvas) circle(at game.Position, radius float32) {
	c.pen.Call("beginPath")
	c.pen.Call("arc", at.X*c.scale, at.Y*c.scale, radius*c.scale, 0, 2*math.Pi)
}

func (c *canvas) disc(at game.Position, radius float32, colour string) {
	c.circle(at, radius)
	c.pen.Set("fillStyle", colour)
	c.pen.Call("fill")
}

func (c *canvas) ring(at game.Position, radius float32, colour string) {
	c.circle(at, radius)
	c.pen.Set("strokeStyle", colour)
	c.pen.Call("stroke")
}

func (c *canvas) line(from, to game.Position, colour string) {
	c.pen.Call("beginPath")
	c.pen.Call("moveTo", from.X*c.scale, from.Y*c.scale)
	c.pen.Call("lineTo", to.X*c.scale, to.Y*c.scale)
	c.pen.Set("strokeStyle", colour)
	c.pen.Call("stroke")
}

func (c *canvas) text(at game.Position, text, colour string) {
	c.pen.Set("fillStyle", colour)
	c.pen.Call("fillText", text, at.X*c.scale, at.Y*c.scale)
}
