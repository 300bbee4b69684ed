package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/fragment"
	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/inspect/live"
	"github.com/entities/entities/store/snapshot"
)

var screenshots = flag.String("screenshots", "", "write pictures of the inspector, at three widths and in both themes, to this folder")

func TestInspectorOnARunningBattle(t *testing.T) {
	b := openBattle(t, 3000)
	b.waitFor("#pools", "main.Mount")
	assert.NotRegexp(t, `rand\.PCG|store\.ID`, b.text("#has"))
	b.click(`#pools a[href*="main.Burning"]`)
	b.replace("#filter", "Health.Max > 100\r")
	b.waitFor("#rows", "main.Turret")
	b.replace("#filter", "Health.Valu < 20\r")
	b.waitFor("#problem", `Health has no "Valu"; use one of Value, Max`)

	b.click(`#types a[href*="main.Player"]`)
	b.waitFor("#pager", "1,200 found, page 1 of 40")
	assert.Empty(t, b.get("#filter", "value"))
	b.replace("#filter", "Mount.Stamina > 50\r")
	b.click(`th[data-column="Health.Value"] a`)
	b.click(`th[aria-sort="ascending"][data-column="Health.Value"] a`)
	b.centre(`th[aria-sort="descending"]`)
	assert.Contains(t, b.eval("location.hash"), "filter=Mount.Stamina+%3E+50&sort=-Health.Value")
	b.until("a rider", func() bool {
		b.click("#rows tbody tr:nth-child(3) a")
		return b.get(field("Mount.Stamina"), "value") != ""
	})
	first := b.get(field("Position.X"), "value")
	b.until("the entity to move, or to fall", func() bool {
		return b.get(field("Position.X"), "value") != first || strings.Contains(b.text("#heading"), "(dead)")
	})
	assert.Equal(t, "true", b.eval(`performance.getEntriesByType("resource").every(r => r.name.startsWith(location.origin))`))
	assert.Equal(t, "true", b.eval(`(e => e.scrollWidth <= e.clientWidth)(document.querySelector(".scroll"))`), "the whole table fits")

	if *screenshots != "" {
		b.point("h1")
		time.Sleep(4 * time.Second) // for the plots
		b.click("#rows tbody tr:nth-child(2) a")
		b.point("h1")
		time.Sleep(3 * time.Second)
		b.press("p")
		b.photograph()
	}
}

func (b *browser) photograph() {
	for width, height := range map[int64]int64{960: 900, 1280: 800, 1920: 1000} {
		for _, theme := range []string{"light", "dark"} {
			b.do(chromedp.EmulateViewport(width, height))
			_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: theme}}})
			require.NoError(b.t, err)
			time.Sleep(time.Second)
			picture, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
			require.NoError(b.t, err)
			require.NoError(b.t, os.WriteFile(filepath.Join(*screenshots, fmt.Sprint(width, "-", theme, ".png")), picture, 0o644))
		}
	}
}

// duel returns a world that stands still, with the player 0v1 in the middle, its turret 1v1, and the player 2v1.
func duel(name fragment.Name) (w *store.World, hero, other store.Ref[Player]) {
	w = store.NewWorld()
	hero = store.Spawn(w, Player{Actor: actor(name, Red, Position{X: 50, Y: 50})})
	turret := store.Spawn(w, Turret{Actor: actor("tower", Blue, Position{}), Gun: Gun{Target: hero.ID()}}).ID()
	other = store.Spawn(w, Player{Actor: actor("other", Red, Position{X: 100, Y: 100})})
	_ = w.SetParent(turret, hero.ID()) // both are alive
	w.Flush()
	return w, hero, other
}

func TestInspectorWritesNothingToTheEntityThatTakesOverAnID(t *testing.T) {
	w, hero, _ := duel("hero")
	b := openInspector(t, w, nil)
	b.open(hero.ID())
	b.betweenFrames(func() {
		var file bytes.Buffer
		assert.NoError(t, errors.Join(snapshot.Save(&file, w), snapshot.Load(&file, w)))
		hero.Get(w).Name = "newcomer"
	})
	b.waitFor("#heading", "(gone)")
	assert.NotContains(t, b.text("#heading"), "newcomer")
	assert.Equal(t, "0", b.eval(`document.querySelectorAll("#despawn, #entity input:not([readonly]):not([disabled]):not([type=range])").length`))
	b.click("#newcomer")
	b.waitFor("#heading", "newcomer")
}

