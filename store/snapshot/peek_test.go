package snapshot_test

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/snapshot"
)

type (
	Slot struct {
		store.Entity `entity:"v=2"`
		Title        string
		At           *Position `entity:"column"`
		Best         *Vigour   `entity:"sidecar"`
		Hours        int
	}
	slotV1 struct {
		store.Entity `entity:"name=Slot"`
		Name         string
	}
	// Clutter has every kind of stored value.
	Clutter struct {
		store.Entity
		Numbers struct {
			A bool
			B int
			C byte
			D float32
			E complex128
		}
		When  time.Time
		Empty struct{ None [0]int }
		Notes map[string][]store.ID
		Held  any     `entity:"own"`
		Best  *Vigour `entity:"sidecar"`
	}
	Pebble struct {
		store.Entity
		At, Speed Position
	}
)

var savers = map[string]func(io.Writer, *store.World) error{"binary": snapshot.Save, "JSON": snapshot.SaveJSON}

func saveOf(t testing.TB, save func(io.Writer, *store.World) error, w *store.World) []byte {
	var file bytes.Buffer
	require.NoError(t, save(&file, w))
	return file.Bytes()
}

func cluttered(slots ...any) *store.World {
	w := store.NewWorld()
	kit.SpawnMany(w, 50, Clutter{When: time.Unix(1, 2), Notes: map[string][]store.ID{"a": {{}}, "b": nil}, Held: Vigour{1, 2}, Best: &Vigour{}})
	store.Spawn(w, Clutter{})
	for _, slot := range slots {
		w.SpawnAny(slot)
	}
	return w
}

func ExamplePeek() {
	w := store.NewWorld()
	store.Spawn(w, Slot{Title: "The old mill"})
	store.Of[Pebble](w).SpawnN(1000, nil)
	var file bytes.Buffer
	_ = snapshot.Save(&file, w)

	slot, err := snapshot.Peek[Slot](&file)
	fmt.Println(slot.Title, err)
	// Output: The old mill <nil>
}

func ExampleState_Save() {
	w := store.NewWorld()
	slot := store.Spawn(w, Slot{Title: "before"})
	var state snapshot.State
	_ = state.Capture(w)

	var file bytes.Buffer
	done := make(chan error)
	go func() { done <- state.Save(&file) }()
	slot.Get(w).Title = "after" // the game goes on
	fmt.Println(<-done)
	saved, _ := snapshot.Peek[Slot](&file)
	fmt.Println(saved.Title)
	// Output:
	// <nil>
	// before
}

func ExampleState_SaveFile() {
	folder, _ := os.MkdirTemp("", "saves")
	defer func() { _ = os.RemoveAll(folder) }()
	path := filepath.Join(folder, "auto.sav")

	w := store.NewWorld()
	store.Spawn(w, Slot{Title: "the crypt"})
	var state snapshot.State
	_ = state.Capture(w)
	done := make(chan error)
	go func() { done <- state.SaveFile(path) }()
	w.Reset() // the game goes on
	fmt.Println(<-done)

	fmt.Println(snapshot.LoadFile(path, w), store.Of[Slot](w).First().Title)
	// Output:
	// <nil>
	// <nil> the crypt
}

func TestPeekReadsOneEntityOfASave(t *testing.T) {
	for _, save := range savers {
		w := cluttered(Slot{Title: "first", At: &Position{X: 1, Y: 2}, Best: &Vigour{3, 4}}, Slot{Title: "second"})
		file := saveOf(t, save, w)
		got, err := snapshot.Peek[Slot](bytes.NewReader(file))
		require.NoError(t, err)
		require.Equal(t, *store.Of[Slot](w).First(), got)

		_, err = snapshot.Peek[Pebble](bytes.NewReader(file))
		kit.Fails(t, err, "snapshot.Peek[snapshot_test.Pebble]", "the save has no Pebble")
		_, err = snapshot.Peek[Slot](bytes.NewReader(file[:len(file)-9]))
		kit.Fails(t, err, "truncated")

		old := saveOf(t, save, cluttered(slotV1{Name: "old"}))
		_, err = snapshot.Peek[Slot](bytes.NewReader(old))
		kit.Fails(t, err, "saved at version 1")
		got, err = snapshot.Peek[Slot](bytes.NewReader(old), snapshot.Migrate(func(s slotV1) Slot { return Slot{Title: s.Name} }))
		require.NoError(t, err)
		require.Equal(t, []any{"old", "51v1"}, []any{got.Title, got.ID.String()})
	}
	damaged := saveOf(t, snapshot.Save, cluttered(Slot{}))
	damaged[100]++
	_, err := snapshot.Peek[Slot](bytes.NewReader(damaged))
	kit.Fails(t, err, "checksum")

	const edited = `{"versions": {"Slot": 2}, "entities": {"Slot": [{"Title": "x"}]}, "slots": {}}`
	got, err := snapshot.Peek[Slot](strings.NewReader(edited), snapshot.Default(Slot{Hours: 3}))
	require.NoError(t, err)
	require.Equal(t, []any{"x", 3}, []any{got.Title, got.Hours})
}

