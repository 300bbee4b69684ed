package store_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/sidecar"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/snapshot"
)

type (
	Rank   int
	Ribbon struct{ Colour int }
	Runner struct {
		store.Entity
		Rank   Rank
		Ribbon *Ribbon `entity:"sidecar"`
	}
)

func spawnRunners(w *store.World, n int) (list []store.ID) {
	store.Of[Runner](w).SpawnN(n, func(i int, r *Runner) {
		r.Rank = Rank(i)
		list = append(list, r.ID)
	})
	return list
}

func ranks(w *store.World, clauses ...reflectq.Clause) []Rank {
	return slices.Collect(reflectq.Each[Rank](w, clauses...))
}

func lastFirst(a, b *Runner) int { return int(b.Rank - a.Rank) }

func TestResetStartsOver(t *testing.T) {
	ways := map[string]func(*store.World){
		"at once":      (*store.World).Reset,
		"with a Flush": func(w *store.World) { w.Reset(); w.Flush() },
		"in a hook": func(w *store.World) {
			defer reflectq.OnRemove(w, func(store.ID, *Runner) { w.Reset() })()
			w.Despawn(store.Of[Runner](w).First().ID)
		},
	}
	for name, reset := range ways {
		w := store.NewWorld()
		old := spawnRunners(w, 2)
		w.Flush()
		reset(w)
		spawnRunners(w, 5)
		w.Flush()
		allAlike := reflectq.OrderBy(func(_, _ *Rank) int { return 0 })
		assert.Equal(t, []Rank{0, 1, 2, 3, 4}, ranks(w), name)
		assert.Equal(t, []Rank{0, 1, 2, 3, 4}, ranks(w, allAlike), name)
		assert.False(t, slices.ContainsFunc(old, w.Alive), name)
	}
}

func TestResetMovesNothing(t *testing.T) {
	w := store.NewWorld()
	kept := store.Get[Runner](w, spawnRunners(w, 3)[2])
	w.Reset()
	spawnRunners(w, 100)
	assert.Equal(t, Rank(2), kept.Rank)
	assert.False(t, kept.Alive())
}

func TestCopiesNameNoNewcomer(t *testing.T) {
	w, level := store.NewWorld(), store.NewWorld()
	original := spawnRunners(level, 1)[0]
	var before, after snapshot.State
	require.NoError(t, before.Capture(w))
	copies := store.Merge(w, level)
	copied := copies.Of(original)
	require.NoError(t, after.Capture(w))

	require.NoError(t, before.Restore(w))
	require.Equal(t, copied, store.Spawn(w, Runner{}).ID())
	assert.Zero(t, copies.Of(original))
	assert.Empty(t, kit.Keys(copies.All()))
	assert.Equal(t, 1, copies.Len())

	require.NoError(t, after.Restore(w))
	assert.Equal(t, copied, copies.Of(original), "the copy itself is back")

	file := t.TempDir() + "/save"
	require.NoError(t, snapshot.SaveFile(file, w))
	require.NoError(t, snapshot.LoadFile(file, w))
	assert.Zero(t, copies.Of(original))
}

func TestSortAndGroupCountAsAFlush(t *testing.T) {
	w := store.NewWorld()
	for _, reorder := range []func(){func() { store.Of[Runner](w).Sort(lastFirst) }, sidecar.Of[Ribbon](w).Group} {
		list := spawnRunners(w, 50)
		sidecar.Of[Ribbon](w).AttachAll(list[20:30], Ribbon{})
		w.Despawn(list[0])
		watcher := reflectq.Watch[Runner](w)
		require.NotEmpty(t, slices.Collect(watcher.Changes()))
		kit.Panics(t, func() {
			for range store.EachEntity[Runner](w) {
				reorder()
			}
		}, "went on after a Flush")
		assert.Zero(t, w.Stats().Pending)
		assert.Empty(t, slices.Collect(watcher.Changes()))
		kit.Panics(t, func() { store.Of[Runner](w).SpawnN(1, func(int, *Runner) { reorder() }) }, "rows cannot move")
		kit.NoAllocs(t, reorder)
	}
}

func TestASortThatFailsLeavesTheOrder(t *testing.T) {
	kit.Worlds(t, func(t *testing.T, w *store.World) {
		list := spawnRunners(w, 40)
		want, runners := ranks(w), store.Of[Runner](w)
		for _, misdeed := range []func(){func() { panic("Sort") }, func() { w.Despawn(list[0]) }, w.Flush} {
			calls := 0
			kit.Panics(t, func() {
				runners.Sort(func(a, b *Runner) int {
					if calls++; calls == 30 {
						misdeed()
					}
					return lastFirst(a, b)
				})
			}, "Sort")
			assert.Equal(t, want, ranks(w))
		}
		kit.Panics(t, func() { runners.Sort(nil) }, "store.Sort", "nil")
		assert.True(t, w.Despawn(list[0]))
	})
}

func TestRandomIsFair(t *testing.T) {
	scenes := map[string]func(*store.World, []store.ID){
		"few are alive": func(w *store.World, list []store.ID) {
			for _, id := range list[10:] {
				w.Despawn(id)
			}
		},
		"some came on, and some are new": func(w *store.World, list []store.ID) {
			for _, id := range list[3:] {
				w.Disable(id)
			}
			w.Flush()
			for _, id := range list[500:504] {
				w.Enable(id)
			}
			w.Disable(list[500])
			w.Enable(list[500])
			spawnRunners(w, 3)
		},
	}
	for name, arrange := range scenes {
		w, r, picks := store.NewWorld(), rand.New(rand.NewPCG(1, 2)), map[*Runner]int{}
		runners := store.Of[Runner](w)
		require.Nil(t, runners.Random(r))
		arrange(w, spawnRunners(w, 1000))
		for range 10_000 {
			picks[runners.Random(r)]++
		}
		require.Len(t, picks, 10, name)
		for runner := range runners.All() {
			assert.InDelta(t, 1000, picks[runner], 120, name)
		}
		kit.NoAllocs(t, func() { runners.Random(r) })
		for runner := range runners.All() {
			w.Disable(runner.ID)
		}
		assert.Nil(t, runners.Random(r), name)
	}
}

// countingSource counts the draws, which is what Random takes time for.
type countingSource struct {
	rand.PCG
	draws int
}

func (s *countingSource) Uint64() uint64 {
	s.draws++
	return s.PCG.Uint64()
}

func TestRandomDoesNotSearchAmongTheDisabled(t *testing.T) {
	w, source := store.NewWorld(), new(countingSource)
	list := spawnRunners(w, 10_000)
	for _, id := range list {
		w.Disable(id)
	}
	w.Flush()
	w.Enable(list[9000])
	spawnRunners(w, 1)
	for range 100 {
		require.NotNil(t, store.Of[Runner](w).Random(rand.New(source)))
	}
	assert.Equal(t, 100, source.draws)
}