func TestInspectorKeepsTextAsText(t *testing.T) {
	const name = "<script>f()</script><color=\"red\">José\u00a0👩‍🚀</color>"
	w, hero, _ := duel(name)
	b := openInspector(t, w, nil)
	b.waitFor("#pager", "3 found")
	b.waitFor("#rows", name)
	b.replace("#search", `"RED">josé 👩`)
	b.waitFor("#pager", "1 found")
	b.until("a label", func() bool {
		b.point("h1")
		b.point("#map")
		time.Sleep(300 * time.Millisecond)
		return strings.Contains(b.text("#label"), name)
	})
	b.click("#map")
	b.waitFor("#heading", name)
	assert.Equal(t, "0", b.eval(`document.querySelectorAll("body script, img").length`))

	for _, text := range []string{strings.Repeat("é", 101), "a\tb\nc", "\xff\r"} {
		b.betweenFrames(func() { hero.Get(w).Name = fragment.Name(text) })
		b.until("the new name", func() bool {
			return slices.Contains([]string{text, strconv.Quote(text)}, b.get(field("Name"), "value"))
		})
		b.eval(`(e => { e.focus(); const at = "quoted" in e.dataset ? 1 : 0; e.setSelectionRange(at, at) })(document.querySelector("textarea"))`)
		b.press("x")
		b.eval(`document.activeElement.dispatchEvent(new KeyboardEvent("keydown", {key: "Enter", bubbles: true}))`) // press would also type a line break
		b.waitInGame("the edit", func() bool { return string(hero.Get(w).Name) == "x"+text })
		b.until("the draft to end", func() bool { return b.get(field("Name"), "className") == "" })
	}
}

func TestInspectorFollowsLinksAndEdits(t *testing.T) {
	w, hero, _ := duel("ann")
	b := openInspector(t, w, nil)
	b.click(`#types a[href*="main.Turret"]`)
	b.waitFor("#pager", "1 found")
	b.click(`#rows a[href*="id=0v1"]`) // in the cell of its gun's target
	b.waitFor("#heading", `main.Player 0v1 "ann"`)
	b.waitFor("#referrers", `main.Turret 1v1 "tower" in Gun`)

	b.replace(field("Gun.Target"), "bob\r")
	b.waitFor(`[data-key="Gun.Target"] .alert`, `Gun.Target: "bob" is not an ID`)
	b.replace(field("Gun.Target"), "none\r")
	b.until("the refusal to go", func() bool { return b.text("#entity .alert") == "" })

	b.replace(field("Inventory.Ore"), "42\t")
	b.click("h1")
	b.eval(`document.querySelector('` + field("Inventory.Ore") + `').dispatchEvent(new KeyboardEvent("keydown", {key: "Enter", isComposing: true, bubbles: true}))`)
	time.Sleep(400 * time.Millisecond)
	assert.Equal(t, "42", b.get(field("Inventory.Ore"), "value"), "it outlasts Tab, a click and refreshes")
	b.betweenFrames(func() { assert.Zero(t, hero.Get(w).Inventory.Ore) })
	b.click(field("Inventory.Ore"))
	b.press("\r")
	b.waitInGame("the edit", func() bool { return hero.Get(w).Inventory.Ore == 42 })
	assert.Equal(t, "Inventory.Ore", b.eval("document.activeElement.dataset.path"))

	b.betweenFrames(func() { hero.Get(w).Velocity = Velocity{X: 0.999, Y: -1.2345678901234567e-108} })
	b.goTo("type=main.Player&id=0v1")
	b.waitFor("#rows", "0.999-1.235e-108")
	assert.Equal(t, "true", b.eval(`(e => e.scrollWidth <= e.clientWidth)(document.querySelector('`+field("Velocity.Y")+`'))`))

	b.replace(field("Health.Max"), "7")
	b.click("#despawn")
	b.waitFor("#confirm", "Despawn 0v1 and its descendants")
	b.betweenFrames(func() { assert.Equal(t, 3, w.Len()) })
	b.click("#confirm")
	b.waitFor("#heading", `0v1 "ann" (dead)`)
	assert.Equal(t, "7 42", b.get(field("Health.Max"), "value")+" "+b.get(field("Inventory.Ore"), "value"))
	b.waitFor("#warning", "Flush has not been called")
}