func pebbles(n int) *store.World {
	w := store.NewWorld()
	store.Of[Pebble](w).SpawnN(n, func(i int, p *Pebble) { p.At.X = float64(i) / 7 })
	store.Spawn(w, Slot{})
	return w
}

func TestPeekTakesMemoryForTheFileButNotForItsEntities(t *testing.T) {
	type Boulder struct {
		store.Entity
		Grains [100]int64
	}
	w := store.NewWorld()
	store.Of[Boulder](w).SpawnN(2000, nil)
	store.Spawn(w, Slot{})
	for _, save := range savers {
		file := saveOf(t, save, w)
		require.Less(t, kit.WarmAllocated(func() {
			_, err := snapshot.Peek[Slot](bytes.NewReader(file))
			require.NoError(t, err)
		}), 2*len(file)+200_000)
	}
}

func TestAStateIsSavedWhileTheGameGoesOn(t *testing.T) {
	w := cluttered(Slot{Title: "then", Best: &Vigour{}})
	w.Disable(store.Of[Clutter](w).First().ID)
	var state snapshot.State
	kit.Fails(t, state.Save(io.Discard), "snapshot.State.Save", "call Capture first")
	for name, save := range map[string]func(io.Writer, *store.World) error{"game.sav": snapshot.Save, "game.json": snapshot.SaveJSON} {
		want, path, done := saveOf(t, save, w), filepath.Join(t.TempDir(), name), make(chan error)
		require.NoError(t, state.Capture(w))
		go func() { done <- state.SaveFile(path) }()
		for range 20 {
			for c := range store.EachEntity[Clutter](w) {
				clear(c.Notes)
				c.Numbers.B++
			}
			w.Clone(store.Of[Slot](w).First().ID)
			w.Flush()
		}
		require.NoError(t, <-done)
		got, err := os.ReadFile(path)
		require.NoError(t, err)
		require.Equal(t, want, got)
	}
}

// BenchmarkPeek times it beside a load, for a title that comes last in its file.
func BenchmarkPeek(b *testing.B) {
	for _, n := range []int{100_000, 1_000_000} {
		for format, save := range savers {
			w := pebbles(n)
			file := saveOf(b, save, w)
			b.Run(fmt.Sprint(n, "/", format), func(b *testing.B) {
				var loading, peeking time.Duration
				for b.Loop() {
					start := time.Now()
					require.NoError(b, snapshot.Load(bytes.NewReader(file), w))
					loading += time.Since(start)
					start = time.Now()
					_, err := snapshot.Peek[Slot](bytes.NewReader(file))
					require.NoError(b, err)
					peeking += time.Since(start)
				}
				b.ReportMetric(float64(peeking)/float64(loading), "x-load")
			})
		}
	}
}

func ExamplePrivate() {
	type Gambler struct {
		store.Entity
		Hand string `entity:"private"`
	}
	w := store.NewWorld()
	store.Spawn(w, Gambler{Hand: "aces"})
	var before, now snapshot.State
	_ = now.Capture(w)

	var diff bytes.Buffer
	spectator := store.NewWorld(store.Like(w))
	_ = snapshot.Diff(&diff, &before, &now, snapshot.Private(false))
	_ = snapshot.Apply(&diff, spectator)
	fmt.Printf("%q\n", store.Of[Gambler](spectator).First().Hand)
	// Output: ""
}
