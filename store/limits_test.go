package store_test

import (
	"bytes"
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/snapshot"
)

func TestHundredsOfTypes(t *testing.T) {
	w, loaded := store.NewWorld(), store.NewWorld()
	numbers := reflectq.Of[int](w)
	for _, v := range kit.Bystanders() {
		*numbers.Get(w.SpawnAny(v)) = w.Len()
		loaded.SpawnAny(v)
	}
	var file bytes.Buffer
	require.NoError(t, errors.Join(snapshot.Save(&file, w), snapshot.Load(&file, loaded)))
	assert.Len(t, loaded.Stats().Types, 320)
	assert.Equal(t, slices.Collect(reflectq.Each[int](w)), slices.Collect(reflectq.Each[int](loaded)))
	assert.Equal(t, 320, reflectq.Count(loaded, reflectq.With[int]()))
}

func TestLimitOfOneType(t *testing.T) {
	w := store.NewWorld()
	w.Despawn(store.Spawn(w, Crate{}).ID())
	kit.Panics(t, func() { store.Of[Crate](w).Grow(math.MaxInt32) }, "store.Grow[store_test.Crate]", "this type's limit", "Flush")
}
