package snapshot_test

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/snapshot"
)

func TestACompactedWorldCostsWhatItsEntitiesDo(t *testing.T) {
	w, random := store.NewWorld(), rand.New(rand.NewPCG(1, 2))
	all := kit.SpawnMany(w, 300_000, Torch{})
	last := all[len(all)-1]
	random.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	dead := slices.DeleteFunc(all[20:], func(id store.ID) bool { return id == last })
	for _, id := range dead {
		w.Despawn(id)
	}
	for range 3 {
		dead = append(dead, store.Spawn(w, Torch{}).ID())
		w.Despawn(dead[len(dead)-1])
	}
	w.Flush()
	before, loose := hash(t, w), captured(t, w)
	w.Shrink()
	w.Flush()
	require.Equal(t, before, hash(t, w))
	w.Compact()
	assert.NotEqual(t, before, hash(t, w))
	assert.Less(t, len(diff(t, loose, captured(t, w))), 1000)

	for _, save := range formats {
		file, loaded := saved(t, save, w), store.NewWorld(store.Like(w))
		assert.Less(t, len(file), 200*w.Len())
		kit.Fails(t, snapshot.Load(bytes.NewReader(file), loaded, snapshot.MaxBytes(1<<20)), "slots", "MaxBytes")
		require.NoError(t, snapshot.Load(bytes.NewReader(file), loaded))
		assert.Equal(t, file, saved(t, save, loaded))
		assert.True(t, slices.IsSortedFunc(kit.SpawnMany(loaded, len(all), Torch{}), store.ID.Compare), "the lowest slot is issued first")
		assert.False(t, slices.ContainsFunc(dead, loaded.Alive))
	}
	require.NoError(t, loose.Restore(w))
	assert.Equal(t, before, hash(t, w))
}

func TestBadRanges(t *testing.T) {
	for slots, want := range map[string]string{
		`"free": ["5v2..3v2"]`:                             "in a world that is compacted",
		`"compacted": true, "free": ["3v2..5v2"]`:          "must go down",
		`"compacted": true, "free": ["5v2..3v1"]`:          "at one generation",
		`"compacted": true, "free": ["5v2..3v2", "4v2"]`:   "duplicate ID",
		`"compacted": true, "free": ["2000000000v2..0v2"]`: "MaxBytes",
	} {
		kit.Fails(t, loadText(camp(), `{"entities": {}, "slots": {`+slots+`}}`), want)
	}
}
