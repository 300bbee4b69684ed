package main

import (
	"bytes"
	"errors"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/gdamore/tcell/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/fragment"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/snapshot"
)

func start(t *testing.T) *game {
	g, err := newGame(newWorld(store.Strict()), builtIn, 1)
	require.NoError(t, err)
	return g
}

func typeKeys(t *testing.T, g *game, keys string) {
	for _, key := range keys {
		require.NoError(t, press(g, key, ""))
	}
}

func drawn(g *game) string {
	var screen page
	newView(g, &screen).draw()
	return screen.String()
}

// walkTo holds a key until the player is in a room.
func walkTo(t *testing.T, g *game, key, room string) {
	for range 100 {
		if typeKeys(t, g, key); string(g.room().Name) == room {
			return
		}
	}
	t.Fatalf("the player never reached the %s:\n%s", room, drawn(g))
}

func TestTheGameCanBeWonWithoutATerminal(t *testing.T) {
	var out strings.Builder
	require.NoError(t, run(options{keys: strings.Repeat("l", 70), seed: 1}, &out))
	assert.Contains(t, out.String(), "You have won!")
	assert.Contains(t, out.String(), "%", "the statue has become a corpse")
}

func TestTheBagKeepsItsOrderAndGoesFromRoomToRoom(t *testing.T) {
	g := start(t)
	for _, name := range []fragment.Name{"salve", "tonic"} {
		item := store.Spawn(g.w, Item{Thing: Thing{Name: name, Figure: Figure{At: Cell{3, 2}, Glyph: "&", Layer: 99}}, Heals: 1})
		require.NoError(t, g.w.SetParent(item.ID(), g.room().ID))
	}
	g.endTurn()
	typeKeys(t, g, "l")
	assert.Contains(t, drawn(g), "Bag: salve, tonic")
	assert.NotContains(t, drawn(g), "&")
	walkTo(t, g, "l", "hall")
	typeKeys(t, g, "t")
	assert.Contains(t, drawn(g), "Bag: tonic")
	typeKeys(t, g, "u")
	assert.Contains(t, drawn(g), "You use the tonic.")
}

func TestARoomIsAsItWasLeft(t *testing.T) {
	g := start(t)
	rat := store.Of[Monster](g.w).First().ID
	walkTo(t, g, "l", "hall")
	assert.False(t, g.w.Alive(rat))
	assert.Equal(t, 1, g.player().Gold, "from the rat's corpse")
	walkTo(t, g, "h", "gate")
	assert.Equal(t, []int{0, 1, 1}, []int{store.Of[Monster](g.w).Len(), store.Of[Corpse](g.w).Len(), store.Of[Item](g.w).Len()})
}

func TestAGuardStillKnowsItsWardAfterTheRoomWasAway(t *testing.T) {
	g := start(t)
	walkTo(t, g, "l", "vault")
	walkTo(t, g, "h", "hall")
	walkTo(t, g, "l", "vault")
	assert.True(t, store.Of[Monster](g.w).First().Brain.(*Guard).Ward.Get(g.w).Wins)
}

func TestTheWatcherKeepsTheScreenRightAndEveryTurnReplays(t *testing.T) {
	g, random, path := start(t), rand.New(rand.NewPCG(1, 1)), filepath.Join(t.TempDir(), "game.sav")
	var screen page
	v := newView(g, &screen)
	v.draw()
	require.NoError(t, g.save(path))
	for range 600 {
		key, room := rune("hjkllll.utSR"[random.IntN(12)]), g.room().Name
		if key == 'S' || key == 'R' {
			require.NoError(t, press(g, key, path))
		} else {
			require.NoError(t, snapshot.CheckReplay(g.w, func() {
				g.grid.Update() // as after any rollback
				typeKeys(t, g, string(key))
			}))
		}
		if cells := v.draw(); g.room().Name == room && key != 'R' { // all that a load brings is new
			require.Less(t, cells, 12)
		}
		require.Equal(t, drawn(g), screen.String())
	}
}

func TestASavedGameGoesOnAsTheOriginal(t *testing.T) {
	for _, name := range []string{"game.sav", "game.json"} {
		g, resumed, path := start(t), start(t), filepath.Join(t.TempDir(), name)
		typeKeys(t, g, strings.Repeat("l", 22))
		require.NoError(t, g.save(path))
		require.NoError(t, resumed.load(path))
		for _, each := range []*game{g, resumed} {
			typeKeys(t, each, "jk..l"+strings.Repeat("h", 20))
		}
		for d := range snapshot.Compare(g.w, resumed.w) {
			t.Error(d)
		}
	}
}