func TestInspectorOnAFrozenGame(t *testing.T) {
	w, hero, other := duel("ann")
	b := openInspector(t, w, nil)
	b.open(hero.ID())
	b.centre(`#rows a[href*="id=2v1"]`)
	b.replace(field("Inventory.Ore"), "5")
	thaw := b.freeze()
	b.press("\r")
	b.click(`#rows a[href*="id=2v1"]`)
	b.click("#despawn")
	b.waitFor("#confirm", "Despawn 0v1")
	b.click("#confirm")
	b.waitFor("#offline", "its process is stopped")
	b.waitFor("#entity .alert", "Inventory.Ore: the game did not answer")
	assert.Equal(t, "50 5", b.get(field("Position.X"), "value")+" "+b.get(field("Inventory.Ore"), "value"))
	thaw()
	b.waitFor("#heading", `2v1 "other"`)
	b.until("the page to recover", func() bool { return b.text("#offline") == "" })
	b.betweenFrames(func() {
		assert.Equal(t, 3, w.Len())
		assert.Zero(t, hero.Get(w).Inventory.Ore+other.Get(w).Inventory.Ore)
	})

	b.pace.Store(int64(3 * time.Second))
	b.waitFor("#offline", "it does not call Poll")
}

func TestInspectorOnASlowGameWhileTheSelectionChanges(t *testing.T) {
	w, hero, other := duel("ann")
	b := openInspector(t, w, nil)
	b.open(hero.ID())
	b.pace.Store(int64(300 * time.Millisecond))
	b.slowReply.Store(int64(time.Second))
	b.replace(field("Inventory.Ore"), "1\r2")
	b.click(`#rows a[href*="id=2v1"]`)
	b.waitFor("#heading", "2v1")
	b.replace(field("Inventory.Ore"), "9")
	b.waitInGame("the write", func() bool { return hero.Get(w).Inventory.Ore == 1 })
	time.Sleep(1200 * time.Millisecond) // for its reply
	assert.Equal(t, "9 Inventory.Ore", b.get(field("Inventory.Ore"), "value")+" "+b.eval("document.activeElement.dataset.path"))
	b.betweenFrames(func() { assert.Zero(t, other.Get(w).Inventory.Ore) })
	b.eval("history.back()")
	b.waitFor("#heading", "0v1")
	defer func() {
		b.slowReply.Store(0)
		b.pace.Store(int64(time.Second))
		b.replace(field("Inventory.Medkits"), "3")
		before := b.text("#frame")
		b.until("a frame", func() bool { return b.text("#frame") != before }) // just after which a write has the longest wait
		b.press("\r")
		b.waitInGame("a write at one frame a second", func() bool { return hero.Get(w).Inventory.Medkits == 3 })
	}()
	assert.Equal(t, "12", b.get(field("Inventory.Ore"), "value"), "what was typed while the reply was on its way")
}

func TestInspectorAfterARestartAndWithBadAddresses(t *testing.T) {
	w, hero, _ := duel("ann")
	b := openInspector(t, w, nil)
	b.open(hero.ID())
	b.until("a history", func() bool { return len(b.get("#scrub", "max")) > 1 })
	next, _, _ := duel("stranger")
	b.betweenFrames(func() { b.inspector = live.New(next, live.Editable()) })
	b.waitFor("#restarted", "has been restarted")
	b.waitFor("#heading", `"ann" (from an earlier run)`)
	b.press("[[")
	frame := b.text("#when")
	b.click("#despawn")
	assert.Empty(t, b.text("#confirm"))
	assert.Equal(t, frame+" false", b.text("#when")+" "+b.get("#now", "ariaDisabled"), "it can still be stepped through")
	b.do(chromedp.Reload())
	b.waitFor("#message", "0v1 is from before the game was restarted")

	for hash, want := range map[string]string{
		"type=Nothing": `no type "Nothing"`, "has=main.Nothing": `the fragment "main.Nothing"`, "sort=Nothing": `no field "Nothing"`,
		"type=main.Turret&has=main.Mount": "main.Turret does not have the fragment",
		"filter=Name":                     "cannot read", "refers=x": `"x" is not an ID`,
	} {
		b.goTo(hash)
		b.waitFor("#problem", want)
	}
	b.goTo("page=4&id=x")
	b.waitFor("#pager", "3 found, page 1 of 1")
	b.waitFor("#message", `"x" is not an ID`)

	b.goTo("")
	b.replace("#filter", "Position.X > 60\r")
	b.waitFor("#pager", "1 found")
	b.eval("history.back()")
	b.waitFor("#pager", "3 found")
	assert.Empty(t, b.get("#filter", "value"))
}

