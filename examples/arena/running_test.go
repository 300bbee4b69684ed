package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/fragment"
	"github.com/entities/entities/sidecar"
	"github.com/entities/entities/store"
)

// These tests are of the inspector on a battle that is not paused, unless they pause it.

func watchBattle(t *testing.T) (*browser, *game) {
	g, m := newGame(store.NewWorld()), newMeter(0)
	populate(g.w, 3000, 1)
	b := openInspector(t, g.w, func() { m.frame(g) })
	b.do(chromedp.EmulateViewport(1280, 800))
	b.waitFor("#pager", "found")
	return b, g
}

func (b *browser) count(selector string) string {
	return b.eval(fmt.Sprintf("document.querySelectorAll(%q).length", selector))
}

// bystander spawns a player that nothing attacks.
func (b *browser) bystander(g *game) (id store.ID) {
	b.betweenFrames(func() {
		id = store.Spawn(g.w, Player{Actor: actor("bystander", 0, Position{}), Health: Health{fragment.Full[int32](100)}}).ID()
	})
	return id
}

func TestARunningListMarksWhatNoLongerMatches(t *testing.T) {
	b, g := watchBattle(t)
	b.betweenFrames(func() {
		for p := range store.EachEntity[Player](g.w) {
			sidecar.Attach(g.w, p.ID, Mount{Speed: 1, Stamina: 1 << 20})
		}
	})
	b.goTo("has=main.Mount&page=3")
	b.waitFor("#pager", "page 4 of")
	b.betweenFrames(func() {
		play := b.frame
		b.frame = func() {
			play()
			sidecar.Of[Mount](g.w).Clear() // in every frame, since players find new ones
		}
	})
	b.waitFor("#rows", "no longer matches")
	b.until("all to be marked", func() bool { return b.count("#rows tbody tr:not(.stale, .dead)") == "0" })
	b.press("p")
	b.until("a fresh list", func() bool { return strings.HasPrefix(b.text("#pager"), "0 found") })
	assert.Equal(t, "0", b.count("#rows tbody tr"))

	b.goTo("type=main.Player&page=400")
	b.waitFor("#pager", "page 40 of 40")
	b.waitFor("#pager", "only the first 1,000 are listed")
	b.eval(`document.querySelector(".scroll").scrollTop = 100`)
	require.Equal(t, "100", b.get(".scroll", "scrollTop"))
	b.click("#first")
	b.waitFor("#pager", "page 1 of")
	assert.Equal(t, "0", b.get(".scroll", "scrollTop"))

	b.goTo("q='player 1'")
	b.waitFor("#rows tbody tr:nth-child(2)", `"player 10"`)
	assert.Contains(t, b.text("#rows tbody tr:first-child td:nth-child(3) a"), `"player 1"`)
	b.goTo("type=main.Player&filter=mount %3D none and health.value > 0")
	b.waitFor("#rows", "Stamina")
	assert.Equal(t, "0", b.count(`th[data-column="health.value"]`))
}

func TestShortLivedRowsComeWithTheirValues(t *testing.T) {
	b, _ := watchBattle(t)
	b.goTo("type=main.Missile")
	b.waitFor("#rows", "Fuel")
	for range 10 {
		time.Sleep(100 * time.Millisecond)
		assert.Equal(t, "0", b.count("#rows tbody td:nth-child(2):empty"))
	}
}

func TestTrapsSpringAtDeathAndAllKeepTheirHistory(t *testing.T) {
	b, g := watchBattle(t)
	var trapped []store.ID
	for range 6 {
		trapped = append(trapped, b.bystander(g))
		b.open(trapped[len(trapped)-1])
		b.eval(`document.querySelector('#entity [data-choose="Health"]').click(), document.getElementById("trap-change").click()`)
		b.waitFor("#traps", trapped[len(trapped)-1].String()+" changes")
	}
	assert.Equal(t, "true", b.eval(`[...document.querySelectorAll("#traps button")].every(e => e.getBoundingClientRect().right <= innerWidth)`))
	b.open(b.bystander(g))
	var start int
	b.betweenFrames(func() { start = g.battle().Frame })
	b.waitInGame("60 frames", func() bool { return g.battle().Frame > start+60 })
	b.betweenFrames(func() { g.w.Despawn(trapped[0]) })
	b.waitFor("#reason", trapped[0].String()+" died")

	b.click("#reason a")
	b.waitFor("#heading", trapped[0].String())
	b.until("an unbroken history", func() bool {
		b.eval(`import("./selection.js").then(({ panel }) => (window.frames_ = panel.shown.moments.map(m => m.frame))), 0`)
		return b.eval(`window.frames_?.length > 60 && frames_.slice(-60).every((f, i, all) => f === all[0] + i)`) == "true"
	})
}

