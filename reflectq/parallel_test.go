package reflectq_test

import (
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/sidecar"
	"github.com/entities/entities/store"
)

func sharesOf(w *store.World, n int, clauses ...reflectq.Clause) (shares [][]store.ID, deferred []store.ID) {
	shares = make([][]store.ID, n)
	reflectq.Parallel(w, n, func(part *reflectq.Part) {
		for id := range reflectq.Each[store.ID](w, append(slices.Clip(clauses), reflectq.In(part))...) {
			shares[part.Index()] = append(shares[part.Index()], id)
			part.Defer(func() { deferred = append(deferred, id) })
		}
	})
	return shares, deferred
}

func TestPartsAreEvenConsecutiveSharesOnAnyNumberOfCores(t *testing.T) {
	w := store.NewWorld()
	kit.SpawnMany(w, 37, Crate{})
	kit.SpawnMany(w, 155, Player{})
	kit.SpawnMany(w, 8, Boss{Player{Mount: &Mount{}}})
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, cores := range []int{1, 4} {
		runtime.GOMAXPROCS(cores)
		for _, clause := range []reflectq.Clause{{}, reflectq.With[Player](), reflectq.With[Mount]()} {
			for _, n := range []int{1, 3, 200} {
				serial := idsOf(w, clause)
				shares, deferred := sharesOf(w, n, clause)
				assert.Equal(t, serial, slices.Concat(shares...))
				assert.Equal(t, serial, deferred)
				for _, share := range shares {
					assert.InDelta(t, float64(len(serial))/float64(n), len(share), 0.999)
				}
			}
		}
	}
}

func TestChangesInsideAPartPanicAndDeferredOnesWork(t *testing.T) {
	w := store.NewWorld()
	id := store.Spawn(w, Player{Mount: &Mount{}}).ID()
	for op, change := range map[string]func(){
		"store.Spawn":    func() { store.Spawn(w, Player{}) },
		"store.SpawnN":   func() { store.Of[Player](w).SpawnN(1, nil) },
		"store.Grow":     func() { store.Of[Player](w).Grow(100) },
		"store.Despawn":  func() { w.Despawn(id) },
		"store.Clear":    store.Of[Player](w).Clear,
		"store.Reset":    w.Reset,
		"store.Shrink":   w.Shrink,
		"sidecar.Attach": func() { sidecar.Attach(w, id, Stunned{}) },
		"sidecar.Detach": func() { sidecar.Detach[Mount](w, id) },
		"sidecar.Grow":   func() { sidecar.Of[Mount](w).Grow(100) },
	} {
		w.Despawn(store.Spawn(w, Player{}).ID()) // warms the fast paths
		before := w.Stats()
		kit.Panics(t, func() { reflectq.Parallel(w, 4, func(*reflectq.Part) { change() }) }, op, "part.Defer")
		assert.Equal(t, before, w.Stats())
	}
	reflectq.Parallel(w, 4, func(part *reflectq.Part) {
		for id := range reflectq.Each[store.ID](w, reflectq.In(part)) {
			part.Defer(func() { w.Despawn(id) })
		}
	})
	assert.Zero(t, w.Len())
}

func TestPartsPanicReachesTheCallerAndDropsWhatWasDeferred(t *testing.T) {
	w := store.NewWorld()
	assert.PanicsWithValue(t, 2, func() {
		reflectq.Parallel(w, 6, func(part *reflectq.Part) {
			reflectq.Count(w, reflectq.In(part))
			part.Defer(func() { t.Error("ran") })
			if part.Index() >= 2 {
				panic(part.Index())
			}
		})
	})
	sharesOf(w, 6)
	assert.NotPanics(t, w.Flush)
}

func TestGoexitInAPartEndsTheCaller(t *testing.T) {
	w := store.NewWorld()
	var caller sync.WaitGroup
	caller.Go(func() {
		reflectq.Parallel(w, 4, func(*reflectq.Part) { runtime.Goexit() })
		t.Error("returned")
	})
	caller.Wait()
	assert.NotPanics(t, w.Flush)
}

func TestMisusedParts(t *testing.T) {
	w := store.NewWorld()
	var kept *reflectq.Part
	run := func(system func(*reflectq.Part)) func() { return func() { reflectq.Parallel(w, 1, system) } }
	kit.Panics(t, run(func(part *reflectq.Part) { kept = part; reflectq.Count(w) }), "no loop used part 0", "reflectq.In(part)")
	kit.Panics(t, func() { reflectq.Count(w, reflectq.In(kept)) }, "not running")
	kit.Panics(t, func() { kept.Defer(func() {}) }, "has ended")
	kit.Panics(t, func() { reflectq.Count(w, reflectq.In(nil)) }, "not running")
	kit.Panics(t, run(func(part *reflectq.Part) { reflectq.Count(store.NewWorld(), reflectq.In(part)) }), "this world")
	kit.Panics(t, run(func(part *reflectq.Part) { reflectq.Count(w, reflectq.In(part), reflectq.In(part)) }), "two In")
	kit.Panics(t, func() { reflectq.Parallel(w, 0, func(*reflectq.Part) {}) }, "at least one part")
}

func TestWarmParallelDoesNotAllocate(t *testing.T) {
	w := store.NewWorld()
	kit.SpawnMany(w, 100, Player{})
	system := func(part *reflectq.Part) { reflectq.AddScaled[Position, Velocity](w, 1, reflectq.In(part)) }
	kit.NoAllocs(t, func() { reflectq.Parallel(w, 4, system) })
}

func TestParallelOnlyReads(t *testing.T) {
	w := store.NewWorld()
	want := kit.SpawnMany(w, 50, Crate{})
	var callers sync.WaitGroup
	for range 4 {
		callers.Go(func() {
			_, got := sharesOf(w, 3)
			assert.Equal(t, want, got)
		})
	}
	callers.Wait()
}

func TestDeferredFunctionsMayNotFlush(t *testing.T) {
	w := store.NewWorld()
	kit.Panics(t, func() {
		reflectq.Parallel(w, 1, func(part *reflectq.Part) {
			reflectq.Count(w, reflectq.In(part))
			part.Defer(w.Flush)
		})
	}, "store.Flush", "Parallel")
	assert.NotPanics(t, w.Flush)
}

func TestRunTimeErrorInAPartSaysWhereItHappened(t *testing.T) {
	w := store.NewWorld()
	kit.Panics(t, func() {
		reflectq.Parallel(w, 2, func(*reflectq.Part) { store.Of[Crate](w).First().X++ })
	}, "nil pointer", "parallel_test.go")
}
