package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/examples/internal/tool"
	"github.com/entities/entities/examples/netplay/game"
	"github.com/entities/entities/examples/netplay/line"
)

var screenshot = flag.String("screenshot", "", "write a picture of the game to this file")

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

// fires reports whether the page draws a shot soon after some actions.
func (p tab) fires(actions ...chromedp.Action[chromedp.Void]) bool {
	const reload = 400 * time.Millisecond
	time.Sleep(reload)
	p.eval(`window.lines = 0, CanvasRenderingContext2D.prototype.lineTo = () => lines++`)
	p.do(actions...)
	time.Sleep(reload)
	return p.eval("lines") != "0"
}

func checkTheGun(t *testing.T, page tab) {
	const x, y = 100, 150 // away from the other player
	assert.True(t, page.fires(chromedp.MouseClickXY(x, y)))
	assert.False(t, page.fires(chromedp.MouseClickXY(x, y, chromedp.ButtonRight)))
	assert.False(t, page.fires(chromedp.KeyEvent(kb.Enter), chromedp.MouseClickXY(x, y)), "the click leaves the chat field")
	page.eval(`map.dispatchEvent(new PointerEvent("pointerdown", {buttons: 1}))`)
	assert.True(t, page.fires())
	page.eval(`dispatchEvent(new PointerEvent("pointercancel"))`)
	assert.False(t, page.fires())
}

func checkTheLayout(t *testing.T, page tab) {
	for width, least := range map[int64]int{640: 580, 2560: 2200} {
		page.do(chromedp.EmulateViewport(width, width*3/4))
		assert.Equal(t, "true", page.eval(fmt.Sprint("map.clientWidth > ", least)), "in a window of %d", width)
	}
	page.do(chromedp.EmulateViewport(1280, 720))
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

	checkTheGun(t, red)
	checkTheLayout(t, red)

	red.eval(`dispatchEvent(new KeyboardEvent("keydown", {code: "KeyD", key: "d"}))`)
	blue.waitFor("players", "Red, at 4")
	red.eval(`dispatchEvent(new KeyboardEvent("keyup", {code: "KeyD", key: "d"}))`)

	const markup = `<img src=x onerror="alert(1)"> &amp; <b>é</b>`
	red.do(chromedp.KeyEvent(kb.Enter + "first" + kb.Enter + kb.Enter + markup + kb.Enter))
	blue.waitFor("feed", ": firstPlayer 1: "+markup)
	assert.Equal(t, "0", blue.eval(`document.querySelectorAll("#feed img, #feed b").length`))

	stop()
	blue.waitFor("status", "Joining again")
	blue.do(chromedp.KeyEvent(kb.Enter + "anybody?" + kb.Enter))
	blue.waitFor("unsent", "there is no connection")
	assert.Equal(t, "anybody?", blue.eval("chat.value"))
	blue.eval(`feed.prepend(..."x".repeat(99).split("").map(x => Object.assign(document.createElement("li"), {textContent: x})))`)
	blue.eval(`feed.scrollTop = 30`)

	set.web, set.clients = address, 6
	serveWeb(t, set, files)
	blue.waitFor("notice", " got you")
	assert.Empty(t, blue.text("status"))
	assert.Equal(t, "30", blue.eval("feed.scrollTop"), "the feed stays where it is being read")
	blue.waitFor("players", "(you)")
	if *screenshot != "" {
		fresh := openTab(t, address) // whose feed has none of the markup above
		fresh.do(chromedp.KeyEvent(kb.Enter + "cover me" + kb.Enter))
		fresh.waitFor("feed", "cover me")
		fresh.waitFor("feed", " got ")
		picture, err := chromedp.Run(fresh.ctx, chromedp.CaptureScreenshot())
		require.NoError(t, errors.Join(err, os.WriteFile(*screenshot, picture, 0o644)))
	}
}
