package snapshot_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/snapshot"
)

// BenchmarkLoads times the longer ways through a load, at two sizes, so that work that is not linear would show.
func BenchmarkLoads(b *testing.B) {
	binary := func(b *testing.B, from, to *store.World, options ...snapshot.Option) func() error {
		file := saved(b, snapshot.Save, from)
		return func() error { return snapshot.Load(bytes.NewReader(file), to, options...) }
	}
	cases := map[string]func(b *testing.B, n int) func() error{
		"own": func(b *testing.B, n int) func() error {
			w := store.NewWorld()
			kit.SpawnMany(w, n, Agent{Brain: &Chase{Path: []int{1, 2}}})
			return binary(b, w, w, behaviours)
		},
		"migrated": func(b *testing.B, n int) func() error {
			old, w := store.NewWorld(), store.NewWorld()
			kit.SpawnMany(old, n, unitV1{HP: 3})
			return binary(b, old, w, toV2, toV3)
		},
		"prefabs": func(_ *testing.B, n int) func() error {
			var level strings.Builder
			for i := range n / 2 { // each has a child
				fmt.Fprintf(&level, `{"ID": "g%d", "$like": "prefabs/goblin.json", "Target": "g%d"},`, i, i/2)
			}
			fsys, w := files("level", `{"entities": {"Goblin": [`+level.String()+`]}}`), store.NewWorld(store.Like(camp()))
			return func() error { return snapshot.LoadFS(fsys, "level", w) }
		},
	}
	for name, prepare := range cases {
		for _, n := range []int{16_000, 160_000} {
			b.Run(fmt.Sprintf("%s/n=%d", name, n), func(b *testing.B) {
				load := prepare(b, n)
				for b.Loop() {
					require.NoError(b, load())
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*n), "ns/entity")
			})
		}
	}
}
