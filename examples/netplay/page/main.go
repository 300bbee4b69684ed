//go:build js

// Command page is the game's client in a browser.
package main

import (
	"context"
	"errors"
	"time"

	"github.com/entities/entities/examples/netplay/game"
	"github.com/entities/entities/examples/netplay/line"
	"github.com/entities/entities/store/replica"
)

// silence is how long the server may send nothing before the page joins again.
const silence = 5 * time.Second

func main() {
	client := game.NewClient()
	chat := &chat{client: client, field: element("chat")}
	controls, view := newControls(chat), newView(client, chat)
	for {
		err := play(client, chat, controls, view)
		chat.goOffline()
		if errors.Is(err, replica.ErrMismatch) {
			say("status", "The server is another build of the game. Reload the page.")
			return
		}
		say("status", "The connection is lost. Joining again…")
		time.Sleep(time.Second)
	}
}

// play joins, and plays until that fails.
func play(client *game.Client, chat *chat, controls *controls, view *view) error {
	ctx, hangUp := context.WithCancel(context.Background())
	defer hangUp()
	watchdog := time.AfterFunc(silence, hangUp)
	defer watchdog.Stop()
	client.Join(line.New(ctx, dial(hangUp), line.Weather{}))

	const maxSteps = 8 // for one frame; a tab that was hidden does not make up for all of that time
	for due := time.Now(); ; time.Sleep(time.Until(due)) {
		bytes := client.Bytes
		due = due.Add(max(0, time.Since(due)-maxSteps*game.Tick))
		for now := time.Now(); !due.After(now); due = due.Add(game.Tick) {
			if err := client.Step(controls.input()); err != nil {
				return err
			}
			view.takeNews()
		}
		if client.Bytes > bytes {
			watchdog.Reset(silence)
			say("status", "")
		}
		chat.isOnline = client.Name != ""
		view.show()
	}
}
