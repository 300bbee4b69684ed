package live

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"
)

const (
	// grace is how long the game stays paused with no sign of an open page. It is long enough to reload the page.
	grace    = 2 * time.Second
	maxSteps = 100_000
)

// A pause holds the state that decides whether the game may play its next frame.
type pause struct {
	holding atomic.Bool // the next frame is not to be played
	closed  atomic.Bool

	// An open page normally shows that it is there by making requests. A hidden tab makes hardly any, so while the game
	// is paused or has traps, the page also keeps one request open (see stay). pages counts those requests.
	pages    atomic.Int32
	lastSeen atomic.Int64 // on the inspector's clock

	// Only Poll touches these.
	paused bool
	steps  int // frames left to play before the pause takes effect
	reason string
	traps  []*trap
}

// Paused reports whether the game should skip its systems in this frame. Each time that the page steps the game, Paused
// is false for one frame. A game needs Paused only with [NoWait]. Any goroutine may call it.
func (in *Inspector) Paused() bool { return in.pause.holding.Load() && !in.pause.closed.Load() }

// clock returns the time since the inspector was made. The result is never 0, even where the system's clock is coarse,
// because the time 0 stands for "never".
func (in *Inspector) clock() time.Duration { return time.Since(in.started) + 1 }

func (in *Inspector) sawPage() { in.pause.lastSeen.Store(int64(in.clock())) }

// unseenFor returns how long there has been no sign of a page.
func (in *Inspector) unseenFor() time.Duration {
	if in.pause.pages.Load() > 0 {
		return 0
	}
	return in.clock() - time.Duration(in.pause.lastSeen.Load())
}

func (p *pause) inUse() bool { return p.paused || len(p.traps) > 0 }

// afterFrame counts off one step, and pauses the game if a trap has fired.
func (in *Inspector) afterFrame() {
	p := &in.pause
	p.steps = max(0, p.steps-1)
	if reason := in.springTraps(); reason != "" {
		p.paused, p.steps, p.reason = true, 0, reason
	}
}

// settlePause decides whether the next frame has to wait, and returns that decision. It lifts the pause and the traps
// if the inspector is closed or no page is open.
func (in *Inspector) settlePause() bool {
	p := &in.pause
	if p.inUse() && (p.closed.Load() || in.unseenFor() > grace) {
		p.paused, p.steps, p.reason, p.traps = false, 0, "", nil
	}
	holding := p.paused && p.steps == 0
	p.holding.Store(holding)
	return holding
}

// A command is the body of a request to pause, step or resume.
type command struct {
	intent
	Paused bool `json:"paused"`
	Steps  int  `json:"steps"` // frames to play before pausing, in addition to any that are pending
}

func (in *Inspector) control(r *http.Request) (task, error) {
	var c command
	if err := in.readWrite(r, &c); err != nil {
		return nil, err
	}
	if c.Steps < 0 || c.Steps > maxSteps {
		return nil, fmt.Errorf("cannot step %d frames; give a number from 1 to %d", c.Steps, maxSteps)
	}
	return in.write(c.intent, func() error {
		p := &in.pause
		if p.closed.Load() {
			return errors.New("the inspector is closed, so it cannot pause the game")
		}
		if p.steps += c.Steps; !c.Paused || c.Steps == 0 {
			p.steps = 0
		}
		p.paused, p.reason = c.Paused, ""
		return nil
	}), nil
}

// stay keeps a request open for as long as its page is open, which tells the inspector that the page is there.
func (in *Inspector) stay(w http.ResponseWriter, r *http.Request) {
	in.pause.pages.Add(1)
	defer in.pause.pages.Add(-1)
	defer in.sawPage()
	control := http.NewResponseController(w)
	_ = control.SetWriteDeadline(time.Time{}) // an error means that there is no deadline to lift
	_ = control.Flush()
	for tick := time.Tick(grace); !in.pause.closed.Load(); {
		select {
		case <-r.Context().Done():
			return
		case <-tick:
		}
	}
}

// pulse answers without waiting for Poll, so that the page can tell a game that does not poll from a process that is
// stopped.
func (in *Inspector) pulse(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(struct { // which fails only if the client has gone
		Polls uint64 `json:"polls"`
		Clock int64  `json:"clock"` // in milliseconds
	}{in.polls.Load(), in.clock().Milliseconds()})
}
