//go:build js

package main

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/entities/entities/examples/netplay/game"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/replica"
)

var (
	teamNames   = [...]string{"Red", "Blue"}
	teamColours = [...]string{"#ff6b6b", "#5cb3ff"}
)

// A view draws the client's world on the canvas, and keeps the text around it up to date.
type view struct {
	client      *game.Client
	chat        *chat
	canvas      *canvas
	eye         game.Position // where the player is, or died
	marks       []mark
	noticeUntil time.Time
}

// A mark is drawn for a while: a shot, a burst, or a body.
type mark struct {
	draw  func()
	until time.Time
}

func newView(client *game.Client, chat *chat) *view {
	return &view{client: client, chat: chat, canvas: newCanvas(element("map"))}
}

// takeNews takes what has happened in the client's last step.
func (v *view) takeNews() {
	if v.client.Fired != nil {
		v.markShot(*v.client.Fired)
	}
	// snippet: messages
	for message := range v.client.Replica.Messages() {
		switch m := message.(type) {
		case game.Killed:
			v.tellOfKill(m)
		case game.Chat:
			v.chat.hear(m)
		case game.Shot:
			v.markShot(m)
		case game.Burst:
			v.markBurst(m)
		case replica.Stats:
			showLine(m)
		}
	}
	// snippet: end
}

func (v *view) tellOfKill(kill game.Killed) {
	const lasts = 2 * time.Second
	var class, text string
	switch v.client.Name {
	case kill.Victim:
		class, text = "death", kill.Killer+" got you"
	case kill.Killer:
		class, text = "mine", "You got "+kill.Victim
	default:
		class, text = "kill", kill.Killer+" got "+kill.Victim
	}
	addToFeed(class, text)
	if class != "kill" {
		say("notice", text)
		element("notice").Set("className", class)
		v.noticeUntil = time.Now().Add(lasts)
	}
	if at, wasSeen := v.client.Drawn(kill.Body); wasSeen {
		v.mark(lasts, func() { v.canvas.disc(at, game.Radius, "#6b7280") })
	}
}

func (v *view) mark(lasts time.Duration, draw func()) {
	v.marks = append(v.marks, mark{draw, time.Now().Add(lasts)})
}

func (v *view) markShot(shot game.Shot) {
	v.mark(120*time.Millisecond, func() { v.canvas.line(shot.From, shot.To, "#ffd166") })
}

func (v *view) markBurst(burst game.Burst) {
	v.mark(250*time.Millisecond, func() { v.canvas.disc(burst.At, burst.Radius, "#ff9f43b0") })
}

func showLine(s replica.Stats) {
	roundTrip := time.Duration(s.RoundTrip * float64(game.Tick)).Milliseconds()
	say("line", fmt.Sprintf("round trip %d ms · loss %.0f%% · %d KB", roundTrip, 100*s.Loss, s.Sent/1000))
}

func (v *view) show() {
	score := store.Of[game.Score](v.client.World).First()
	if score == nil {
		return // nothing has arrived
	}
	say("score", fmt.Sprintf("%s %d : %d %s", teamNames[0], score.Kills[0], score.Kills[1], teamNames[1]))
	if time.Now().After(v.noticeUntil) {
		say("notice", "")
	}
	me := v.client.Me()
	if me != nil {
		v.eye = me.Position
	}
	v.canvas.begin()
	v.canvas.disc(v.eye, game.Sight, "#272e3a")
	if me != nil {
		v.canvas.ring(v.eye, game.GunRange, "#ffd16640")
	}
	for g := range store.EachEntity[game.Grenade](v.client.World) {
		v.canvas.disc(g.Position, game.Blast, teamColours[g.Team]+"30")
		v.canvas.disc(g.Position, 0.3, teamColours[g.Team])
	}
	v.marks = slices.DeleteFunc(v.marks, func(m mark) bool { return time.Now().After(m.until) })
	for _, m := range v.marks {
		m.draw()
	}
	v.drawPlayers(me)
}

func (v *view) drawPlayers(me *game.Player) {
	var listed []string
	for p := range store.EachEntity[game.Player](v.client.World) {
		at, isDrawn := v.client.Drawn(p.ID)
		if !isDrawn {
			continue
		}
		name, colour := p.Name, teamColours[p.Team]
		if p == me {
			name += " (you)"
			v.canvas.disc(at, game.Radius+0.15, "#ffffff")
		}
		if p.Grace > 0 {
			v.canvas.ring(at, game.Radius+0.5, colour)
		}
		v.canvas.disc(at, game.Radius, colour)
		v.canvas.text(game.Position{X: at.X, Y: at.Y - 1.3}, name, colour)
		health := float32(p.Health) / game.FullHealth // which is zero for an enemy
		v.canvas.box(game.Position{X: at.X - 0.8, Y: at.Y + 1.2}, 1.6*health, 0.2, colour)
		listed = append(listed, fmt.Sprintf("%s, %s, at %.0f, %.0f", name, teamNames[p.Team], at.X, at.Y))
	}
	slices.Sort(listed)
	say("players", strings.Join(listed, "\n"))
}
