//go:build js

package main

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"syscall/js"
	"time"

	"github.com/entities/entities/examples/netplay/game"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/replica"
)

var (
	teamNames   = [...]string{"Red", "Blue"}
	teamColours = [...]string{"#ff6b6b", "#5cb3ff"}
)

// scale is the pixels of a metre.
const scale = 20

// A view draws the client's world on the canvas, and keeps the text around it up to date.
type view struct {
	client *game.Client
	pen    js.Value
	marks  []mark
}

// A mark is the trace of a shot, or the place of a death if both its ends are one.
type mark struct {
	game.Shot
	until time.Time
}

func newView(client *game.Client) *view {
	return &view{client: client, pen: element("map").Call("getContext", "2d")}
}

func (v *view) show() {
	v.readMessages()
	if score := store.Of[game.Score](v.client.World).First(); score != nil {
		say("score", fmt.Sprintf("%s %d : %d %s", teamNames[0], score.Kills[0], score.Kills[1], teamNames[1]))
	}
	v.pen.Set("fillStyle", "#1b2028")
	v.pen.Call("fillRect", 0, 0, game.Width*scale, game.Height*scale)
	me := v.client.Me()
	if me == nil {
		return
	}
	v.disc(me.Position, game.Sight, "#272e3a")
	for g := range store.EachEntity[game.Grenade](v.client.World) {
		v.disc(g.Position, game.Blast, teamColours[g.Team]+"30")
		v.disc(g.Position, 0.3, teamColours[g.Team])
	}
	v.drawMarks()
	v.drawPlayers(me)
}

func (v *view) readMessages() {
	// snippet: messages
	for message := range v.client.Replica.Messages() {
		switch m := message.(type) {
		case game.Killed:
			addToFeed("kill", m.Killer+" got "+m.Victim)
			if at, wasSeen := v.client.Drawn(m.Body); wasSeen {
				v.addMark(game.Shot{From: at, To: at}, 3*time.Second)
			}
		case game.Chat:
			addToFeed("chat", m.From+": "+m.Text)
		case game.Shot:
			v.addMark(m, 120*time.Millisecond)
		case replica.Stats:
			showLine(m)
		}
	}
	// snippet: end
}

func (v *view) addMark(shot game.Shot, lasts time.Duration) {
	v.marks = append(v.marks, mark{shot, time.Now().Add(lasts)})
}

func showLine(s replica.Stats) {
	roundTrip := time.Duration(s.RoundTrip * float64(game.Tick)).Milliseconds()
	say("line", fmt.Sprintf("round trip %d ms · loss %.0f%% · %d KB", roundTrip, 100*s.Loss, s.Sent/1000))
}

func addToFeed(class, text string) {
	const kept = 50
	feed, item := element("feed"), document.Call("createElement", "li")
	item.Set("className", class)
	item.Set("textContent", text)
	feed.Call("append", item)
	if feed.Get("childElementCount").Int() > kept {
		feed.Get("firstElementChild").Call("remove")
	}
	feed.Set("scrollTop", feed.Get("scrollHeight"))
}

func (v *view) disc(at game.Position, radius float32, colour string) {
	v.pen.Set("fillStyle", colour)
	v.pen.Call("beginPath")
	v.pen.Call("arc", at.X*scale, at.Y*scale, radius*scale, 0, 2*math.Pi)
	v.pen.Call("fill")
}

func (v *view) drawMarks() {
	v.marks = slices.DeleteFunc(v.marks, func(m mark) bool { return time.Now().After(m.until) })
	v.pen.Set("strokeStyle", "#ffd166")
	v.pen.Set("lineWidth", 2)
	for _, m := range v.marks {
		if m.From == m.To {
			v.disc(m.From, game.Radius, "#6b7280")
		}
		v.pen.Call("beginPath")
		v.pen.Call("moveTo", m.From.X*scale, m.From.Y*scale)
		v.pen.Call("lineTo", m.To.X*scale, m.To.Y*scale)
		v.pen.Call("stroke")
	}
}

func (v *view) drawPlayers(me *game.Player) {
	var listed []string
	v.pen.Set("font", "15px system-ui, sans-serif")
	v.pen.Set("textAlign", "center")
	for p := range store.EachEntity[game.Player](v.client.World) {
		at, isDrawn := v.client.Drawn(p.ID)
		if !isDrawn {
			continue
		}
		name := p.Name
		if p == me {
			name += " (you)"
			v.disc(at, game.Radius+0.15, "#ffffff")
		}
		v.disc(at, game.Radius, teamColours[p.Team])
		v.pen.Call("fillText", name, at.X*scale, (at.Y-1)*scale)
		health := float32(p.Health) / game.FullHealth // which is zero for an enemy
		v.pen.Call("fillRect", (at.X-0.8)*scale, (at.Y+0.95)*scale, 1.6*scale*health, 4)
		listed = append(listed, fmt.Sprintf("%s, %s, at %.0f, %.0f", name, teamNames[p.Team], at.X, at.Y))
	}
	slices.Sort(listed)
	say("players", strings.Join(listed, "\n"))
}