func TestInspectorCatchesShortLivedEntitiesAtRealSpeed(t *testing.T) {
	b := openBattle(t, 3000)
	b.goTo("type=main.Missile")
	followed := 0
	for followed < 4 {
		b.point("h1")
		b.until("a missile", func() bool { return b.text("#rows tbody tr:first-child:not(.dead)") != "" })
		b.click("#rows tbody tr:first-child a")
		missile := b.listed()[0]
		b.waitFor("#heading", "main.Missile "+missile+` "missile" (dead)`)
		assert.NotEmpty(t, b.get(field("Fuel"), "value"))
		assert.Equal(t, missile, b.get("#map", "dataset.marked"))
		if target := b.text(`#entity [data-key="Target"] a`); target != "" { // which had not died before the missile was listed
			b.click(`#entity [data-key="Target"] a`)
			b.waitFor("#heading", target)
			b.eval("history.back()")
			b.waitFor("#heading", missile)
			followed++
		}
	}
	b.do(chromedp.Reload())
	b.waitFor("#message", "Last seen at frame")
	b.waitFor("#signs", "referring at present")

	b.goTo("type=main.Missile&page=1")
	b.waitFor("#pager", "pause the game")
}

func TestInspectorMapPicksTheDotUnderThePointer(t *testing.T) {
	w, hero, _ := duel("ann")
	b := openInspector(t, w, nil)
	b.until("a label", func() bool {
		b.point("#map")
		return strings.Contains(b.text("#label"), "ann")
	})
	b.betweenFrames(func() { // while the pointer rests
		_ = w.SetParent(store.Of[Turret](w).First().ID, store.ID{})
		w.Despawn(hero.ID())
		store.Spawn(w, Player{Actor: actor("heir", Red, Position{X: 50, Y: 50})})
	})
	b.waitFor("#label", "heir")
	b.do(chromedp.MouseClickXY(b.centre("#map")))
	b.waitFor("#heading", "heir")
}

func TestInspectorByKeys(t *testing.T) {
	w, hero, other := duel("ann")
	w.Despawn(other.ID())
	b := openInspector(t, w, func() {})
	b.waitFor("#pager", "2 found")
	b.goTo("type=main.Turret")
	for search, want := range map[string]string{"2v1": "2v1 (dead) is not in the world", "0v1": `"ann" does not meet the other choices`} {
		b.replace("#search", search)
		b.waitFor("#pager", want)
	}
	b.goTo("")
	b.replace("#search", `main.Player 0v1 "ann"`+"\r")
	b.waitFor("#heading", hero.ID().String())
	assert.Equal(t, "0", b.count("th[aria-sort]"))
	b.press("\t\r")
	b.waitFor("#confirm", "Despawn 0v1")
	b.press(kb.Escape)
	b.waitFor("#despawn", "Despawn…")
	b.press(kb.Escape + "\r")
	assert.Equal(t, "heading", b.eval("document.activeElement.id"), "from its row to the panel")

	b.slowReply.Store(int64(400 * time.Millisecond))
	b.press("p")
	time.Sleep(300 * time.Millisecond) // in which the page hears that the game is running, or that it is not
	b.press("pp")
	time.Sleep(1200 * time.Millisecond)
	b.waitFor("#frame", "paused at")
	paused := b.text("#frame")
	b.replace("#step-count", "3\r")
	b.until("three steps", func() bool { return strings.HasPrefix(b.text("#frame"), "paused at") && b.text("#frame") != paused })

	b.do(chromedp.EmulateViewport(1920, 1000))
	b.betweenFrames(func() { hero.Get(w).Name = fragment.Name(strings.Repeat("long ", 12)) })
	b.click(`[data-choose="Inventory.Medkits"]`)
	b.betweenFrames(func() { w.Despawn(hero.ID()) })
	b.waitFor("#heading", "(dead)")
	assert.Equal(t, "true", b.eval(`[...document.querySelectorAll("#heading h2, #actions, #actions button, #message")].every(e => e.scrollWidth <= e.clientWidth)`))
}

func TestInspectorPausesStepsAndLooksBack(t *testing.T) {
	w, hero, _ := duel("ann")
	b := openInspector(t, w, func() {
		if p := hero.Get(w); p != nil {
			if p.Gun.Reload++; p.Inventory.Ore > 0 && p.Gun.Reload%50 == 0 {
				p.Inventory.Medkits++
			}
			if p.Inventory.Medkits == 2 {
				w.Despawn(p.ID)
			}
		}
		w.Flush()
	})
	b.open(hero.ID())
	b.waitFor("#mode", "editable")
	b.press("p")
	b.waitFor("#frame", "paused at")
	var at int32
	b.betweenFrames(func() { at = hero.Get(w).Gun.Reload })
	shows := func(reload int32) {
		t.Helper()
		b.until(fmt.Sprint(reload), func() bool { return b.get(field("Gun.Reload"), "value") == fmt.Sprint(reload) })
	}
	b.press("n")
	shows(at + 1)
	b.press("N")
	shows(at + 11)
	b.press("[[[")
	shows(at + 8)
	assert.Regexp(t, fmt.Sprintf(`^Gun.Reload: \d+ to %d$`, at+11), b.get("#spark", "dataset.caption"))
	b.press("]]]n")
	shows(at + 12)
	b.press("[")
	shows(at + 11)
	at++
	b.click("#now")
	shows(at + 11)

	b.replace(field("Inventory.Ore"), "1\r")
	b.click(`[data-choose="Inventory.Medkits"]`)
	b.click("#trap-change")
	b.click("#trap-death")
	b.waitFor("#traps", "0v1 dies")
	b.press("p")
	b.waitFor("#reason", "Inventory.Medkits of 0v1 went from 0 to 1")
	b.betweenFrames(func() { assert.Zero(t, hero.Get(w).Gun.Reload%50) })
	b.press("p")
	b.waitFor("#reason", "0v1 died")
	b.waitFor("#heading", "(dead)")

	b.do(chromedp.Navigate("about:blank"))
	b.waitInGame("the game to go on with no page open", func() bool { return !b.inspector.Paused() })
}

