package main

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/store"
)

func TestEveryClientEndsUpRight(t *testing.T) {
	for name, bad := range map[string]weather{"a good line": {}, "a bad line": {0.25, 10 * time.Millisecond}} {
		t.Run(name, func(t *testing.T) {
			var out strings.Builder
			require.NoError(t, run(&out, settings{clients: 6, updates: 150, dropEvery: 60, weather: bad, pace: 4 * time.Millisecond}))
			assert.Equal(t, 6, strings.Count(out.String(), "is right"))
			assert.Equal(t, 6, strings.Count(out.String(), "3 joins, 0 of"))
			assert.Regexp(t, `carrying \["(coin|gem|key)"`, out.String())
		})
	}
}

func TestCheckFindsAClientThatIsWrong(t *testing.T) {
	s, c := newServer(1), newClient(0)
	peer, own := s.replica.Join(), s.players[0].Get(s.w)
	require.NoError(t, s.replica.Update())
	peer.See(appendSight(nil, s.grid, own))
	peer.Own(own.ID)
	for n := peer.Next(s.packet); n > 0; n = peer.Next(s.packet) {
		require.NoError(t, c.replica.Receive(s.packet[:n]))
	}
	c.predict(c.self())
	require.NoError(t, check(s, c))
	assert.Less(t, c.w.Len(), s.w.Len()/3)
	store.Of[Tree](c.w).First().Position.X++
	assert.ErrorContains(t, check(s, c), "and not at")
}

func TestMotionIsDrawnBetweenSamples(t *testing.T) {
	var m Motion
	for _, s := range []sample{{10, Position{X: 0}}, {14, Position{X: 8}}, {14, Position{X: 99}}, {15, Position{X: 9}}} {
		m.add(s)
	}
	var drawn []float64
	for _, tick := range []float64{5, 11, 14.5, 20} {
		m.drawAt(tick)
		drawn = append(drawn, m.Drawn.X)
	}
	assert.Equal(t, []float64{0, 2, 8.5, 9}, drawn)
}

func TestBadInput(t *testing.T) {
	assert.ErrorContains(t, run(nil, settings{clients: 1, updates: 1, weather: weather{loss: 1}}), "-loss")
	for _, datagram := range [][]byte{nil, {0, 9, 1}} {
		_, err := parseMessage(datagram)
		assert.Error(t, err)
	}
}
