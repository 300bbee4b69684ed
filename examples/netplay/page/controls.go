//go:build js

package main

import (
	"slices"
	"syscall/js"

	"github.com/entities/entities/examples/netplay/game"
)

// controls follows the keys and the mouse.
type controls struct {
	client  *game.Client
	held    map[string]bool // by the key's code, and the mouse's button
	pressed map[string]bool // since the last input, so that a short tap counts
	aim     game.Position
}

const button = "button"

func on(target js.Value, event string, handle func(event js.Value)) {
	target.Call("addEventListener", event, js.FuncOf(func(_ js.Value, args []js.Value) any {
		handle(args[0])
		return nil
	}))
}

func newControls(client *game.Client) *controls {
	c := &controls{client: client, held: map[string]bool{}, pressed: map[string]bool{}}
	element("chat").Set("maxLength", game.MaxChat)
	on(js.Global(), "keydown", c.keyDown)
	on(js.Global(), "keyup", func(e js.Value) { delete(c.held, e.Get("code").String()) })
	on(js.Global(), "blur", func(js.Value) { clear(c.held) })
	on(js.Global(), "pointermove", c.point)
	on(js.Global(), "pointerup", func(js.Value) { delete(c.held, button) })
	on(element("map"), "pointerdown", func(e js.Value) {
		c.point(e)
		c.press(button)
	})
	return c
}

func (c *controls) press(code string) {
	c.held[code] = true
	c.pressed[code] = true
}

func (c *controls) keyDown(e js.Value) {
	chat, code := element("chat"), e.Get("code").String()
	isTyping := document.Get("activeElement").Equal(chat)
	switch key := e.Get("key").String(); {
	case e.Get("isComposing").Truthy():
	case key == "Enter" && !isTyping:
		chat.Call("focus")
	case key == "Enter":
		text := chat.Get("value").String()
		if text == "" || c.client.Replica.Send(game.Chat{Text: text}) == nil {
			chat.Set("value", "")
			chat.Call("blur")
		}
	case key == "Escape":
		chat.Call("blur")
	case !isTyping:
		c.press(code)
	}
}

func (c *controls) point(e js.Value) {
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