func TestInspectorPagesAChangingList(t *testing.T) {
	w := store.NewWorld()
	churn := kit.SpawnMany(w, 60, Crate{})
	lasting, frame := kit.SpawnMany(w, 96, Crate{}), 0
	b := openInspector(t, w, func() { // rows move, and so does the order
		frame++
		w.Despawn(churn[frame%len(churn)])
		w.Flush()
		churn[frame%len(churn)] = store.Spawn(w, Crate{}).ID()
		for c := range store.EachEntity[Crate](w) {
			c.Inventory.Ore = (c.Inventory.Ore*7 + int32(frame)) % 101
		}
		store.Of[Crate](w).First().Inventory.Ore += int32(frame)
	})
	for _, order := range []string{"", "&sort=Inventory.Ore"} {
		b.goTo("type=main.Crate" + order)
		b.point("#rows tbody tr")
		b.waitFor("#pager", "page 1 of 7, as listed")
		b.eval(`document.getElementById("next").focus()`)
		seen := b.listed()
		for page := 2; page <= 7; page++ {
			b.press("\r")
			b.waitFor("#pager", fmt.Sprintf("page %d of 7", page))
			seen = append(seen, b.listed()...)
		}
		assert.Len(t, slices.Compact(slices.Sorted(slices.Values(seen))), len(seen), "none is repeated")
		for _, id := range lasting {
			assert.Contains(t, seen, id.String())
		}
	}
}

func TestInspectorMapIsAFairSampleThatZooms(t *testing.T) {
	w := store.NewWorld()
	store.Of[Player](w).SpawnN(20_000, func(i int, p *Player) { p.Position = Position{X: float64(i%2*150 + i/2%100), Y: float64(i / 200)} })
	b := openInspector(t, w, nil)
	b.waitFor("#sample", " of 20,000")
	inked := func(half int) int {
		n, _ := strconv.Atoi(b.eval(fmt.Sprintf(`(c => c.getContext("2d").getImageData(%d * c.width / 2, 0, c.width / 2, c.height).data.filter((v, i) => i %% 4 == 3 && v).length)`+
			`(document.getElementById("map"))`, half)))
		return n
	}
	assert.InEpsilon(t, inked(0), inked(1), 0.15, "each team has its own half")

	last := store.Of[Player](w).First().ID
	b.open(last)
	b.click("#zoom-in")
	b.press("\r\r\r\r") // into the empty middle
	b.waitFor("#sample", "0 of 20,000")
	assert.Equal(t, last.String(), b.get("#map", "dataset.marked"))
	assert.Positive(t, inked(0), "it is marked at the edge")
}

func TestInspectorMarksWhatIsOffAndFoldsWhatIsShared(t *testing.T) {
	type Banner struct {
		store.Entity
		Bearer, Maker store.ID
		Cloth         *struct{ Threads int } `entity:"nosave"`
	}
	w, hero, _ := duel("ann")
	banner := store.Spawn(w, Banner{Bearer: hero.ID(), Maker: hero.ID(), Cloth: new(struct{ Threads int })}).ID()
	w.Disable(hero.ID())
	b := openInspector(t, w, nil)
	b.waitFor("#rows", "0v1 (off)")
	b.waitFor("#rows", "1v1 (off)")
	b.open(hero.ID())
	b.waitFor("#entity", "Loops leave it out")
	b.waitFor("#referrers", "in Bearer, Maker")

	b.open(banner)
	b.waitFor("#entity", "Cloth")
	assert.NotContains(t, b.text("#entity"), "Threads")
	b.click("#entity .fold")
	b.waitFor("#entity", "Threads")
}
