package world

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
)

func TestQuicksortIsStableEvenWhenItRunsOutOfSplits(t *testing.T) {
	compare := func(a, b mem.Addr) int { return *mem.As[int](a) - *mem.As[int](b) }
	rapid.Check(t, func(t *rapid.T) {
		keys := rapid.SliceOfN(rapid.IntRange(0, 20), 100, 300).Draw(t, "keys")
		var got []Keyed
		for i := range keys {
			got = append(got, Keyed{Key: mem.Of(&keys[i]), ID: ids.New(uint32(i), 1)})
		}
		want := slices.Clone(got)
		slices.SortStableFunc(want, func(a, b Keyed) int { return compare(a.Key, b.Key) })
		quicksort(got, make([]Keyed, len(got)), compare, rapid.IntRange(0, 6).Draw(t, "splits"))
		require.Equal(t, want, got)
	})
}
