package inspect_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/fragment"
	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/inspect"
)

type (
	stamp time.Time
	heir  store.ID
	hoard struct {
		Tag struct{}
		store.Entity
		Array [100]int
		Text  string
		Map   map[int][]int
		Any   any
		Deep  []hoardLevel
		When  stamp
		Heir  heir
	}
	hoardLevel struct {
		N    int
		Next []hoardLevel
	}
)

func TestDumpShowsEveryDifference(t *testing.T) {
	dumpOf := func(change func(*store.World, *hoard)) string {
		w := store.NewWorld()
		h := store.Spawn(w, hoard{Text: strings.Repeat("a", 9000), Map: map[int][]int{}, Any: [9000]byte{}}).Get(w)
		for i := range 600 {
			h.Map[i] = []int{0}
		}
		for range 30 {
			h.Deep = []hoardLevel{{Next: h.Deep}}
		}
		for _, child := range kit.SpawnMany(w, 60, store.Actor{}) {
			require.NoError(t, w.SetParent(child, h.ID))
		}
		change(w, h)
		var text strings.Builder
		require.NoError(t, inspect.Dump(&text, w))
		return text.String()
	}
	same := dumpOf(func(*store.World, *hoard) {})
	assert.NotContains(t, same, "…")
	for i, change := range []func(*store.World, *hoard){
		func(_ *store.World, h *hoard) { h.Array[50]++ }, func(_ *store.World, h *hoard) { h.Text = h.Text[1:] + "b" },
		func(_ *store.World, h *hoard) { h.Map[599][0]++ }, func(_ *store.World, h *hoard) { h.Any = [9000]byte{8999: 1} },
		func(_ *store.World, h *hoard) {
			level := &h.Deep[0]
			for level.Next != nil {
				level = &level.Next[0]
			}
			level.N++
		},
		func(w *store.World, h *hoard) {
			late := slices.Collect(w.Children(h.ID))[58]
			require.NoError(t, errors.Join(w.SetParent(late, store.ID{}), w.SetParent(late, h.ID)))
		},
	} {
		assert.True(t, same != dumpOf(change), "change %d", i)
	}
}

func TestDeclaredTypesAndAZeroSizeFieldBeforeTheBase(t *testing.T) {
	w := store.NewWorld()
	h := store.Spawn(w, hoard{When: stamp(time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC))}).Get(w)
	h.Heir = heir(h.ID)
	for _, line := range []string{"\n  Tag: {}\n  ID: 0v1\n", "When: 2026-03-01T12:00:00Z", "Heir: inspect_test.hoard 0v1"} {
		assert.Contains(t, inspect.Entity(w, h.ID), line)
	}
}

func TestExplainKnowsAViewFromAFragment(t *testing.T) {
	w := store.NewWorld()
	store.Of[store.Actor](w)
	assert.Contains(t, inspect.Explain[struct{ *fragment.Position }](w), "pass it to reflectq.EachView")
	assert.NotContains(t, inspect.Explain[fragment.Velocity](w), "EachView")
}

func TestExplainSaysWhereAChunkIsSlow(t *testing.T) {
	type drone struct {
		store.Entity
		Position *fragment.Position `entity:"column"`
	}
	w := store.NewWorld()
	store.Of[drone](w)
	store.Of[store.Actor](w)
	text := inspect.Explain[struct{ P []fragment.Position }](w)
	assert.Contains(t, text, "store.Actor (0): slow, one entity at a time: Position is not a pointer tagged `entity:\"column\"`")
	assert.Contains(t, text, "drone (0): matches in whole runs")
	assert.Contains(t, inspect.Explain[*fragment.Position](w), "drone (0): matches through the field Position, in a column")
}
