// Package game is a top-down shooter for two teams: its rules, its server and its client. It knows of no transport or
// screen.
package game

import (
	"cmp"
	"math"
	"time"

	"github.com/entities/entities/store"
	"github.com/entities/entities/store/replica"
	"github.com/entities/entities/store/snapshot"
)

// Tick is the length of one step.
const Tick = time.Second / 60

// The sizes of things, in metres.
const (
	Width, Height = 60, 36
	Radius        = 0.6 // of a player
	Sight         = 22
	Blast         = 3.5
	GunRange      = 18
	speed         = 0.15 // in a tick
	throwRange    = 9
)

// Times, in ticks.
const (
	reloadTime = 15
	throwTime  = 90
	fuseTime   = 60
	deadTime   = 120
	graceTime  = 90
	remembered = 32 // how far back a shot may reach
)

// FullHealth is how many hits a player takes.
const FullHealth = 4

type (
	// A Position is a place on the map.
	Position struct{ X, Y float32 }

	// snippet: types

	// A Player is steered by one client.
	Player struct {
		store.Entity
		Position
		Name           string
		Team           int
		Grace          int // ticks for which it cannot be hurt
		Health         int `entity:"private=team"` // enemies get zero
		Reload, Windup int `entity:"private"`      // only its own client gets these
	}

	// A Grenade lies where it was thrown until it goes off.
	Grenade struct {
		store.Entity
		Position `entity:"step=0.01"` // sent rounded
		Team     int
		Thrower  string `entity:"nosync"` // stays on the server
		Fuse     int
	}
	// snippet: end

	// Score has the kills of each team.
	Score struct {
		store.Entity
		Kills [2]int
	}
)

// An Input is what a player does in one tick.
type Input struct {
	DX, DY      int8 // from -1 to 1
	Aim         Position
	Fire, Throw bool
}

// snippet: messages

type (
	// Killed goes to everybody.
	Killed struct {
		Killer, Victim string
		Body           store.ID // dead by now, but a history still knows where it was
	}
	// Chat goes to the server, which fills in who it is from and passes it on.
	Chat struct{ From, Text string }
	// Shot is only for show, and may be lost.
	Shot struct{ From, To Position }
	// Burst is for show too: a hit, or the blast of a grenade.
	Burst struct {
		At     Position
		Radius float32
	}
)

var messages = snapshot.Types(Killed{}, Chat{}, Shot{}, Burst{}, replica.Stats{})

// snippet: end

func newWorld() *store.World {
	w := store.NewWorld()
	store.Of[Player](w)
	store.Of[Grenade](w)
	store.Of[Score](w)
	return w
}

// step plays an input. The server and the client's prediction both call it, so it is all that can move a player.
func (p *Player) step(in Input) {
	fires, throws := p.fires(in), p.throws(in)
	dx, dy := float32(cmp.Compare(in.DX, 0)), float32(cmp.Compare(in.DY, 0)) // a client may send any number
	pace := float32(speed)
	if dx != 0 && dy != 0 {
		pace /= math.Sqrt2
	}
	p.X = min(max(p.X+float32(dx*pace), Radius), Width-Radius)
	p.Y = min(max(p.Y+float32(dy*pace), Radius), Height-Radius)
	p.Reload = max(p.Reload-1, 0)
	p.Windup = max(p.Windup-1, 0)
	if fires {
		p.Reload = reloadTime
	}
	if throws {
		p.Windup = throwTime
	}
}

func (p *Player) fires(in Input) bool  { return in.Fire && p.Reload == 0 }
func (p *Player) throws(in Input) bool { return in.Throw && p.Windup == 0 }

// grenade returns the one that a player throws at a place.
func (p *Player) grenade(aim Position) Grenade {
	at := p.towards(aim, min(p.distance(aim), throwRange))
	return Grenade{Position: at, Team: p.Team, Thrower: p.Name, Fuse: fuseTime}
}

func (p Position) distance(to Position) float32 {
	return float32(math.Hypot(float64(to.X-p.X), float64(to.Y-p.Y)))
}

// towards returns the place that lies a distance away in the direction of another, or p if there is no such direction.
func (p Position) towards(aim Position, distance float32) Position {
	apart := p.distance(aim)
	if !(apart > 0 && apart < math.MaxFloat32) { // a client may send NaN
		return p
	}
	return Position{p.X + (aim.X-p.X)/apart*distance, p.Y + (aim.Y-p.Y)/apart*distance}
}
