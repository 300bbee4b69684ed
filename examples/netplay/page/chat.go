//go:build js

package main

import (
	"fmt"
	"strings"
	"syscall/js"
	"unicode/utf8"

	"github.com/entities/entities/examples/netplay/game"
)

// A chat sends what is typed in its field. A line either comes back from the server, or is in the field with the reason.
type chat struct {
	client   *game.Client
	field    js.Value
	isOnline bool
	underWay []string // sent, and not yet heard from the server
}

func (c *chat) isTyping() bool { return document.Get("activeElement").Equal(c.field) }

func (c *chat) send() {
	text := c.field.Get("value").String()
	if reason := c.trySend(text); reason != "" {
		say("unsent", "Not sent: "+reason)
		return
	}
	say("unsent", "")
	c.field.Set("value", "")
	c.field.Call("blur")
}

// trySend returns why it could not, or "".
func (c *chat) trySend(text string) (reason string) {
	switch {
	case text == "":
		return ""
	case !c.isOnline:
		return "there is no connection."
	case utf8.RuneCountInString(text) > game.MaxChat:
		return fmt.Sprintf("a line has at most %d letters.", game.MaxChat)
	case c.client.Replica.Send(game.Chat{Text: text}) != nil:
		return "too many lines are waiting."
	}
	c.underWay = append(c.underWay, text)
	return ""
}

func (c *chat) hear(said game.Chat) {
	addToFeed("chat", said.From+": "+said.Text)
	if said.From == c.client.Name && len(c.underWay) > 0 {
		c.underWay = c.underWay[1:]
	}
}

// goOffline puts the lines that were under way back into the field.
func (c *chat) goOffline() {
	if len(c.underWay) > 0 {
		lines := strings.Join(c.underWay, " ") + " " + c.field.Get("value").String()
		c.field.Set("value", strings.TrimSpace(lines))
		say("unsent", "Perhaps not sent: the connection was lost.")
	}
	c.isOnline, c.underWay = false, nil
}
