//go:build js

// Command page is the game's client in a browser.
package main

import (
	"context"
	"errors"
	"strings"
	"syscall/js"
	"time"

	"github.com/coder/websocket"

	"github.com/entities/entities/examples/netplay/game"
	"github.com/entities/entities/examples/netplay/line"
	"github.com/entities/entities/store/replica"
)

// silence is how long the server may send nothing before the page joins again.
const silence = 5 * time.Second

var document = js.Global().Get("document")

func element(id string) js.Value { return document.Call("getElementById", id) }

// say sets the text of an element. Nothing on the page is ever taken for markup.
func say(id, text string) {
	if e := element(id); e.Get("textContent").String() != text {
		e.Set("textContent", text)
	}
}

func main() {
	client := game.NewClient()
	controls, view := newControls(client), newView(client)
	for {
		err := play(client, controls, view)
		if errors.Is(err, replica.ErrMismatch) {
			say("status", "The server is another build of the game. Reload the page.")
			return
		}
		say("status", "The connection is lost. Joining again…")
		time.Sleep(time.Second)
	}
}

// play joins, and plays until that fails.
func play(client *game.Client, controls *controls, view *view) error {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	watchdog := time.AfterFunc(silence, cancel)
	defer watchdog.Stop()
	address := "ws" + strings.TrimPrefix(js.Global().Get("location").Get("origin").String(), "http") + "/play"
	conn, _, err := websocket.Dial(ctx, address, nil) //nolint:bodyclose // a browser gives no response
	if err != nil {
		return err
	}
	client.Join(line.New(ctx, line.WebSocket(conn), line.Weather{}))

	const maxSteps = 8 // for one frame; a tab that was hidden does not make up for all of that time
	for due := time.Now(); ; time.Sleep(time.Until(due)) {
		bytes := client.Bytes
		due = due.Add(max(0, time.Since(due)-maxSteps*game.Tick))
		for now := time.Now(); !due.After(now); due = due.Add(game.Tick) {
			if err := client.Step(controls.input()); err != nil {
				return err
			}
		}
		if client.Bytes > bytes {
			watchdog.Reset(silence)
			say("status", "")
		}
		view.show()
	}
}
