package reflectq

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/world"
)

func TestQuicksortIsStableEvenWhenItRunsOutOfSplits(t *testing.T) {
	compare := func(a, b mem.Addr) int { return *mem.As[int](a) - *mem.As[int](b) }
	rapid.Check(t, func(t *rapid.T) {
		keys := rapid.SliceOfN(rapid.IntRange(0, 20), 100, 300).Draw(t, "keys")
		var got []world.Keyed
		for i := range keys {
			got = append(got, world.Keyed{Key: mem.Of(&keys[i]), ID: ids.New(uint32(i), 1)})
		}
		want := slices.Clone(got)
		slices.SortStableFunc(want, func(a, b world.Keyed) int { return compare(a.Key, b.Key) })
		quicksort(got, make([]world.Keyed, len(got)), compare, rapid.IntRange(0, 6).Draw(t, "splits"))
		require.Equal(t, want, got)
	})
}
