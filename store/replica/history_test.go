package replica_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/fragment"
	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/sidecar"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/replica"
)

func TestTheClockStaysJustBehindAndNeverGoesBack(t *testing.T) {
	for _, line := range []struct {
		loss   float64
		jitter int
		most   float64
	}{{0, 0, 1.5}, {0.1, 0, 2.5}, {0.1, 4, 4}} {
		m := newMatch(1)
		s := m.join(line.loss, 3)
		s.jitter = line.jitter
		assert.Zero(t, s.client.Advance(1))
		var last, behind, starved float64
		const ticks = 2000
		for tick := range ticks + 200 {
			m.tick(nil, func(s *seat) {
				for range 3 { // frames
					moment := s.client.Advance(1.0 / 3)
					require.GreaterOrEqual(t, moment, last)
					if tick >= 200 {
						require.Less(t, moment-last, 0.37)
						behind += (float64(s.client.Latest()) - moment) / 3 / ticks
						if moment == float64(s.client.Latest()) {
							starved += 1.0 / 3 / ticks
						}
					}
					last = moment
				}
			})
		}
		assert.Less(t, behind, line.most, "%v", line)
		assert.Less(t, starved, 0.03, "%v", line)
		s.client.Reset()
		assert.Zero(t, s.client.Advance(1))
	}
}

type Heading struct{ Degrees float64 }

func (h Heading) Lerp(to Heading, t float64) Heading {
	return Heading{math.Mod(h.Degrees+math.Remainder(to.Degrees-h.Degrees, 360)*t+360, 360)}
}

func at[F any](h *replica.History[F], id store.ID, moment float64) any {
	if value, ok := h.At(id, moment); ok {
		return value
	}
	return nil
}

func TestBothEndsRememberWhatWasSent(t *testing.T) {
	g := newGame()
	id, l := g.spawn(Hero{Name: "a"}), g.watch()
	g.tick(l)
	local := l.hero(id).ID
	there, here := replica.Remember[fragment.Position](g.server, 8), replica.Remember[fragment.Position](l.client, 8)
	heroes, mounts := replica.Remember[Hero](l.client, 8), replica.Remember[Mount](g.server, 8)
	for _, change := range []func(h *Hero){ // in the ticks from 2 on
		func(h *Hero) { h.Position.X, h.Name = 1.1, "b" },
		func(*Hero) {},
		func(*Hero) { sidecar.Attach(g.w, id, Mount{Speed: 4}) },
		func(h *Hero) { h.Position.X = 3; sidecar.Detach[Mount](g.w, id) },
		func(*Hero) { g.w.Despawn(id) },
	} {
		change(g.hero(id))
		g.tick(l)
	}
	for moment, want := range map[float64]any{
		0.9: nil, 1: fragment.Position{}, 1.5: fragment.Position{X: 0.5}, 2: fragment.Position{X: 1}, 3.9: fragment.Position{X: 1},
		4.25: fragment.Position{X: 1.5}, 5.9: fragment.Position{X: 3}, 6: nil, math.NaN(): nil,
	} {
		assert.Equal(t, []any{want, want}, []any{at(there, id, moment), at(here, local, moment)}, "at %v", moment)
	}
	assert.Equal(t, []any{nil, Mount{Speed: 4}, nil}, []any{at(mounts, id, 3.5), at(mounts, id, 4.5), at(mounts, id, 5)})
	whole, _ := heroes.At(local, 1.5)
	assert.Equal(t, []any{"a", 0.5, local}, []any{whole.Name, whole.Position.X, whole.ID})

	for range 7 {
		g.tick(l)
	}
	assert.Equal(t, []any{nil, fragment.Position{X: 3}}, []any{at(here, local, 4), at(here, local, 5)})
	l.client.Reset()
	assert.Nil(t, at(here, local, 5))
	kit.Panics(t, func() { replica.Remember[Mount](g.server, 0) }, "number of ticks")
}

func TestAHistoryUsesLerpAndHoldsTheNewestValue(t *testing.T) {
	g, value, l := serving(Heading{350})
	h := replica.Remember[Heading](l.client, 8)
	g.tick(l)
	value.Degrees = 20
	g.tick(l)
	id := store.Of[holder[Heading]](l.w).First().ID
	assert.Equal(t, []any{Heading{5}, Heading{20}}, []any{at(h, id, 1.5), at(h, id, 50)})
}

func TestAnEntityThatStoodStillIsNotShownMovingBeforeItDid(t *testing.T) {
	g := newGame()
	id, l := g.spawn(Hero{}), g.watch()
	h := replica.Remember[fragment.Position](l.client, 32)
	g.tick(l)
	for tick := 2; tick <= 12; tick++ {
		if tick > 10 {
			g.hero(id).Position.X++
		}
		must(g.server.Update())
		if packet := l.next(); tick == 12 { // all before it are lost
			must(l.client.Receive(packet))
		}
	}
	local := l.hero(id).ID
	assert.Equal(t, []any{fragment.Position{}, fragment.Position{X: 1}}, []any{at(h, local, 10), at(h, local, 11)})
}

func TestWellAimedShotsHitAMovingTarget(t *testing.T) {
	const radius = 0.5
	m := newMatch(1)
	target := store.Spawn(m.w, Grenade{})
	there, seen := replica.Remember[Spot](m.server, 32), map[*seat]*replica.History[Spot]{}
	for range 64 {
		s := m.join(0.1, 3)
		seen[s] = replica.Remember[Spot](s.client, 32)
	}
	var shots, hits float64
	for range 400 {
		target.Get(m.w).X = 20 * math.Sin(float64(m.now)/20) // up to two radii in a tick
		m.tick(func(s *seat) {
			for in, moment := range replica.Inputs[Move](s.peer) {
				if then, ok := there.At(in.Target, moment); ok && in.Throws && math.Abs(then.X-in.DX) < radius {
					hits++
				}
			}
		}, func(s *seat) {
			local := s.client.Local(target.ID())
			aim, isVisible := seen[s].At(local, s.client.Advance(1))
			fires := isVisible && m.now < 380
			if fires {
				shots++
			}
			replica.SendInput(s.client, Move{DX: aim.X, Throws: fires, Target: local})
		})
	}
	t.Logf("%v of %v shots hit", hits, shots)
	assert.Greater(t, hits/shots, 0.97)
}

func TestRememberRefusesWhatItCannotRecord(t *testing.T) {
	type Beam struct {
		store.Entity
		From, To Spot
	}
	m := newMatch(1)
	kit.Panics(t, func() { replica.Remember[*Spot](m.server, 8) }, "not a pointer")
	replica.Remember[Spot](m.server, 8)
	store.Spawn(m.w, Beam{})
	kit.Panics(t, func() { _ = m.server.Update() }, "From", "To")
	assert.Zero(t, m.server.Tick())

	other := replica.NewServer(m.w)
	must(other.Update())
	kit.Panics(t, func() { replica.Remember[Spot](other, 8) }, "From", "To")
	assert.NoError(t, other.Update())
}
