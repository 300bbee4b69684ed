package replica_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/replica"
)

func TestAFloodOfInputsBuysNoSpeed(t *testing.T) {
	m := newMatch(1)
	s := m.join(0, 1)
	for range 200 {
		m.tick(func(s *seat) { s.playInputs() }, func(s *seat) {
			for range 100 {
				replica.SendInput(s.client, Move{DX: 1})
			}
		})
	}
	assert.LessOrEqual(t, s.fighter().Steps, 200)
	assert.Greater(t, s.fighter().Steps, 100)
}

func TestAfterAnOutageTheLagGoesBackToWhatItWas(t *testing.T) {
	for _, outage := range []int{10, 60, 400} {
		m := newMatch(1)
		s := m.join(0, 3)
		var inputLag, played int
		var behind float64
		play := func(ticks int) {
			for range ticks {
				m.tick(func(s *seat) {
					for _, in := range s.playInputs() {
						inputLag = m.now - in.Serial
						played++
					}
				}, func(s *seat) {
					replica.SendInput(s.client, Move{Serial: m.now})
					behind = float64(m.server.Tick()) - s.client.Advance(1)
				})
			}
		}
		play(200)
		lagBefore, behindBefore := inputLag, behind
		s.loss = 1
		play(outage)
		s.loss = 0
		play(150)
		assert.InDelta(t, lagBefore, inputLag, 2, "%d", outage)
		assert.InDelta(t, behindBefore, behind, 0.5, "%d", outage)
		if outage < 16 {
			assert.Equal(t, m.now-3, played, "a short burst catches up")
		}
	}
}

func TestMessagesGetRoomBesideInputs(t *testing.T) {
	type Wide struct{ Keys [60]byte }
	m := newMatch(1)
	s := m.join(0, 10)
	must(s.client.Send(Note{Text: strings.Repeat("x", 300)}))
	for range 100 {
		m.tick(nil, func(s *seat) { replica.SendInput(s.client, Wide{}) })
	}
	assert.Len(t, slices.Collect(s.peer.Messages()), 1)
}

func TestMisusedInputs(t *testing.T) {
	m := newMatch(1)
	s := m.join(0, 0)
	kit.Panics(t, func() { s.client.Expect(store.Spawn(s.w, Grenade{}).ID()) }, "after SendInput")
	kit.Panics(t, func() { s.peer.Confirm(s.id) }, "no input has been yielded")
	kit.Panics(t, func() { replica.SendInput(s.client, func() {}) }, "SendInput[func()]")
	kit.Panics(t, func() { replica.SendInput(s.client, Note{Text: strings.Repeat("x", 64)}) }, "the limit is 64")
	kit.Panics(t, func() { replica.SendInput(s.client, Move{}) }, "another type")
	replica.SendInput(s.client, Note{})
	m.idle(2)
	assert.Empty(t, s.playInputs())
	assert.ErrorIs(t, s.peer.Ack(s.client.AppendAck(nil)), replica.ErrMismatch)
}

func TestPredictSetsOnlyItsFragment(t *testing.T) {
	m := newMatch(1)
	s := m.join(0, 2)
	m.idle(5)
	me := store.Get[Fighter](s.w, s.client.Local(s.id))
	slide := func(at *Spot, in Move) { at.X += in.DX }
	me.Steps, me.Y = 7, 9
	for _, dx := range []float64{1, 2} {
		replica.SendInput(s.client, Move{DX: dx})
		replica.Predict(s.client, me.ID, slide)
	}
	assert.Equal(t, []any{Spot{X: 3}, 7}, []any{me.Spot, me.Steps})

	own := store.Spawn(s.w, Fighter{})
	replica.Predict(s.client, own.ID(), slide)
	replica.Predict(s.client, me.ID, func(*Mount, Move) { t.Error("it has none") })
	assert.Zero(t, own.Get(s.w).Spot)
}

