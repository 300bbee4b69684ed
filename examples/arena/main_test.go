package main

import (
	"bytes"
	"image/png"
	"io"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/examples/internal/tool"
	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/sidecar"
	"github.com/entities/entities/store"
)

func outcomeOf(t *testing.T, o options) string {
	t.Helper()
	var out strings.Builder
	require.NoError(t, run(t.Context(), o, &out))
	_, outcome, found := strings.Cut(out.String(), "Hash: ")
	require.True(t, found)
	return outcome
}

func TestSameSeedSameOutcomeOnOneCoreOrMany(t *testing.T) {
	o := options{entities: 3000, frames: 150, seed: 7}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	one := outcomeOf(t, o)
	runtime.GOMAXPROCS(4)
	assert.Equal(t, one, outcomeOf(t, o))
	o.seed++
	assert.NotEqual(t, one, outcomeOf(t, o))
}

func TestRunSplitBySaveAndLoadEndsOnTheSameHash(t *testing.T) {
	whole := outcomeOf(t, options{entities: 2000, frames: 160, seed: 3})
	for _, name := range []string{"half.sav", "half.json"} {
		path := filepath.Join(t.TempDir(), name)
		outcomeOf(t, options{entities: 2000, frames: 90, seed: 3, save: path})
		assert.Equal(t, whole, outcomeOf(t, options{entities: 1, frames: 70, load: path}), name)
	}
}

func TestEverythingHappensInAStrictWorld(t *testing.T) {
	g, m := newGame(store.NewWorld(store.Strict())), newMeter(0)
	populate(g.w, 2000, 1)
	require.Equal(t, 2000, g.w.Len())
	for range 200 {
		m.frame(g)
	}
	assert.Positive(t, g.battle().RedLost*g.battle().BlueLost)
	for _, s := range slices.Concat(g.w.Stats().Types, g.w.Stats().Pools) {
		assert.Positive(t, s.Len, s.Type.Name())
	}
	assert.Positive(t, bestPlayer(g.w).Inventory.Ore, "asteroids were split down to ore")
}

func TestWarmFrameDoesNotAllocate(t *testing.T) {
	g, m := newGame(store.NewWorld()), newMeter(0)
	populate(g.w, 2000, 1)
	for range 300 {
		m.frame(g)
	}
	assert.Zero(t, testing.AllocsPerRun(50, func() { m.frame(g) }))
}

func TestPicture(t *testing.T) {
	path := filepath.Join(t.TempDir(), "arena.png")
	outcomeOf(t, options{entities: 1, frames: 2, png: path})
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	picture, err := png.Decode(bytes.NewReader(data))
	require.NoError(t, err)
	assert.Equal(t, pictureSide, picture.Bounds().Dx())
}

func TestBadFlags(t *testing.T) {
	assert.ErrorContains(t, run(t.Context(), options{entities: 0}, io.Discard), "-entities is 0")
	assert.ErrorContains(t, run(t.Context(), options{entities: 5, frames: -1}, io.Discard), "-frames is -1")
}

func TestSameOutcomeOnAnyProcessor(t *testing.T) {
	tool.RequirePortableFloats(t)
	assert.Equal(t, "5605563426c36d40\n", outcomeOf(t, options{entities: 3000, frames: 150, seed: 7}))
}

func TestSomePlayersAlwaysRide(t *testing.T) {
	g, m := newGame(store.NewWorld()), newMeter(0)
	populate(g.w, 1000, 1)
	for frame := range 4000 {
		m.frame(g)
		require.Positive(t, sidecar.Of[Mount](g.w).Len(), "frame %d", frame)
	}
}

func TestNoEditSpoilsThePositions(t *testing.T) {
	for _, extreme := range []float64{0, -1, math.MaxFloat64, math.SmallestNonzeroFloat64} {
		g, m := newGame(store.NewWorld()), newMeter(0)
		populate(g.w, 200, 1)
		p := store.Of[Player](g.w).First()
		g.battle().Side, p.Velocity.X, p.Mount.Speed = extreme, extreme, extreme
		m.frame(g)
		m.frame(g)
		for at := range reflectq.Each[Position](g.w) {
			require.False(t, math.IsNaN(at.X+at.Y), extreme)
		}
	}
}
