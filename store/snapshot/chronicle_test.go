package snapshot_test

import (
	"bytes"
	"io"
	"math/big"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/sidecar"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/snapshot"
)

// The files testdata/v2-chronicle.* were written by the second release, from these types and scenes: a diff after each
// scene, and a save after the last. That release wrote the first two diffs as version 1. None of it may change.

type (
	Rank    uint8
	Captain struct {
		store.Entity
		Place  *Position `entity:"column"`
		Rank   Rank
		Ranks  map[Rank][]Rank
		Liege  Owner
		Sworn  time.Time
		Home   netip.Addr
		Purse  *big.Float `entity:"sidecar"`
		Secret string     `entity:"private"`
		Mount  *Mount     `entity:"sidecar"`
		Spare  *[]int     `entity:"sidecar"`
	}
	Snare struct {
		store.Entity `entity:"nosync"`
		Depth        int
	}
	// A Pitfall is in the recording, although the type that it embeds is not.
	Pitfall struct {
		Snare
		Spikes int
	}
	Ember struct {
		store.Entity `entity:"nosave"`
	}
)

func (r Rank) String() string { return [...]string{"Recruit", "Sergeant", "General"}[r] }

func chronicleTypes() *store.World {
	w := store.NewWorld()
	store.Of[Captain](w)
	store.Of[Snare](w)
	store.Of[Pitfall](w)
	store.Of[Agent](w)
	store.Of[Unit](w)
	return w
}

func captain(w *store.World) *Captain { return store.Of[Captain](w).First() }

var scenes = []func(w *store.World){
	func(w *store.World) {
		sworn := time.Date(1815, 6, 18, 11, 0, 0, 0, time.FixedZone("", 3600))
		kit.SpawnMany(w, 3, Captain{Rank: 1, Sworn: sworn, Secret: "left flank", Mount: &Mount{2}})
		store.Spawn(w, Pitfall{Snare{Depth: 4}, 5})
		ember := store.Spawn(w, Ember{}).ID()
		must(w.SetParent(ember, captain(w).ID))
		must(w.SetParent(store.Spawn(w, Captain{}).ID(), ember))
	},
	func(w *store.World) {
		c := captain(w)
		c.Place.X, c.Rank, c.Liege = 7, 2, Owner(c.ID)
		c.Ranks, c.Home = map[Rank][]Rank{2: {0, 1}}, netip.MustParseAddr("10.0.0.1")
		sidecar.Detach[Mount](w, c.ID)
		sidecar.Attach(w, c.ID, []int(nil))
		store.Of[Pitfall](w).First().Spikes++
	},
	func(w *store.World) {
		half, _, _ := big.ParseFloat("0.5", 10, 24, big.ToNearestEven)
		sidecar.Attach(w, captain(w).ID, *half)
		captain(w).Secret = "right flank"
		must(w.SetParent(store.Spawn(w, agent(captain(w).ID)).ID(), captain(w).ID))
	},
	func(w *store.World) {
		for _, id := range kit.SpawnMany(w, 30, Unit{Vigour: Vigour{3, 9}})[1:] {
			w.Despawn(id)
		}
		w.Flush()
		w.Compact()
	},
	func(w *store.World) {
		store.Of[Agent](w).First().Brain = Guard{captain(w).ID}
		store.Of[Pitfall](w).First().Depth++
		sidecar.Attach(w, captain(w).ID, Mount{3})
	},
}

// assertChronicled compares a copy with the world that played the scenes. Neither saves nor diffs had the embers.
func assertChronicled(t *testing.T, want, got *store.World) {
	t.Helper()
	require.NoError(t, got.Check())
	assert.Equal(t, want.Len()-store.Of[Ember](want).Len(), got.Len())
	for id, entity := range got.All() {
		assert.Equal(t, want.Lookup(id), entity, "%v", id)
		if parent := want.Parent(id); store.Get[Ember](want, parent) == nil {
			assert.Equal(t, parent, got.Parent(id))
		}
	}
	assert.Equal(t, kit.Keys(sidecar.Of[Mount](want).All()), kit.Keys(sidecar.Of[Mount](got).All()))
}

func playScene(w *store.World, i int) {
	scenes[i](w)
	w.Flush()
}

func TestARecordingOfTheSecondReleaseAppliesWhole(t *testing.T) {
	want, got := chronicleTypes(), chronicleTypes()
	recording := bytes.NewReader(golden(t, "v2-chronicle.diffs"))
	for i := range scenes {
		playScene(want, i)
		require.NoError(t, snapshot.Apply(recording, got, behaviours), "scene %d", i)
		assertChronicled(t, want, got)
	}
	assert.ErrorIs(t, snapshot.Apply(recording, got), io.EOF)
}

func TestSavesOfTheSecondReleaseLoadWhole(t *testing.T) {
	want := chronicleTypes()
	for i := range scenes {
		playScene(want, i)
	}
	for _, name := range []string{"v2-chronicle.save", "v2-chronicle.json"} {
		got := chronicleTypes()
		require.NoError(t, snapshot.LoadFile("testdata/"+name, got, behaviours))
		assertChronicled(t, want, got)
	}
}

// Each level is beside the save that its release made of it. The second has durations without a unit. Those are now
// refused, so it takes the step that the changelog gives.
func TestLevelsOfBothReleasesLoadAsTheyDid(t *testing.T) {
	upgrade := strings.NewReplacer(`"1m": 5, "6":`, `"1m": "5ns", "6ns":`)
	for _, name := range []string{"v1-level", "v2-level"} {
		level := files(name, upgrade.Replace(string(golden(t, name+".jsonc"))), "v2-goblin.jsonc", string(golden(t, "v2-goblin.jsonc")))
		got := camp()
		store.Of[Player](got)
		store.Of[Sign](got)
		want := store.NewWorld(store.Like(got))
		require.NoError(t, snapshot.LoadFS(level, name, got))
		require.NoError(t, snapshot.LoadFile("testdata/"+name+".save", want))
		assert.Greater(t, got.Len(), 2)
		assert.Empty(t, differences(want, got), name)
	}
}
