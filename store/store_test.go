package store_test

import (
	"bytes"
	"encoding/gob"
	"encoding/json"
	"reflect"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/sidecar"
	"github.com/entities/entities/store"
)

func TestGetReachesEmbeddedTypesAndStoreGetDoesNot(t *testing.T) {
	w := store.NewWorld()
	boss := store.Spawn(w, Boss{Title: "big"}).Get(w)
	assert.Same(t, &boss.Player, store.RefOf(&boss.Player).Get(w))
	assert.Same(t, &boss.Entity, store.Get[store.Entity](w, boss.ID))
	assert.Same(t, boss, store.RefTo[Boss](boss.ID).Get(w))
	assert.Same(t, boss, w.Lookup(boss.ID))
	assert.Nil(t, store.Get[Crate](w, boss.ID))
	assert.Nil(t, store.Of[Player](w).Get(boss.ID))
	assert.Nil(t, store.Of[Player](w).First())
	assert.Empty(t, scores(w))
	assert.True(t, store.RefOf[Player](nil).IsZero())
}

func TestSpawnCopiesSidecarsAndKeepsFlags(t *testing.T) {
	kit.Worlds(t, func(t *testing.T, w *store.World) {
		original := store.Spawn(w, Player{Entity: store.Entity{Flags: 6}, Mount: &Mount{3}}).Get(w)
		for _, id := range []store.ID{store.Spawn(w, *original).ID(), store.Of[Player](w).Spawn(*original).ID(), w.SpawnAny(*original)} {
			twin := store.Get[Player](w, id)
			assert.NotEqual(t, original.ID, twin.ID)
			assert.NotSame(t, original.Mount, twin.Mount)
			assert.Equal(t, Mount{3}, *twin.Mount)
			assert.True(t, twin.Flags.Has(6))
			assert.False(t, twin.Flags.Has(7))
		}
	})
}

func TestSpawnNTreatsWhatInitLeavesAsSpawnsArgument(t *testing.T) {
	kit.Worlds(t, func(t *testing.T, w *store.World) {
		inits := []func(*Player){
			func(p *Player) { *p = Player{Mount: &Mount{1}} },
			func(p *Player) { sidecar.Attach(w, p.ID, Mount{2}) },
			func(p *Player) { sidecar.Attach(w, p.ID, Mount{9}); p.Mount = &Mount{3} },
			func(p *Player) { sidecar.Attach(w, p.ID, Mount{9}); p.Mount = nil },
			func(p *Player) { w.Despawn(p.ID); p.Mount = &Mount{9} },
			func(*Player) { store.Of[Player](w).SpawnN(100, nil) },
		}
		store.Of[Player](w).SpawnN(len(inits), func(i int, p *Player) {
			assert.Same(t, p, w.Lookup(p.ID))
			inits[i](p)
		})
		assert.Equal(t, 105, w.Len())
		assert.Equal(t, []Mount{{1}, {2}, {3}}, slices.Collect(reflectq.Each[Mount](w)))
	})
}

func TestSpawnNDropsTheEntityWhoseInitPanics(t *testing.T) {
	kit.Worlds(t, func(t *testing.T, w *store.World) {
		assert.PanicsWithValue(t, "bad", func() {
			store.Of[Player](w).SpawnN(5, func(i int, p *Player) {
				if p.Score, p.Mount = i, new(Mount); i == 2 {
					panic("bad")
				}
			})
		})
		w.Flush()
		assert.Equal(t, []int{0, 1}, scores(w))
	})
}

func TestIDsAndRefsMarshal(t *testing.T) {
	type record struct {
		ID   store.ID
		Refs map[store.Ref[Player]]int
	}
	id := store.ID(ids.New(12, 3))
	want := record{id, map[store.Ref[Player]]int{store.RefTo[Player](id): 1}}
	text, err := json.Marshal(want)
	require.NoError(t, err)
	assert.JSONEq(t, `{"ID":"12v3","Refs":{"12v3":1}}`, string(text))

	var fromText, fromBinary record
	var gobbed bytes.Buffer
	require.NoError(t, json.Unmarshal(text, &fromText))
	require.NoError(t, gob.NewEncoder(&gobbed).Encode(want))
	require.NoError(t, gob.NewDecoder(&gobbed).Decode(&fromBinary))
	assert.Equal(t, []record{want, want}, []record{fromText, fromBinary})

	for _, bad := range []string{"", "12", "v3", "12v", "-1v1", "1v4294967296", "1v1v1"} {
		kit.Fails(t, id.UnmarshalText([]byte(bad)), "12v3")
	}
	kit.Fails(t, id.UnmarshalBinary([]byte{1}), "got 1 bytes")
	assert.Equal(t, want.ID, id)
	assert.Equal(t, []int{-1, 0, 1}, []int{id.Compare(store.ID(ids.New(13, 1))), id.Compare(want.ID), id.Compare(store.ID(ids.New(12, 2)))})
}

