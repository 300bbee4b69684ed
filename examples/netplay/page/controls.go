//go:build js

package main

import (
	"slices"
	"strings"
	"syscall/js"

	"github.com/entities/entities/examples/netplay/game"
)

// controls follows the keys and the mouse.
type controls struct {
	chat    *chat
	held    map[string]bool // by the key's code, and the mouse's button
	pressed map[string]bool // since the last input, so that a short tap counts
	aim     game.Position
}

const button = "button"

func newControls(chat *chat) *controls {
	c := &controls{chat: chat, held: map[string]bool{}, pressed: map[string]bool{}}
	on(js.Global(), "keydown", c.keyDown)
	on(js.Global(), "keyup", func(e js.Value) { delete(c.held, e.Get("code").String()) })
	on(js.Global(), "blur", func(js.Value) { clear(c.held) })
	on(js.Global(), "pointermove", c.point)
	on(js.Global(), "pointerup", c.point)
	on(js.Global(), "pointercancel", func(js.Value) { delete(c.held, button) })
	on(element("map"), "contextmenu", func(e js.Value) { e.Call("preventDefault") }) // a menu would swallow the keys' release
	on(element("map"), "pointerdown", func(e js.Value) {
		c.point(e)
		if holdsButton(e) && !chat.isTyping() {
			c.press(button)
		}
	})
	return c
}

// holdsButton reports whether the main button is down, or a finger.
func holdsButton(e js.Value) bool { return e.Get("buttons").Int()&1 != 0 }

func (c *controls) press(code string) {
	c.held[code] = true
	c.pressed[code] = true
}

func (c *controls) keyDown(e js.Value) {
	switch key := e.Get("key").String(); {
	case e.Get("isComposing").Truthy():
	case key == "Enter" && !c.chat.isTyping():
		c.chat.field.Call("focus")
	case key == "Enter":
		c.chat.send()
	case key == "Escape":
		c.chat.field.Call("blur")
	case !c.chat.isTyping():
		c.press(e.Get("code").String())
		if key == " " || strings.HasPrefix(key, "Arrow") {
			e.Call("preventDefault") // which is to scroll the page
		}
	}
}

func (c *controls) point(e js.Value) {
	if !holdsButton(e) {
		delete(c.held, button)
	}
	box := element("map").Call("getBoundingClientRect")
	c.aim.X = float32((e.Get("clientX").Float() - box.Get("left").Float()) / box.Get("width").Float() * game.Width)
	c.aim.Y = float32((e.Get("clientY").Float() - box.Get("top").Float()) / box.Get("height").Float() * game.Height)
}

func (c *controls) isDown(codes ...string) bool {
	return slices.ContainsFunc(codes, func(code string) bool { return c.held[code] || c.pressed[code] })
}

func (c *controls) axis(less, more bool) (direction int8) {
	if less {
		direction--
	}
	if more {
		direction++
	}
	return direction
}

func (c *controls) input() *game.Input {
	defer clear(c.pressed)
	return &game.Input{
		DX:    c.axis(c.isDown("KeyA", "ArrowLeft"), c.isDown("KeyD", "ArrowRight")),
		DY:    c.axis(c.isDown("KeyW", "ArrowUp"), c.isDown("KeyS", "ArrowDown")),
		Aim:   c.aim,
		Fire:  c.isDown(button),
		Throw: c.isDown("Space"),
	}
}
