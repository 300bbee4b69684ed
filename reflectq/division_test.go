package reflectq_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/sidecar"
	"github.com/entities/entities/store"
)

type (
	Vigour int
	Trail  struct{}
	Ghost  struct {
		store.Entity
		Position Position
		Trail    *Trail `entity:"sidecar"`
	}
	Knight struct {
		store.Entity
		Position Position
		Vigour   Vigour
		Trail    *Trail `entity:"sidecar"`
	}
)

func TestEntityBelongsToOnePartWhateverTheLoops(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := store.NewWorld()
		all := slices.Concat(kit.SpawnMany(w, rapid.IntRange(1, 200).Draw(t, "ghosts"), Ghost{}), kit.SpawnMany(w, 150, Knight{}))
		some := rapid.SliceOfN(rapid.SampledFrom(all[1:]), 0, 14)
		for _, id := range some.Draw(t, "trails") {
			sidecar.Detach[Trail](w, id)
			sidecar.Attach(w, id, Trail{})
		}
		for _, id := range some.Draw(t, "children") {
			require.NoError(t, w.SetParent(id, all[0]))
		}
		for _, id := range some.Draw(t, "dead") {
			w.Despawn(id)
		}
		queries := [][]reflectq.Clause{
			{}, {reflectq.With[Vigour]()}, {reflectq.With[Ghost]()}, {reflectq.With[Trail]()}, {reflectq.With[Trail](), reflectq.With[Vigour]()},
			{reflectq.Without[Trail]()}, {reflectq.ChildOf(all[0])}, {reflectq.DescendantOf(all[0]), reflectq.With[Vigour]()},
		}
		loops, parts := rapid.SliceOfN(rapid.SampledFrom(queries), 1, 4).Draw(t, "loops"), rapid.IntRange(1, 7).Draw(t, "parts")
		run := func(rotated bool) [][][]store.ID { // by loop and part
			visits := make([][][]store.ID, len(loops))
			for i := range visits {
				visits[i] = make([][]store.ID, parts)
			}
			reflectq.Parallel(w, parts, func(part *reflectq.Part) {
				for i := range loops {
					if rotated {
						i = (i + part.Index()) % len(loops)
					}
					visits[i][part.Index()] = slices.Collect(reflectq.Each[store.ID](w, append(slices.Clone(loops[i]), reflectq.In(part))...))
				}
			})
			return visits
		}
		alike := run(false)
		require.Equal(t, alike, run(false), "the same loops give the same shares")
		require.True(t, slices.Equal(slices.Collect(reflectq.Each[store.ID](w, loops[0]...)), slices.Concat(alike[0]...)), "the first loop keeps the serial order")
		for _, visits := range [][][][]store.ID{alike, run(true)} {
			owner := map[store.ID]int{}
			for i, byPart := range visits {
				require.Equal(t, slices.SortedFunc(reflectq.Each[store.ID](w, loops[i]...), store.ID.Compare),
					slices.SortedFunc(slices.Values(slices.Concat(byPart...)), store.ID.Compare))
				for part, list := range byPart {
					for _, id := range list {
						if first, seen := owner[id]; seen && first != part {
							t.Fatalf("%v is in parts %d and %d", id, first, part)
						}
						owner[id] = part
					}
				}
			}
		}
	})
}
