package store_test

import (
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/store"
)

func TestStrictNamesASpawnFromAStaleCopy(t *testing.T) {
	type (
		saddle struct{ Size int }
		horse  struct {
			store.Entity
			Saddle *saddle `entity:"sidecar"`
		}
	)
	w := store.NewWorld(store.Strict())
	kept := *store.Spawn(w, horse{Saddle: &saddle{3}}).Get(w)
	assert.Equal(t, 3, store.Spawn(w, kept).Get(w).Saddle.Size, "a copy is good until the Flush")
	for range 40 {
		w.Flush()
		for _, spawn := range []func(){
			func() { store.Spawn(w, kept) }, func() { store.Of[horse](w).Spawn(kept) }, func() { w.SpawnAny(kept) },
			func() { store.Of[horse](w).SpawnN(1, func(_ int, h *horse) { h.Saddle = kept.Saddle }) },
		} {
			kit.Panics(t, spawn, "the field Saddle", "Clone")
		}
		w.Despawn(store.Spawn(w, horse{Saddle: &saddle{}}).ID())
		require.Equal(t, 2, w.Len())
		runtime.GC()
	}
}
