package write_test

import (
	"bytes"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/internal/save"
	"github.com/entities/entities/internal/save/write"
	"github.com/entities/entities/internal/world"
	"github.com/entities/entities/store"
)

type clock struct {
	store.Entity
	Month time.Month
	Now   time.Time
}

func worldOf(c clock) *world.World {
	w := store.NewWorld()
	store.Spawn(w, c)
	return (*world.World)(w)
}

func TestASaveIsOneFrameWhateverMemoryItIsGiven(t *testing.T) {
	source := write.Source{World: worldOf(clock{Month: time.May})}
	want := write.Binary(source, nil)
	assert.Equal(t, want, write.Binary(source, bytes.Repeat([]byte{0xff}, 4096)))
	body, version := save.ReadFrame(save.NewInput(bytes.NewReader(want)), math.MaxInt32, save.SaveContent)
	assert.Equal(t, save.Version, version)
	assert.Contains(t, string(body), "May")
}

func TestHashAndCompareAgreeOnWhatCounts(t *testing.T) {
	now := time.Unix(1e9, 0).UTC()
	a, elsewhere := worldOf(clock{Now: now}), worldOf(clock{Now: now.In(time.FixedZone("", 3600))})
	assert.Equal(t, write.Hash(a), write.Hash(elsewhere))
	assert.Empty(t, write.Compare(a, elsewhere))

	later := worldOf(clock{Now: now.Add(1)})
	assert.NotEqual(t, write.Hash(a), write.Hash(later))
	require.Len(t, write.Compare(a, later), 1)
	assert.Equal(t, "clock.Now", write.Compare(a, later)[0].Path)
}
