package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"sync"
	"testing"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/examples/netplay/game"
	"github.com/entities/entities/examples/netplay/line"
)

// serveWeb returns the address of a game, and what stops it.
func serveWeb(t *testing.T, set settings, files pageFiles) (address string, stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	printed, out := io.Pipe()
	var running sync.WaitGroup
	running.Go(func() {
		defer func() { _ = out.Close() }()
		assert.NoError(t, runWeb(ctx, out, set, files))
	})
	stop = func() {
		cancel()
		running.Wait()
	}
	t.Cleanup(stop)
	_, err := fmt.Fscanf(printed, "play at http://%s\n", &address)
	require.NoError(t, err)
	return address, stop
}

func TestTheSiteServesOnlyItsOwnPageOnLoopback(t *testing.T) {
	address, _ := serveWeb(t, settings{web: ":0", pace: game.Tick}, pageFiles{"/": indexPage})
	assert.Regexp(t, `^(127\.0\.0\.1|\[::1\]):`, address)
	dial := func(options websocket.DialOptions) (*websocket.Conn, error) {
		conn, _, err := websocket.Dial(t.Context(), "ws://"+address+"/play", &options) //nolint:bodyclose // Dial sees to that
		return conn, err
	}
	_, err := dial(websocket.DialOptions{HTTPHeader: http.Header{"Origin": {"http://other.example"}}})
	assert.ErrorContains(t, err, "403")
	_, err = dial(websocket.DialOptions{Host: "other.example"})
	assert.ErrorContains(t, err, "403")

	conn, err := dial(websocket.DialOptions{})
	require.NoError(t, err)
	require.NoError(t, conn.Write(t.Context(), websocket.MessageBinary, make([]byte, line.MaxPacket+1)))
	for err == nil {
		_, _, err = conn.Read(t.Context())
	}
	assert.Equal(t, websocket.StatusMessageTooBig, websocket.CloseStatus(err))
}
