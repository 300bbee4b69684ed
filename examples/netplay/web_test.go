package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/examples/internal/tool"
	"github.com/entities/entities/examples/netplay/game"
	"github.com/entities/entities/examples/netplay/line"
)

var screenshot = flag.String("screenshot", "", "write a picture of the game to this file")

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

type tab struct {
	t   *testing.T
	ctx context.Context
}

func openTab(t *testing.T, address string) tab {
	page := tab{t, tool.Browser(t, 1280, 720)}
	page.do(chromedp.Navigate("http://" + address))
	page.waitFor("players", "(you)")
	return page
}

func (p tab) do(actions ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	require.NoError(p.t, chromedp.Do(p.ctx, actions...))
}

func (p tab) eval(expression string) string {
	p.t.Helper()
	text, err := chromedp.Run(p.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	require.NoError(p.t, err)
	return text
}

func (p tab) text(id string) string {
	return p.eval(fmt.Sprintf("document.getElementById(%q).textContent", id))
}

func (p tab) waitFor(id, text string) {
	p.t.Helper()
	for deadline := time.Now().Add(time.Minute); !strings.Contains(p.text(id), text); time.Sleep(30 * time.Millisecond) {
		require.True(p.t, time.Now().Before(deadline), "#%s has %q, and not %q", id, p.text(id), text)
	}
}

func TestTwoPagesPlayChatAndJoinAgain(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds the client, and starts two browsers")
	}
	files, err := buildPage(t.Context())
	require.NoError(t, err)
	set := settings{web: "localhost:0", pace: game.Tick, Weather: line.Weather{Loss: 0.1, Delay: 30 * time.Millisecond}}
	address, stop := serveWeb(t, set, files)
	red, blue := openTab(t, address), openTab(t, address)
	blue.waitFor("players", "Red, at 2")
	red.waitFor("line", "round trip")
	red.waitFor("score", "Red 0 : 0 Blue")

	red.eval(`dispatchEvent(new KeyboardEvent("keydown", {code: "KeyD", key: "d"}))`)
	blue.waitFor("players", "Red, at 4")
	red.eval(`dispatchEvent(new KeyboardEvent("keyup", {code: "KeyD", key: "d"}))`)

	const markup = `<img src=x onerror="alert(1)"> &amp; <b>é</b>`
	red.do(chromedp.KeyEvent(kb.Enter + markup + kb.Enter))
	blue.waitFor("feed", ": "+markup)
	assert.Equal(t, "0", blue.eval(`document.querySelectorAll("#feed img, #feed b").length`))

	stop()
	blue.waitFor("status", "Joining again")
	set.web, set.clients = address, 6
	serveWeb(t, set, files)
	blue.waitFor("feed", " got ")
	assert.Empty(t, blue.text("status"))
	assert.Contains(t, blue.text("players"), "(you)")
	if *screenshot != "" {
		fresh := openTab(t, address) // whose feed has none of the markup above
		fresh.do(chromedp.KeyEvent(kb.Enter + "cover me" + kb.Enter))
		fresh.waitFor("feed", "cover me")
		fresh.waitFor("feed", " got ")
		picture, err := chromedp.Run(fresh.ctx, chromedp.CaptureScreenshot())
		require.NoError(t, errors.Join(err, os.WriteFile(*screenshot, picture, 0o644)))
	}
}