func TestFirstCapacityComesFromTheTag(t *testing.T) {
	type bullet struct {
		store.Entity `entity:"cap=500"`
	}
	w := store.NewWorld()
	store.Spawn(w, bullet{})
	assert.Equal(t, 500, w.Stats().Types[0].Cap)
}

func TestShrinkGivesMemoryBackAtTheNextFlush(t *testing.T) {
	kit.Worlds(t, func(t *testing.T, w *store.World) {
		for _, ref := range spawnPlayers(w, 5000)[2:] {
			w.Despawn(ref.ID())
		}
		w.Flush()
		assert.GreaterOrEqual(t, w.Stats().Types[0].Cap, 5000)
		w.Shrink()
		w.Flush()
		assert.Equal(t, []int{2, 2}, []int{w.Stats().Types[0].Cap, w.Stats().Pools[0].Cap})
		assert.Less(t, w.Stats().Bytes, 5000*27)
		spawnPlayers(w, 1)
		assert.Equal(t, []int{1, 2, 1}, scores(w))
	})
}

func TestBookkeepingIsAtMost32BytesAnEntity(t *testing.T) {
	assert.LessOrEqual(t, reflect.TypeFor[store.Entity]().Size(), uintptr(16))
	for _, n := range []int{70_000, 100_000, 150_000} {
		before := kit.HeapBytes()
		w := store.NewWorld()
		for range n {
			store.Spawn(w, Crate{})
		}
		w.Flush()
		capacity := w.Stats().Types[0].Cap
		rows := capacity*int(reflect.TypeFor[Crate]().Size()) + (capacity-n)*8 // a spare row has a spare ID
		perEntity := float64(kit.HeapBytes()-before-rows) / float64(n)
		t.Logf("%d entities: %.1f bytes each", w.Len(), perEntity)
		assert.LessOrEqual(t, perEntity, 32.0)
	}
}

func TestEmptyWorldIsUnder4KB(t *testing.T) {
	worlds := make([]*store.World, 1000)
	before := kit.HeapBytes()
	for i := range worlds {
		worlds[i] = store.NewWorld()
	}
	perWorld := (kit.HeapBytes() - before) / len(worlds)
	t.Logf("%d bytes", perWorld)
	assert.Less(t, perWorld, 4096)
	runtime.KeepAlive(worlds)
}

func TestWarmFrameDoesNotAllocate(t *testing.T) {
	w := store.NewWorld()
	spawnPlayers(w, 100)
	kit.NoAllocs(t, func() {
		for p := range store.EachEntity[Player](w) {
			w.Despawn(p.ID)
			boss := store.Spawn(w, Boss{Title: "holds pointers"})
			sidecar.Attach(w, boss.ID(), Mount{1})
			sidecar.Attach(w, store.Spawn(w, Player{}).ID(), Mount{store.RefOf(p).ID().Compare(boss.Get(w).ID)})
		}
		store.Of[Crate](w).SpawnN(50, func(i int, c *Crate) { c.Position.X = float64(i) })
		for id := range w.All() {
			sidecar.Detach[Mount](w, id)
		}
		store.Of[Crate](w).Clear()
		store.Of[Boss](w).Clear()
		w.Flush()
	})
}

func TestTakingTheFirstAgainAndAgain(t *testing.T) {
	w := store.NewWorld()
	crates, taken := store.Of[Crate](w), 0
	for range 2 {
		crates.SpawnN(300_000, nil)
		for c := crates.First(); c != nil; c = crates.First() {
			w.Despawn(c.ID)
			taken++
		}
		w.Flush()
	}
	assert.Equal(t, 600_000, taken)
}
