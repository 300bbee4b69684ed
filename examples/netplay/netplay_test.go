package main

import (
	"net"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/store"
)

func TestClientStaysInStepThroughDropsAndDrift(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	served := make(chan error)
	go func() { served <- serve(t.Context(), listener, newGame(), time.Millisecond) }()
	t.Cleanup(func() { assert.NoError(t, <-served) })

	idle, err := net.Dial("tcp", listener.Addr().String()) // never asks for anything, and must hold up nobody
	require.NoError(t, err)
	defer func() { assert.NoError(t, idle.Close()) }()

	c, twin := newClient(listener.Addr().String()), newGame() // the game is deterministic, so the twin shows what the server had
	defer c.drop()
	for n := range 90 {
		switch n {
		case 20:
			c.drop()
		case 40:
			require.NoError(t, c.conn.Close())
			_, err := c.update()
			require.Error(t, err)
		case 60:
			store.Of[Player](c.replica).First().Position.X = 99
		}
		full, err := c.update()
		require.NoError(t, err)
		assert.Equal(t, n%20 == 0 && n < 80, full, "update %d", n)
		assert.True(t, full || c.received < 1000)

		for store.Of[Clock](twin).First().Tick < store.Of[Clock](c.replica).First().Tick {
			step(twin)
		}
		assert.Equal(t, store.Of[Player](twin).First(), store.Of[Player](c.replica).First())
		assert.Equal(t, twin.Len()-1, c.replica.Len(), "all but the lair")
		for e := range store.EachEntity[Enemy](twin) {
			assert.Equal(t, &Enemy{Actor: e.Actor}, store.Get[Enemy](c.replica, e.ID))
		}
	}
	assert.NotEmpty(t, store.Of[Player](c.replica).First().Inventory.Items)
}

func TestRun(t *testing.T) {
	var out strings.Builder
	require.NoError(t, run(&out, 30, 10, time.Millisecond))
	assert.Equal(t, 3, strings.Count(out.String(), "full diff"))
	assert.Regexp(t, `(?s)enemy \d+v\d+ came.*enemy \d+v\d+ went`, out.String())
}