func TestThePastIsNotMixedWithThePresent(t *testing.T) {
	b, g := watchBattle(t)
	id := b.bystander(g)
	b.open(id)
	b.replace("#step-count", "5000")
	b.click("#steps")
	b.waitFor("#frame", "stepping, 4,")
	assert.Equal(t, "Pause", b.text("#pause"))
	b.until("a history", func() bool { return len(b.get("#scrub", "max")) > 1 })
	b.click("#pause")
	b.waitFor("#frame", "paused at")
	for _, count := range []string{"1e30", "0", "-5"} {
		b.replace("#step-count", count)
		b.click("#steps")
		b.waitFor("#refusal", "from 1 to 100,000")
	}

	b.replace(field("Health.Value"), "5000\r")
	b.waitFor("#entity", "must be from 0 to its Max")
	b.click("h1")
	b.press("[")
	b.waitFor("#referrers", "at present")
	assert.Equal(t, "100", b.get(field("Health.Value"), "value"))

	b.goTo("id=999999v1")
	b.waitFor("#message", "No entity has had")
}

func TestReferrersOutliveTheirEntities(t *testing.T) {
	b, g := watchBattle(t)
	target := b.bystander(g)
	var missile store.ID
	b.betweenFrames(func() {
		missile = store.Spawn(g.w, Missile{Actor: actor("slow", 0, Position{X: 1e6}), Target: target, Fuel: 1 << 20}).ID()
		b.frame = func() { g.w.Flush() } // so that it neither arrives nor wraps round
	})
	b.open(missile)
	b.click("#entity a[href*='id=" + target.String() + "']")
	b.waitFor("#signs", "1 referring")
	assert.Contains(t, b.text("#signs"), "no Mount")
	b.point("#referrers a")
	b.waitFor("#referrers", "while you point at them")
	b.betweenFrames(func() { g.w.Despawn(missile) })
	time.Sleep(1200 * time.Millisecond) // in which the list would be made anew
	assert.Regexp(t, regexp.MustCompile(`Referred to by 1.*`+missile.String()), b.text("#referrers"))
	b.click("#referrers a")
	b.waitFor("#heading", "(dead)")
	assert.NotEmpty(t, b.get(field("Fuel"), "value"))

}

func TestThePlotLeavesAGapAndLastSeenIsTheLastFrame(t *testing.T) {
	w, hero, _ := duel("ann")
	b := openInspector(t, w, func() {})
	b.open(hero.ID())
	b.click(`[data-choose="Gun.Reload"]`)
	assert.Equal(t, "0", b.get("#spark", "dataset.gaps"))
	b.betweenFrames(func() { // four other pages select their own entities, which leaves this one unrecorded
		for range 4 {
			request := httptest.NewRequest(http.MethodGet, fmt.Sprint("http://localhost/api/history?id=", store.Spawn(w, Crate{}).ID()), nil)
			var isDone atomic.Bool
			go func() {
				b.inspector.ServeHTTP(httptest.NewRecorder(), request)
				isDone.Store(true)
			}()
			for !isDone.Load() {
				b.inspector.Poll()
				time.Sleep(time.Millisecond)
			}
		}
		b.inspector.Poll()
		b.inspector.Poll()
	})
	b.until("a gap", func() bool { return b.get("#spark", "dataset.gaps") != "0" })

	b.press("[")
	time.Sleep(reaction)
	b.betweenFrames(func() { w.Despawn(hero.ID()) })
	b.waitFor("#message", "Last seen at")
	past := b.text("#when")
	b.click("#now")
	b.until("the last frame", func() bool { return b.text("#message") == "Last seen at "+b.text("#when")+"." })
	assert.NotEqual(t, past, b.text("#when"))
}

func TestTypingGoesOnWhenASidecarDetaches(t *testing.T) {
	b, g := watchBattle(t)
	id := b.bystander(g)
	b.betweenFrames(func() { sidecar.Attach(g.w, id, Mount{Speed: 1, Stamina: 1 << 20}) })
	b.open(id)
	b.replace(field("Mount.Speed"), "12")
	b.betweenFrames(func() { sidecar.Detach[Mount](g.w, id) })
	b.waitFor("#entity", "fields that are gone")
	b.press("34")
	assert.Equal(t, "1234", b.get(field("Mount.Speed"), "value"))
}

func TestManyTabsShareAPausedGame(t *testing.T) {
	b, _ := watchBattle(t)
	b.press("p")
	b.waitFor("#frame", "paused at")
	last := b
	for range 6 {
		ctx, closeTab := chromedp.NewContext(b.ctx)
		t.Cleanup(closeTab)
		last = &browser{t: t, ctx: ctx}
		last.do(chromedp.Navigate(b.url))
		last.waitFor("#frame", "paused at")
	}
	last.click("#pause")
	last.until("the game to go on", func() bool { return strings.HasPrefix(last.text("#frame"), "frame") })
}
