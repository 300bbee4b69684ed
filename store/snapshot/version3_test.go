package snapshot_test

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/sidecar"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/snapshot"
)

// The files testdata/v3-caravan.* were written by the third release, from these types and stages: a diff after each
// stage, and a save after the last. v3-level.save is what it made of v3-level.jsonc. None of it may change.

type (
	Cargo  uint8 // its zero has no name
	Wicket struct {
		_    struct{} `entity:"v=2"`
		Open float64
	}
	Rest  struct{ For time.Duration }
	Wagon struct {
		store.Actor
		Cargo  Cargo
		Perils elements
		Toll   coins
		Stock  [3]int
		Wait   time.Duration
		Naps   map[Cargo]time.Duration
		Wicket Wicket
		Plan   any `entity:"own"`
		Behind store.Ref[Wagon]
		Mount  *Mount `entity:"sidecar"`
	}
)

func (c Cargo) String() string {
	if names := [...]string{1: "Wood", 2: "Salt fish", 3: "Wine"}; c > 0 && int(c) < len(names) {
		return names[c]
	}
	return fmt.Sprintf("Cargo(%d)", c)
}

func wagons() *store.World {
	w := store.NewWorld()
	store.Of[Wagon](w)
	return w
}

var rests = snapshot.Types(Rest{})

var stages = []func(w *store.World){
	func(w *store.World) {
		store.Spawn(w, Wagon{Cargo: 3, Perils: 3, Toll: 250, Stock: [3]int{4, 5, 6}, Wait: 2 * time.Second, Wicket: Wicket{Open: 0.5}})
		store.Spawn(w, Wagon{Plan: Rest{time.Minute}, Naps: map[Cargo]time.Duration{2: 90}})
	},
	func(w *store.World) {
		first := store.Of[Wagon](w).First()
		first.Cargo, first.Wait = 2, time.Hour
		last := store.Spawn(w, Wagon{Cargo: 9, Behind: store.RefOf(first)}).ID()
		sidecar.Attach(w, last, Mount{2})
		must(w.SetParent(last, first.ID))
		w.Disable(last)
	},
}

func TestFilesOfTheThirdReleaseOpenWhole(t *testing.T) {
	want, got := wagons(), wagons()
	recording := bytes.NewReader(golden(t, "v3-caravan.diffs"))
	for _, stage := range stages {
		stage(want)
		want.Flush()
		require.NoError(t, snapshot.Apply(recording, got, rests))
		assert.Empty(t, differences(want, got))
	}
	assert.ErrorIs(t, snapshot.Apply(recording, got), io.EOF)

	for _, name := range []string{"v3-caravan.save", "v3-caravan.json"} {
		got := wagons()
		require.NoError(t, snapshot.LoadFile("testdata/"+name, got, rests))
		assert.Empty(t, differences(want, got), name)
	}
	assert.Equal(t, "20793cda1b5d61a0", fmt.Sprintf("%016x", hash(t, want)))

	require.NoError(t, snapshot.LoadFS(os.DirFS("testdata"), "v3-level.jsonc", got, rests))
	require.NoError(t, snapshot.LoadFile("testdata/v3-level.save", want, rests))
	assert.Equal(t, 5, got.Len())
	assert.Empty(t, differences(want, got))
}
