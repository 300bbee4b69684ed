package snapshot_test

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/snapshot"
)

// refusedCheaply requires a load to fail for a reason, within a bound on what it allocates.
func refusedCheaply(t *testing.T, reason string, load func() error) {
	t.Helper()
	var err error
	assert.Less(t, kit.Allocated(func() { err = load() }), 3<<20)
	kit.Fails(t, err, reason)
}

func TestPrefabsGoAtMost64FilesDeep(t *testing.T) {
	for _, link := range []string{`{"$like": "%d.json"}`, `{"ID": "a", "$children": {"Holder": [{"ID": "b", "$like": "%d.json"}]}}`} {
		chain := func(n int) fstest.MapFS {
			fsys := fstest.MapFS{fmt.Sprint(n, ".json"): {Data: []byte(`{"entities": {"Holder": [{}]}}`)}}
			for i := range n {
				fsys[fmt.Sprint(i, ".json")] = &fstest.MapFile{Data: fmt.Appendf(nil, `{"entities": {"Holder": [`+link+`]}}`, i+1)}
			}
			return fsys
		}
		w, long := holding(0), chain(5000)
		require.NoError(t, snapshot.LoadFS(chain(64), "0.json", w))
		refusedCheaply(t, "more than 64 files deep", func() error { return snapshot.LoadFS(long, "0.json", w) })

		fromTheEnd := chain(65) // so that no file is opened far from the level
		fromTheEnd["level.json"] = &fstest.MapFile{Data: []byte(`{"entities": {"Holder": [{"$like": "30.json"}, {"$like": "0.json"}]}}`)}
		kit.Fails(t, snapshot.LoadFS(fromTheEnd, "level.json", w), "more than 64 files deep")
	}
}

type bulky struct {
	Name  string
	Cache [8 << 10]byte `entity:"nosave"`
}

func TestMaxBytesBoundsMemory(t *testing.T) {
	const n, reason = 10_000, "snapshot.MaxBytes"
	limit := snapshot.MaxBytes(64 << 10)
	many := "[" + strings.Repeat("{},", n) + "]"
	level := func(w *store.World, entities string, options ...snapshot.Option) {
		t.Helper()
		fsys := files("a.json", `{"entities": {"Holder": `+entities+`}}`, "b.json", `{"entities": {"Holder": [{"Value": [{}, {}]}]}}`)
		refusedCheaply(t, reason, func() error { return snapshot.LoadFS(fsys, "a.json", w, append(options, limit)...) })
	}
	level(holding(bulky{}), many)
	level(holding([]bulky{}), `[{"Value": `+many+`}]`)
	level(holding([]bulky{}), "["+strings.Repeat(`{"$like": "b.json"},`, 500)+"]")
	level(holding([]int{}), "["+strings.Repeat("{},", 2000)+"]", snapshot.Default(make([]int, 1000)))
	level(holding(0), `[{"ID": "120000v1"}]`)

	rows, entries := store.NewWorld(), map[int]bulky{}
	for i := range 1000 {
		store.Spawn(rows, holder[bulky]{})
		entries[i] = bulky{}
	}
	for _, w := range []*store.World{rows, holding(make([]bulky, 1000)), holding(entries)} {
		eachFormat(t, func(t *testing.T, save func(io.Writer, *store.World) error) {
			file := saved(t, save, w)
			refusedCheaply(t, "would take over", func() error { return snapshot.Load(bytes.NewReader(file), w, snapshot.MaxBytes(128<<10)) })
			require.NoError(t, snapshot.Load(bytes.NewReader(file), w, snapshot.MaxBytes(2<<20)))
		})
	}
}

func TestALimitOnDiffsLeavesOutWhatTheReplicaHasAlready(t *testing.T) {
	w := store.NewWorld()
	kit.SpawnMany(w, 1000, holder[bulky]{})
	before := captured(t, w)
	store.Spawn(w, holder[bulky]{})
	small := diff(t, before, captured(t, w))
	require.NoError(t, before.Restore(w))
	require.NoError(t, snapshot.Apply(bytes.NewReader(small), w, snapshot.MaxBytes(1<<10)))
	assert.Equal(t, 1001, w.Len())
}

func TestOwnPointersThatMeetAgainAreRefusedCheaply(t *testing.T) {
	type cell struct {
		Right, Down *cell `entity:"own"`
	}
	const side = 40
	var grid [side + 1][side + 1]cell
	for y := range side {
		for x := range side {
			grid[y][x] = cell{&grid[y][x+1], &grid[y+1][x]}
		}
	}
	w := holding(grid[0][0])
	refusedCheaply(t, "must be a tree", func() error { return snapshot.Save(io.Discard, w) })
	assert.Less(t, kit.Allocated(func() {
		kit.Panics(t, func() { store.Spawn(w, holder[cell]{Value: grid[0][0]}) }, "must be a tree")
		kit.Panics(t, func() { w.Clone(store.Of[holder[cell]](w).First().ID) }, "must be a tree")
	}), 3<<20)
	assert.Equal(t, 1, w.Len())
}