func TestASaveOfTheFirstReleaseIsMigrated(t *testing.T) {
	g := start(t)
	require.NoError(t, g.load("testdata/first-release.json"))
	assert.Contains(t, drawn(g), "Turn 40   Health 13/20   Gold 2")
	assert.Equal(t, Wander{}, store.Of[Monster](g.w).First().Brain)
	typeKeys(t, g, "h") // into a room that the old release put away
	rat := store.Of[Monster](g.w).First()
	assert.Equal(t, []any{Sleep{}, 3}, []any{rat.Brain, rat.Health.Max})
}

func TestBadFilesLeaveTheGameAsItWas(t *testing.T) {
	g, path := start(t), filepath.Join(t.TempDir(), "empty.json")
	require.NoError(t, os.WriteFile(path, []byte(`{"entities": {}}`), 0o600))
	assert.ErrorContains(t, g.load(path), "no save of this game")
	assert.ErrorIs(t, g.load(path+".missing"), fs.ErrNotExist)

	g.assets = snapshot.NewAssets(g.w, fstest.MapFS{
		"rooms/hall.jsonc":  {Data: []byte(`{"entities": {"Room": [{"Plann": []}]}}`)},
		"rooms/vault.jsonc": {Data: []byte(`{"entities": {"Room": [{"Name": "vault"}, {}]}}`)},
	})
	assert.ErrorContains(t, g.enter("hall", Cell{}), "Plann")
	assert.ErrorContains(t, g.enter("vault", Cell{}), "must have one Room")
	assert.Equal(t, drawn(start(t)), drawn(g))
}

func TestLivingMonstersGetWhatChangesInTheirFile(t *testing.T) {
	folder, screen := t.TempDir(), tcell.NewSimulationScreen("")
	require.NoError(t, errors.Join(os.CopyFS(folder, builtIn), screen.Init()))
	defer screen.Fini()
	g, err := newGame(newWorld(store.Strict()), os.DirFS(folder), 1)
	require.NoError(t, err)
	store.Of[Monster](g.w).First().Health.Sub(1)
	edit := func(old, changed string) (shown string) {
		path := filepath.Join(folder, "rooms/prefabs/rat.json")
		text, err := os.ReadFile(path)
		require.NoError(t, errors.Join(err, os.WriteFile(path, bytes.Replace(text, []byte(old), []byte(changed), 1), 0o600)))
		require.NoError(t, screen.PostEvent(tcell.NewEventInterrupt(nil)))
		screen.InjectKey(tcell.KeyRune, 'q', 0)
		require.NoError(t, play(g, screen, ""))
		cells, _, _ := screen.GetContents()
		for _, cell := range cells {
			shown += string(cell.Runes)
		}
		return shown
	}
	assert.Contains(t, edit(`"Damage": 1`, `"Damge": 7`), "Damge")
	assert.NotContains(t, edit("Damge", "Damage"), "Damge")
	rat := store.Of[Monster](g.w).First()
	assert.Equal(t, []int{7, 3}, []int{rat.Damage, rat.Health.Value})
}

func TestInATerminal(t *testing.T) {
	g, screen := start(t), tcell.NewSimulationScreen("")
	require.NoError(t, screen.Init())
	defer screen.Fini()
	screen.InjectKey(tcell.KeyDown, 0, 0)
	screen.InjectKey(tcell.KeyRune, 'x', 0)
	screen.InjectKey(tcell.KeyRune, 'q', 0)
	require.NoError(t, play(g, screen, ""))
	cells, columns, _ := screen.GetContents()
	assert.Equal(t, "@'", string(cells[3*columns+2].Runes)+string(cells[(height+2)*columns].Runes))
}

func TestSlotsHaveTitlesAndEachRoomIsSavedByItself(t *testing.T) {
	g, screen, path := start(t), tcell.NewSimulationScreen(""), filepath.Join(t.TempDir(), "game.sav")
	require.NoError(t, screen.Init())
	defer screen.Fini()
	go func() {
		for _, key := range "l2S" + strings.Repeat("l", 25) + "2Rq" {
			screen.InjectKey(tcell.KeyRune, key, 0)
		}
	}()
	require.NoError(t, play(g, screen, path))
	assert.Equal(t, "empty", titleOf(path))
	assert.Equal(t, "the gate, turn 1", titleOf(slotPath(path, '2')))
	assert.Contains(t, titleOf(slotPath(path, 'a')), "the hall, turn ")
	assert.Equal(t, 1, g.dungeon().Turn)
	assert.Equal(t, "somewhere, turn 40", titleOf("testdata/first-release.json"))
	for text, want := range map[string]string{`{"entities": {`: "is damaged", `{"version": 99}`: "newer version"} {
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		assert.Contains(t, titleOf(path), want)
	}
}
