package game

import (
	"context"
	"errors"
	"math"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/examples/netplay/line"
	"github.com/entities/entities/store"
)

// A pipe is one end of a connection in memory.
type pipe struct{ in, out chan []byte }

func (p pipe) Read(ctx context.Context) ([]byte, error) {
	select {
	case packet := <-p.in:
		return packet, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (p pipe) Write(ctx context.Context, packet []byte) error {
	select {
	case p.out <- packet:
	case <-ctx.Done():
	}
	return ctx.Err()
}

func (pipe) Close() {}

// duel returns a server with a client in each team, which stand ten metres apart, and a function that plays some ticks.
// The time is that of synctest.
func duel(t *testing.T, delay time.Duration) (s *Server, red, blue *Client, play func(ticks int, red, blue Input)) {
	s, red, blue = NewServer(), NewClient(), NewClient()
	for i, c := range []*Client{red, blue} {
		up, down := make(chan []byte), make(chan []byte)
		s.Join(line.New(t.Context(), pipe{up, down}, line.Weather{}))
		c.Join(line.New(t.Context(), pipe{down, up}, line.Weather{Delay: delay}))
		s.guests[i].player.Get(s.w).Position = Position{20 + 10*float32(i), 5}
	}
	play = func(ticks int, ofRed, ofBlue Input) {
		for range ticks {
			require.NoError(t, errors.Join(s.Tick(), red.Step(&ofRed), blue.Step(&ofBlue)))
			time.Sleep(Tick)
		}
	}
	play(graceTime, Input{}, Input{})
	return s, red, blue, play
}

func heard[M any](c *Client) (found []M) {
	for message := range c.Replica.Messages() {
		if m, isWanted := message.(M); isWanted {
			found = append(found, m)
		}
	}
	return found
}

func TestShotsHitARunnerWhereTheShooterSawIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, red, blue, play := duel(t, 50*time.Millisecond)
		runner := red.Replica.Local(s.guests[1].player.ID())
		assert.Zero(t, store.Get[Player](red.World, runner).Health, "an enemy's is secret")
		for range FullHealth {
			play(reloadTime+1, Input{}, Input{DY: 1})
			aim, _ := red.Drawn(runner)
			assert.Greater(t, aim.distance(blue.Me().Position), float32(Radius), "it is no longer there")
			play(1, Input{Aim: aim, Fire: true}, Input{DY: 1})
		}
		play(30, Input{}, Input{})
		assert.Equal(t, []Killed{{"Player 1", "Player 2", runner}}, heard[Killed](red))
		assert.Equal(t, [2]int{1, 0}, store.Of[Score](blue.World).First().Kills)
	})
}

func TestOnASlowLineEveryShotHitsAStandingTarget(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, red, blue, play := duel(t, 300*time.Millisecond)
		for range FullHealth {
			play(1, Input{Aim: blue.Me().Position, Fire: true}, Input{})
			assert.NotNil(t, red.Fired, "it is drawn at once")
			play(reloadTime, Input{}, Input{})
		}
		play(90, Input{}, Input{})
		assert.Len(t, heard[Killed](red), 1)
	})
}

func TestTheDeadWaitAndComeBackWithGrace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, _, blue, play := duel(t, 50*time.Millisecond)
		victim := &s.guests[1].player
		s.hurt(victim.Get(s.w), FullHealth, "Player 1", Position{})
		play(deadTime, Input{}, Input{DX: 1})
		assert.Nil(t, blue.Me())
		assert.Equal(t, 1, store.Of[Player](blue.World).Len(), "it still sees its killer")

		play(1, Input{}, Input{})
		home := victim.Get(s.w).Position
		play(graceTime-1, Input{}, Input{})
		s.hurt(victim.Get(s.w), 1, "Player 1", Position{})
		play(1, Input{}, Input{})
		s.hurt(victim.Get(s.w), 1, "Player 1", Position{})
		assert.Equal(t, FullHealth-1, victim.Get(s.w).Health)
		assert.Equal(t, home, blue.Me().Position, "the inputs of the dead are not played")
	})
}

func TestAGrenadeIsThereAtOnceAndOnlyOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, red, blue, play := duel(t, 50*time.Millisecond)
		for range fuseTime {
			play(1, Input{Aim: blue.Me().Position, Throw: true}, Input{})
			require.Equal(t, 1, store.Of[Grenade](red.World).Len())
		}
		play(30, Input{}, Input{})
		assert.Equal(t, FullHealth-3, blue.Me().Health)

		s.IsFrozen = true
		play(30, Input{}, Input{})
		require.NoError(t, s.Check(red))
		s.guests[1].player.Get(s.w).X--
		assert.ErrorContains(t, s.Check(red), "it has")
	})
}

func TestAClientGetsNothingByCheating(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, red, blue, play := duel(t, 50*time.Millisecond)
		nan := float32(math.NaN())
		play(10, Input{DX: 127, Aim: Position{nan, nan}, Fire: true, Throw: true}, Input{})
		for _, text := range []string{strings.Repeat("x", MaxChat+1), "first", "soon after"} {
			require.NoError(t, red.Replica.Send(Chat{From: "Player 2", Text: text}))
		}
		require.NoError(t, red.Replica.Send(Killed{}))
		play(chatInterval, Input{}, Input{})
		assert.InDelta(t, 20+10*speed, s.guests[0].player.Get(s.w).X, 0.001)
		assert.InDelta(t, 20, store.Of[Grenade](s.w).First().X, 0.001)
		assert.Equal(t, []Chat{{"Player 1", "first"}}, heard[Chat](blue))
		play(chatInterval, Input{}, Input{})
		assert.Equal(t, []Chat{{"Player 1", "soon after"}}, heard[Chat](blue), "a line waits for its turn")
	})
}

func TestAClientThatStopsReadingHoldsUpNothingAndIsDropped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := NewServer()
		for range MaxPlayers + 1 {
			s.Join(line.New(t.Context(), pipe{}, line.Weather{}))
		}
		assert.Len(t, s.guests, MaxPlayers)
		for _, g := range s.guests[1:] {
			g.Close()
		}
		for range patience + 2 {
			require.NoError(t, s.Tick())
		}
		assert.Zero(t, store.Of[Player](s.w).Len())
	})
}
