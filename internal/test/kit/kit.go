// Package kit holds what the tests of several packages share. No library package imports it.
package kit

import (
	"fmt"
	"iter"
	"math"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/world"
	"github.com/entities/entities/store"
)

// Panics requires f to panic with a message that holds each of the parts.
func Panics(t testing.TB, f func(), parts ...string) {
	t.Helper()
	var got any
	func() {
		defer func() { got = recover() }()
		f()
	}()
	require.NotNil(t, got, "no panic")
	for _, part := range parts {
		assert.Contains(t, fmt.Sprint(got), part)
	}
}

// Fails requires err to be an error whose message holds each of the parts.
func Fails(t testing.TB, err error, parts ...string) {
	t.Helper()
	require.Error(t, err)
	for _, part := range parts {
		assert.ErrorContains(t, err, part)
	}
}

// Worlds runs a test on a plain world and on a Strict one, and checks each afterwards.
func Worlds(t *testing.T, test func(t *testing.T, w *store.World)) {
	t.Helper()
	for name, w := range map[string]*store.World{"plain": store.NewWorld(), "strict": store.NewWorld(store.Strict())} {
		t.Run(name, func(t *testing.T) {
			test(t, w)
			require.NoError(t, w.Check())
		})
	}
}

// NoAllocs requires f not to allocate once it is warm, unless the build is unoptimised.
func NoAllocs(t testing.TB, f func()) {
	t.Helper()
	for range 3 {
		f()
	}
	if !unoptimised() {
		assert.Zero(t, testing.AllocsPerRun(20, f))
	}
}

// HeapBytes returns the size of the live heap.
func HeapBytes() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

// Allocated returns how many bytes f allocates.
func Allocated(f func()) int {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return int(after.TotalAlloc - before.TotalAlloc)
}

// WarmAllocated is Allocated for the most frugal of several calls, as a sync.Pool may drop what it is given.
func WarmAllocated(f func()) int {
	least := math.MaxInt
	for range 40 {
		least = min(least, Allocated(f))
	}
	return least
}

// Keys collects the first of each pair.
func Keys[K, V any](pairs iter.Seq2[K, V]) (keys []K) {
	for k := range pairs {
		keys = append(keys, k)
	}
	return keys
}

// Age leaves w with nothing but one free slot, which has two generations to go.
func Age(w *store.World) {
	(*world.World)(w).Replace("kit.Age", &world.Contents{Slots: 1, Unused: ids.Unused{Free: []ids.ID{ids.New(0, ids.LastGeneration-1)}}})
}

// SpawnMany spawns n copies of v and returns their IDs.
func SpawnMany[T store.AnyEntity](w *store.World, n int, v T) []store.ID {
	ids := make([]store.ID, n)
	for i := range ids {
		ids[i] = store.Spawn(w, v).ID()
	}
	return ids
}
