package main

import (
	"maps"
	"slices"

	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/store"
)

// Motion is where a client draws an entity, and what it works that out from.
type Motion struct {
	Drawn   Position
	samples []sample // oldest first
}

type sample struct {
	tick float64
	at   Position
}

// snippet: predict
// predict draws the player where it will be once the server has played the inputs that are on their way.
func (c *client) predict(self *Player) {
	c.pending = slices.DeleteFunc(c.pending, func(in Input) bool { return in.Number <= self.LastInput })
	self.Motion.Drawn = self.Position // which is as it was after LastInput, since an entity arrives whole
	for _, in := range c.pending {
		self.Motion.Drawn = move(self.Motion.Drawn, in)
	}
}

// snippet: end

// score counts the predictions that have turned out wrong.
func (c *client) score(self *Player) {
	if expected, found := c.expected[self.LastInput]; found && expected != self.Position {
		c.mispredicted++
	}
	maps.DeleteFunc(c.expected, func(number uint32, _ Position) bool { return number <= self.LastInput })
	if _, found := c.expected[c.inputs]; !found && len(c.pending) > 0 {
		c.expected[c.inputs] = self.Motion.Drawn
	}
}

// lag is by how many ticks other entities are drawn in the past, so that there is nearly always a sample on each side.
const lag = 6

// snippet: interpolate
// interpolate draws all entities a little in the past, between the two ticks around that moment.
func (c *client) interpolate() {

	for id := range reflectq.Each[store.ID](c.w, reflectq.With[Motion]()) {
		c.newest = max(c.newest, float64(c.replica.Tick(id)))
	}
	c.shown = min(max(c.shown+1, c.newest-2*lag), c.newest-lag/2) // a tick for each frame, unless that strays too far

	for v := range reflectq.EachView[struct {
		ID       store.ID
		Position Position
		Motion   *Motion
	}](c.w) {
		v.Motion.add(sample{float64(c.replica.Tick(v.ID)), v.Position})
		v.Motion.drawAt(c.shown)
	}
}

// snippet: end

func (m *Motion) add(s sample) {
	if n := len(m.samples); n == 0 || s.tick > m.samples[n-1].tick {
		m.samples = append(m.samples, s)
	}
}

func (m *Motion) drawAt(tick float64) {
	for len(m.samples) > 1 && m.samples[1].tick <= tick {
		m.samples = slices.Delete(m.samples, 0, 1)
	}
	from := m.samples[0]
	if m.Drawn = from.at; len(m.samples) > 1 && tick > from.tick {
		to := m.samples[1]
		part := (tick - from.tick) / (to.tick - from.tick)
		m.Drawn = Position{X: from.at.X + part*(to.at.X-from.at.X), Y: from.at.Y + part*(to.at.Y-from.at.Y)}
	}
}
