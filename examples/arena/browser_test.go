package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/examples/internal/tool"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/inspect/live"
)

// A browser is headless Chromium, showing the inspector of a game that the test can stop, slow down and restart.
type browser struct {
	t   *testing.T
	ctx context.Context
	url string

	mu        sync.RWMutex // while it is locked, neither the game nor its server runs
	inspector *live.Inspector
	frame     func()
	pace      atomic.Int64 // the time that a frame takes
	slowReply atomic.Int64 // how long the answer to a write is held back
}

// openInspector plays frame at 60 a second, unless that is nil.
func openInspector(t *testing.T, w *store.World, frame func()) *browser {
	t.Parallel() // these tests mostly wait
	b := &browser{t: t, inspector: live.New(w, live.Editable(), live.NoWait()), frame: frame}
	b.pace.Store(int64(time.Second / 60))
	server := httptest.NewServer(b)
	b.url = server.URL + "/"
	var loop sync.WaitGroup
	loop.Go(func() {
		for ; t.Context().Err() == nil; time.Sleep(time.Duration(b.pace.Load())) {
			b.betweenFrames(func() {
				if b.frame != nil && !b.inspector.Paused() {
					b.frame()
				}
				b.inspector.Poll()
			})
		}
	})

	t.Cleanup(func() {
		loop.Wait()
		assert.NoError(t, b.inspector.Close())
		server.Close()
	})
	b.ctx = tool.Browser(t, 1280, 940)
	b.do(chromedp.Navigate(b.url))
	b.eval(`window.failures = []; addEventListener("error", e => failures.push(e.message)); addEventListener("unhandledrejection", e => failures.push(e.reason)), 0`)
	t.Cleanup(func() { assert.Empty(t, b.eval("window.failures ?? ''"), "the page's code failed") })
	return b
}

func openBattle(t *testing.T, entities int) *browser {
	g, m := newGame(store.NewWorld()), newMeter(0)
	populate(g.w, entities, 1)
	return openInspector(t, g.w, func() { m.frame(g) })
}

// ServeHTTP is the game's server. Like a process that was stopped, it reads a write from its socket even if the page has given up on it.
func (b *browser) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	if len(body) > 0 {
		r = r.WithContext(context.WithoutCancel(r.Context()))
		defer time.Sleep(time.Duration(b.slowReply.Load()))
	}
	b.mu.RLock()
	inspector := b.inspector
	b.mu.RUnlock()
	inspector.ServeHTTP(w, r)
}

func (b *browser) betweenFrames(f func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	f()
}

// freeze stops the whole process, as a breakpoint does.
func (b *browser) freeze() (thaw func()) {
	b.mu.Lock()
	thaw = sync.OnceFunc(b.mu.Unlock)
	b.t.Cleanup(thaw)
	return thaw
}

func (b *browser) do(actions ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	require.NoError(b.t, chromedp.Do(b.ctx, actions...))
}

func (b *browser) eval(expression string) string {
	b.t.Helper()
	result, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String(eval("+strconv.Quote(expression)+"))"))
	require.NoError(b.t, err)
	return result
}

// get returns a property of the first element that a selector matches.
func (b *browser) get(selector, property string) string {
	return b.eval(fmt.Sprintf("document.querySelector(%q)?.%s ?? ''", selector, property))
}

func (b *browser) text(selector string) string { return b.get(selector, "textContent") }

func field(path string) string { return `#entity [data-path="` + path + `"]` }

func (b *browser) listed() []string {
	return strings.Fields(b.eval(`[...document.querySelectorAll("#rows tbody tr")].map(r => r.dataset.key).join(" ")`))
}

func (b *browser) until(what string, done func() bool) {
	b.t.Helper()
	for giveUp := time.Now().Add(30 * time.Second); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(giveUp) {
			b.t.Fatalf("waited in vain for %s on:\n%s", what, b.eval("document.body.innerText"))
		}
	}
}

func (b *browser) waitFor(selector, text string) {
	b.t.Helper()
	b.until(text, func() bool { return strings.Contains(b.text(selector), text) })
}

// waitInGame waits until something is true between two frames.
func (b *browser) waitInGame(what string, done func() bool) {
	b.t.Helper()
	b.until(what, func() (yes bool) {
		b.betweenFrames(func() { yes = done() })
		return yes
	})
}

func (b *browser) centre(selector string) (x, y float64) {
	b.t.Helper()
	b.until(selector, func() bool {
		n, _ := fmt.Sscan(b.eval(fmt.Sprintf(`(e => { e?.scrollIntoView({block: "nearest", inline: "nearest"}); const r = e?.getBoundingClientRect(); `+
			`return r && (r.x + r.width / 2) + " " + (r.y + r.height / 2) })(document.querySelector(%q))`, selector)), &x, &y)
		return n == 2
	})
	return x, y
}

func (b *browser) point(selector string) {
	x, y := b.centre(selector)
	b.do(chromedp.MouseEvent("mouseMoved", x, y))
}

// swallowStrayClick makes the next click count only if it lands on what a selector matches. A disabled control gets no click at all.
const swallowStrayClick = `window.watch?.abort();
	window.watch = new AbortController();
	window.landed = document.querySelector(%[1]q)?.disabled === true;
	addEventListener("click", (event) => {
		landed = event.target.closest(%[1]q) !== null;
		if (!landed) event.preventDefault(), event.stopPropagation();
	}, { capture: true, once: true, signal: watch.signal }), 0`

// reaction is how long a person takes from pointing at something to clicking it.
const reaction = 500 * time.Millisecond

// click aims again if the page moved between finding the element and the click, as it may on a busy machine.
func (b *browser) click(selector string) {
	b.t.Helper()
	b.until("a click on "+selector, func() bool {
		b.point(selector)
		time.Sleep(reaction)
		b.eval(fmt.Sprintf(swallowStrayClick, selector))
		b.do(chromedp.MouseClickXY(b.centre(selector)))
		return b.eval("watch.abort(), landed") == "true"
	})
}

func (b *browser) press(keys string) { b.do(chromedp.KeyEvent(keys)) }

// replace types over what a box holds.
func (b *browser) replace(selector, keys string) {
	b.centre(selector)
	b.eval(fmt.Sprintf("(e => { e.focus(); e.select() })(document.querySelector(%q))", selector))
	b.press(keys)
}

func (b *browser) goTo(hash string) { b.eval(fmt.Sprintf("location.hash = %q", hash)) }

// open selects an entity by the address.
func (b *browser) open(id store.ID) {
	b.goTo("id=" + id.String())
	b.waitFor("#heading", " "+id.String())
}
