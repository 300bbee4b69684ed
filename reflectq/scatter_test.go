package reflectq_test

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/sidecar"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/snapshot"
)

type (
	heat  struct{ Degrees, Spare float32 }
	flame struct{ Degrees, Spare float32 }
	log   struct {
		store.Entity
		Heat  heat
		Flame *flame `entity:"sidecar"`
	}
	barn struct {
		store.Entity
		Hay   [5]int
		Flame *flame `entity:"sidecar"`
		Heat  *heat  `entity:"column"`
	}
	burner interface{ warmth() *heat }
)

func (l *log) warmth() *heat  { return &l.Heat }
func (b *barn) warmth() *heat { return b.Heat }

// fires returns entities of two types in random order. The first so many burn, and each third has a flag.
func fires(w *store.World, burning int) []store.ID {
	all := slices.Concat(kit.SpawnMany(w, 700, log{}), kit.SpawnMany(w, 300, barn{}))
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(all), func(i, k int) { all[i], all[k] = all[k], all[i] })
	for i, id := range all {
		store.Get[store.Entity](w, id).Flags = store.Flags(min(i%3, 1) ^ 1)
		if i < burning {
			sidecar.Attach(w, id, flame{Degrees: float32(i + 1)})
		}
	}
	return all
}

func TestEveryKindOfLoopFindsScatteredMatches(t *testing.T) {
	type view struct {
		*heat
		flame
	}
	loops := map[string]func(*store.World, ...reflectq.Clause){
		"EachWith": func(w *store.World, clauses ...reflectq.Clause) {
			for h, f := range reflectq.EachWith[*heat, flame](w, clauses...) {
				h.Degrees += f.Degrees
			}
		},
		"an interface": func(w *store.World, clauses ...reflectq.Clause) {
			for f, b := range reflectq.EachWith[*flame, burner](w, clauses...) {
				b.warmth().Degrees += f.Degrees
			}
		},
		"EachView": func(w *store.World, clauses ...reflectq.Clause) {
			for v := range reflectq.EachView[*view](w, clauses...) {
				v.heat.Degrees += v.flame.Degrees
			}
		},
		"AddScaled": func(w *store.World, clauses ...reflectq.Clause) { reflectq.AddScaled[heat, flame](w, 1, clauses...) },
	}
	for name, loop := range loops {
		for _, burning := range []int{30, 500, 990} {
			for variant := range 8 {
				isFlushed, isFlagged, isListed := variant&1 != 0, variant&2 != 0, variant&4 != 0
				w := store.NewWorld()
				all := fires(w, burning)
				w.Disable(all[3])
				w.Despawn(all[6])
				clauses := make([]reflectq.Clause, 2)
				if isFlushed {
					w.Flush()
				}
				if isFlagged {
					clauses[0] = reflectq.HasFlags(1)
				}
				if isListed {
					clauses[1] = reflectq.Among(all)
				}
				loop(w, clauses...)
				matches := 0
				for i, id := range all {
					var want float32
					if i < burning && w.Enabled(id) && (i%3 == 0 || !isFlagged) {
						want = float32(i + 1)
						matches++
					}
					require.Equal(t, want, cmp.Or(reflectq.Get[heat](w, id), new(heat)).Degrees, "%s, %d, variant %d", name, burning, variant)
				}
				require.Equal(t, matches, reflectq.Count(w, append(clauses, reflectq.With[flame]())...))
			}
		}
	}
}

func TestAScatteredLoopNoticesWhatHappensToTheEntitiesAhead(t *testing.T) {
	removals := map[string]func(*store.World, store.ID){
		"despawn": func(w *store.World, id store.ID) { w.Despawn(id) },
		"disable": (*store.World).Disable,
		"detach":  func(w *store.World, id store.ID) { sidecar.Detach[flame](w, id) },
		"become":  func(w *store.World, id store.ID) { store.Become(w, id, barn{Flame: &flame{}}) },
	}
	for name, remove := range removals {
		t.Run(name, func(t *testing.T) {
			for _, gap := range []int{2, 5, 33, 256, 257, 700} { // within a batch, at its end, and after several
				removeAhead(t, gap, false, remove)
				removeAhead(t, gap, true, remove)
			}
		})
	}
}

// removeAhead loops over a pool or a list, and removes one entity in so many just before its turn.
func removeAhead(t *testing.T, gap int, isListed bool, remove func(*store.World, store.ID)) {
	w := store.NewWorld()
	burning := kit.SpawnMany(w, 4000, log{})[:1500]
	slices.Reverse(burning)
	var want []store.ID
	for i, id := range burning {
		sidecar.Attach(w, id, flame{Degrees: float32(i)})
		if i%gap != gap-1 {
			want = append(want, id)
		}
	}
	w.Flush()

	var clause reflectq.Clause
	if isListed {
		clause = reflectq.Among(burning)
	}
	var got []store.ID
	for l, f := range reflectq.EachWith[*log, flame](w, clause) {
		got = append(got, l.ID)
		require.Equal(t, *l.Flame, f)
		if next := int(f.Degrees) + 1; next%gap == gap-1 && next < len(burning) {
			remove(w, burning[next])
		}
	}
	require.Equal(t, want, got, "one in %d", gap)
}

func TestAnInterfaceInAListHasTheTypeOfEachEntity(t *testing.T) {
	w := store.NewWorld()
	all := fires(w, 0)
	w.Flush()
	for id, b := range reflectq.EachWith[store.ID, burner](w, reflectq.Among(all)) {
		require.Same(t, w.Lookup(id), b)
	}
}

func TestOrderBySortsOnlyWhatMatchesAtTheStart(t *testing.T) {
	w := store.NewWorld()
	all := fires(w, 0)
	compared := map[store.ID]bool{}
	byID := reflectq.OrderBy(func(a, b *store.Entity) int {
		compared[a.ID], compared[b.ID] = true, true
		return a.ID.Compare(b.ID)
	})
	visits := 0
	for range reflectq.Each[*heat](w, reflectq.HasFlags(1), byID) {
		if visits++; visits == 1 {
			for _, id := range all {
				store.Get[store.Entity](w, id).Flags = 1
			}
		}
	}
	require.Equal(t, []int{334, 334}, []int{visits, len(compared)})
}

func TestParentsFirstFollowsEachChangeOfTheTree(t *testing.T) {
	w := store.NewWorld()
	all := kit.SpawnMany(w, 2, log{})
	order := func() []store.ID { return slices.Collect(reflectq.Each[store.ID](w, reflectq.ParentsFirst())) }
	var unlinked, linked snapshot.State
	require.NoError(t, unlinked.Capture(w))
	require.Equal(t, all, order())
	require.NoError(t, w.SetParent(all[0], all[1]))
	require.NoError(t, linked.Capture(w))
	for range 2 {
		require.Equal(t, []store.ID{all[1], all[0]}, order())
		require.NoError(t, unlinked.Restore(w))
		require.Equal(t, all, order())
		require.NoError(t, linked.Restore(w))
	}
	require.NoError(t, w.SetParent(all[0], store.ID{}))
	require.Equal(t, all, order())
}