func TestAnExpectedEntityIsTakenOverOrDespawned(t *testing.T) {
	m := newMatch(1)
	s := m.join(0, 2)
	m.idle(5)
	added := 0
	reflectq.OnAdd(s.w, func(store.ID, *Grenade) { added++ })
	replica.SendInput(s.client, Move{})
	locals := kit.SpawnMany(s.w, 4, Grenade{Sprite: "mine"})
	for _, local := range locals {
		s.client.Expect(local)
	}
	var confirmed []store.ID
	for range 10 {
		m.tick(func(s *seat) {
			for range replica.Inputs[Move](s.peer) {
				confirmed = []store.ID{m.w.SpawnAny(Grenade{Serial: 5}), m.w.SpawnAny(Fighter{}), m.w.SpawnAny(Grenade{})}
				for _, id := range confirmed {
					s.peer.Confirm(id)
				}
				s.peer.See(confirmed[:2])
			}
		}, nil)
	}
	got := store.Get[Grenade](s.w, locals[0])
	assert.Equal(t, []any{confirmed[0], 5, "mine", 4}, []any{s.client.Remote(locals[0]), got.Serial, got.Sprite, added})
	assert.Equal(t, 3, s.w.Len(), "the others were of another type, out of sight, or not confirmed")

	replica.SendInput(s.client, Move{})
	s.client.Expect(store.Spawn(s.w, Grenade{}).ID())
	s.client.Reset()
	assert.Zero(t, s.w.Len())
}

func TestInputsAndHistoriesDoNotAllocate(t *testing.T) {
	if kit.PoolsLeak() {
		t.Skip("the working memory is pooled")
	}
	c := newCrowd(1000, 2, 1)
	play := c.withInputsAndHistories()
	for range 600 {
		play()
	}
	kit.NoAllocs(t, play)
}

// An Aim takes a sixth of an ack.
type Aim struct {
	Serial  int
	X, Y, Z float64
}

func TestLargeInputsOutlastAShortOutage(t *testing.T) {
	m := newMatch(1)
	s := m.join(0, 6)
	m.idle(20)
	played := 0
	for sent := 1; sent <= 600; sent++ {
		s.loss = 0
		if sent%200 >= 100 && sent%200 < 110 {
			s.loss = 1
		}
		m.tick(func(s *seat) {
			for in := range replica.Inputs[Aim](s.peer) {
				played++
				require.Equal(t, played, in.Serial)
			}
		}, func(s *seat) { replica.SendInput(s.client, Aim{Serial: sent}) })
	}
	assert.Equal(t, 600-6, played)
}

func TestInputsThatCannotCatchUpAreDropped(t *testing.T) {
	type Wide struct {
		Serial int
		Keys   [60]byte
	}
	m := newMatch(1)
	s := m.join(0, 6)
	m.idle(20)
	for sent := 1; sent <= 400; sent++ {
		s.loss = 0
		if sent >= 50 && sent < 150 {
			s.loss = 1
		}
		m.tick(func(s *seat) {
			for in := range replica.Inputs[Wide](s.peer) {
				require.True(t, sent < 190 || sent-in.Serial < 10, "input %d is played at tick %d", in.Serial, sent)
			}
		}, func(s *seat) { replica.SendInput(s.client, Wide{Serial: sent}) })
	}
}

func TestLargeInputsGetThroughABadLine(t *testing.T) {
	const inputs = 3000
	for loss, mostDropped := range map[float64]int{0.1: 0, 0.2: inputs / 1000, 0.3: inputs / 100} {
		m := newMatch(1)
		s := m.join(0, 6)
		m.idle(20)
		s.loss = loss
		var sent, played, last int
		for last < inputs {
			m.tick(func(s *seat) {
				for in := range replica.Inputs[Aim](s.peer) {
					played++
					last = in.Serial
				}
			}, func(s *seat) {
				sent++
				replica.SendInput(s.client, Aim{Serial: sent})
			})
		}
		assert.LessOrEqual(t, last-played, mostDropped, "at a loss of %v", loss)
	}
}

func TestARefusedInputIsNotPredicted(t *testing.T) {
	m := newMatch(1)
	s := m.join(0, 0)
	m.idle(2)
	for range 128 {
		replica.SendInput(s.client, Note{Number: 1})
	}
	kit.Panics(t, func() { replica.SendInput(s.client, Note{Text: strings.Repeat("x", 64)}) }, "the limit is 64")
	local := s.client.Local(s.id)
	replica.Predict(s.client, local, func(at *Spot, in Note) { at.X += float64(in.Number) })
	assert.Equal(t, 128.0, store.Get[Fighter](s.w, local).X)
}
