package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/examples/internal/tool"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/inspect/live"
)

var screenshot = flag.String("screenshot", "", "write a picture of the inspector to this file")

// A browser is headless Chromium, showing the inspector of a battle.
type browser struct {
	t      *testing.T
	ctx    context.Context
	inGame chan func() // run between frames
}

func openInspector(t *testing.T, g *game, running bool) *browser {
	path := tool.Find(t, "install Chromium", "chromium", "chromium-browser", "google-chrome")
	inspector, err := live.Listen(g.w, "localhost:0", live.Editable())
	require.NoError(t, err)
	b := &browser{t: t, inGame: make(chan func())}
	var loop sync.WaitGroup
	loop.Go(func() {
		for m := newMeter(0); t.Context().Err() == nil; inspector.Poll() {
			select {
			case f := <-b.inGame:
				f()
			case <-time.After(10 * time.Millisecond):
				if running {
					m.frame(g)
				}
			}
		}
	})

	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.WindowSize(1500, 1010),
		chromedp.WSURLReadTimeout(time.Minute), chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))
	ctx, endTime := context.WithTimeout(context.Background(), 3*time.Minute)
	ctx, endBrowser := chromedp.NewExecAllocator(ctx, options...)
	b.ctx, _ = chromedp.NewContext(ctx)
	t.Cleanup(func() {
		_ = chromedp.Cancel(b.ctx)
		endBrowser()
		endTime()
		loop.Wait()
		assert.NoError(t, inspector.Close())
	})
	b.do(chromedp.Navigate(inspector.URL()))
	return b
}

func (b *browser) do(actions ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	require.NoError(b.t, chromedp.Do(b.ctx, actions...))
}

func (b *browser) eval(expression string) string {
	b.t.Helper()
	result, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	require.NoError(b.t, err)
	return result
}

func (b *browser) text(selector string) string {
	return b.eval(fmt.Sprintf("document.querySelector(%q)?.textContent", selector))
}

func (b *browser) until(what string, done func() bool) {
	b.t.Helper()
	for giveUp := time.Now().Add(30 * time.Second); !done(); time.Sleep(30 * time.Millisecond) {
		if time.Now().After(giveUp) {
			b.t.Fatalf("waited in vain for %s on:\n%s", what, b.eval("document.body.innerText"))
		}
	}
}

func (b *browser) waitFor(selector, text string) {
	b.t.Helper()
	b.until(text, func() bool { return strings.Contains(b.text(selector), text) })
}

func (b *browser) click(selector string) { b.do(chromedp.Click(chromedp.CSS(selector))) }

// replace types over what an input holds.
func (b *browser) replace(selector, keys string) {
	b.eval(fmt.Sprintf("(e => { e.focus(); e.select() })(document.querySelector(%q))", selector))
	b.do(chromedp.KeyEvent(keys))
}

func (b *browser) betweenFrames(f func()) {
	done := make(chan struct{})
	b.inGame <- func() { f(); close(done) }
	<-done
}

func TestInspectorOnARunningBattle(t *testing.T) {
	g := newGame(store.NewWorld())
	populate(g.w, 5000, 1)
	b := openInspector(t, g, true)
	b.waitFor("#pools", "main.Mount")
	b.click(`#types a[href*="main.Player"]`)
	b.waitFor("#pager", "2,000 found, page 1 of 80")
	b.waitFor("#layout", "Actor.Position")
	b.click("#pager a")
	b.waitFor("#pager", "page 2 of")
	b.click(`#pools a[href*="main.Mount"]`)
	b.until("only riders", func() bool { return strings.Count(b.text("#rows"), "Stamina") == 25 })
	selectRider := func() { // one may fall just as it is clicked
		b.until("a rider", func() bool { b.click("#rows tr:nth-child(5) a"); return strings.Contains(b.text("#entity"), "Stamina") })
	}
	selectRider()

	position := func() string { return b.eval(`document.querySelector('[data-path="Position.X"]')?.value`) }
	first := position()
	b.until("the entity to move", func() bool { return position() != first })
	assert.Equal(t, "true", b.eval(`document.getElementById("plot").toDataURL().length > 2000`), "the plot is drawn")
	assert.Equal(t, "true", b.eval(`performance.getEntriesByType("resource").every(r => r.name.startsWith(location.origin))`))

	if *screenshot != "" {
		time.Sleep(6 * time.Second) // for the plot
		selectRider()
		time.Sleep(600 * time.Millisecond)
		picture, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(*screenshot, picture, 0o644))
	}
}

func TestInspectorSearchesLinksAndEdits(t *testing.T) {
	const hostile = `<script>document.title="owned"</script><img src=x>`
	w := store.NewWorld()
	hero := store.Spawn(w, Player{Actor: actor(hostile, Red, Position{X: 50, Y: 50})})
	turret := store.Spawn(w, Turret{Actor: actor("tower", Blue, Position{}), Gun: Gun{Target: hero.ID()}}).ID()
	store.Spawn(w, Player{Actor: actor("other", Red, Position{X: 100, Y: 100})})
	require.NoError(t, w.SetParent(turret, hero.ID()))
	b := openInspector(t, newGame(w), false)

	b.waitFor("#pager", "2 found")
	b.replace("#search", "SCRIPT")
	b.waitFor("#pager", "1 found")
	b.waitFor("#rows", "<img src=x>")
	b.until("a click on the map", func() bool { b.click("#map"); return strings.Contains(b.text("#entity h2"), "<script>") })
	assert.Equal(t, "entities 0", b.eval(`document.title + " " + document.querySelectorAll("body script, img").length`))

	b.click(`#entity a[href*="id=1v1"]`) // the child
	b.waitFor("#entity h2", `main.Turret 1v1 "tower"`)
	b.click(`#entity a[href*="id=0v1"]`) // its gun's target
	b.waitFor("#entity h2", "main.Player 0v1")

	b.replace(`[data-path="Inventory.Ore"]`, "lots\r")
	b.waitFor("#message", `"lots" is no int32`)
	b.replace(`[data-path="Inventory.Ore"]`, "42\r")
	b.waitFor("#rows", "Ore: 42")
	b.click("#despawn")
	b.waitFor("#entity h2", "0v1 (dead)")
	b.waitFor("#warning", "Flush has not been called")
	b.betweenFrames(func() {
		assert.Equal(t, 1, w.Len())
		w.Flush()
	})

	resume := make(chan struct{})
	resumeOnce := sync.OnceFunc(func() { close(resume) })
	defer resumeOnce()
	b.inGame <- func() { <-resume }
	b.waitFor("#offline", "not responding")
	resumeOnce()
	b.until("the page to recover", func() bool { return b.text("#offline")+b.text("#warning") == "" })
}
