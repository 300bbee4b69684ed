package store_test

import (
	"math"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/fragment"
	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/sidecar"
	"github.com/entities/entities/store"
)

// The tests here follow the nine rules in docs/rules.md, a sentence at a time.

type (
	Position = fragment.Position
	Mount    struct{ Speed int }
	Player   struct {
		store.Entity
		Position Position
		Score    int
		Mount    *Mount `entity:"sidecar"`
	}
	Crate struct {
		Position Position
		store.Entity
	}
	Boss struct {
		Title string
		Player
	}
)

func spawnPlayers(w *store.World, n int) (refs []store.Ref[Player]) {
	for i := range n {
		refs = append(refs, store.Spawn(w, Player{Score: i + 1, Mount: &Mount{i + 1}}))
	}
	return refs
}

func scores(w *store.World) (all []int) {
	for p := range store.EachEntity[Player](w) {
		all = append(all, p.Score)
	}
	return all
}

func TestRule1NothingMovesBetweenFlushes(t *testing.T) {
	kit.Worlds(t, func(t *testing.T, w *store.World) {
		refs := spawnPlayers(w, 3)
		p, mount := refs[2].Get(w), refs[2].Get(w).Mount
		w.Despawn(refs[0].ID())
		sidecar.Detach[Mount](w, refs[1].ID())
		spawnPlayers(w, 5000)
		store.Of[Player](w).Grow(50_000)
		sidecar.Of[Mount](w).Grow(50_000)
		w.Shrink()
		assert.Same(t, p, refs[2].Get(w))
		assert.Same(t, mount, p.Mount)
		assert.Same(t, mount, sidecar.Of[Mount](w).Get(p.ID))
	})
}

func TestRule1DespawnedStaysReadableAndItsRowIsNotReused(t *testing.T) {
	for name, remove := range map[string]func(*store.World, store.ID){
		"Despawn": func(w *store.World, id store.ID) { w.Despawn(id) },
		"Clear":   func(w *store.World, _ store.ID) { store.Of[Player](w).Clear() },
		"Reset":   func(w *store.World, _ store.ID) { w.Reset() },
	} {
		w := store.NewWorld()
		p := store.Spawn(w, Player{Score: -7, Mount: &Mount{-9}}).Get(w)
		assert.True(t, p.Alive())
		remove(w, p.ID)
		spawnPlayers(w, 100)
		assert.False(t, p.Alive(), name)
		assert.Equal(t, []int{-7, -9}, []int{p.Score, p.Mount.Speed}, name)
	}
}

func TestRule2FlushPacks(t *testing.T) {
	kit.Worlds(t, func(t *testing.T, w *store.World) {
		for i, ref := range spawnPlayers(w, 1000) {
			if i%3 == 0 {
				w.Despawn(ref.ID())
			}
		}
		w.Flush()
		chunks := slices.Collect(store.Of[Player](w).Chunks())
		require.Len(t, chunks, 1)
		assert.Len(t, chunks[0], 666)
		require.Len(t, kit.Keys(sidecar.Of[Mount](w).Chunks()), 1)
		for owners, mounts := range sidecar.Of[Mount](w).Chunks() {
			require.Len(t, mounts, 666)
			for i, id := range owners {
				p := store.Get[Player](w, id)
				assert.Same(t, &mounts[i], p.Mount)
				assert.Equal(t, p.Score, p.Mount.Speed)
			}
		}
	})
}

func TestRule2VacatedMemoryIsZeroed(t *testing.T) {
	for _, n := range []int{3, 100} { // within the first block, and with overflow
		w := store.NewWorld()
		refs := spawnPlayers(w, n)
		last, mount := refs[n-1].Get(w), refs[n-1].Get(w).Mount
		w.Despawn(refs[0].ID())
		w.Flush()
		assert.Zero(t, *last)
		assert.Zero(t, *mount)
	}
}

func TestRule2FlushTouchesOnlyWhatChanged(t *testing.T) {
	w := store.NewWorld()
	refs := spawnPlayers(w, 1000)
	w.Flush()
	var before []*Player
	for _, ref := range refs {
		before = append(before, ref.Get(w))
	}
	w.Despawn(refs[10].ID())
	w.Flush()
	moved := 0
	for i, ref := range refs {
		if p := ref.Get(w); p != nil && p != before[i] {
			moved++
		}
	}
	assert.Equal(t, 1, moved)
}

func TestRule2WorldNeverFlushedIsCorrectButGrows(t *testing.T) {
	w := store.NewWorld()
	for range 500 {
		w.Despawn(spawnPlayers(w, 2)[0].ID())
	}
	assert.Equal(t, slices.Repeat([]int{2}, 500), scores(w))
	assert.GreaterOrEqual(t, w.Stats().Pending, 1000)
	require.NoError(t, w.Check())
	w.Flush()
	assert.Zero(t, w.Stats().Pending)
}

func TestRule3ChangesShowAtOnce(t *testing.T) {
	w := store.NewWorld()
	refs := spawnPlayers(w, 3)
	w.Despawn(refs[0].ID())
	sidecar.Detach[Mount](w, refs[1].ID())
	assert.Nil(t, refs[0].Get(w))
	assert.Equal(t, []int{2, 3}, scores(w))
	assert.Equal(t, 2, store.Of[Player](w).First().Score)
	assert.Equal(t, []int{2, 2, 1, 1}, []int{
		w.Len(), store.Of[Player](w).Len(), sidecar.Of[Mount](w).Len(), reflectq.Count(w, reflectq.With[Mount]()),
	})
}

// loops has every kind of loop, each over all the players of spawnPlayers.
var loops = map[string]func(w *store.World, body func(store.ID) bool){
	"EachEntity": func(w *store.World, body func(store.ID) bool) {
		store.EachEntity[Player](w)(func(p *Player) bool { return body(p.ID) })
	},
	"World.All": func(w *store.World, body func(store.ID) bool) {
		w.All()(func(id store.ID, _ any) bool { return body(id) })
	},
	"Pool.All": func(w *store.World, body func(store.ID) bool) {
		sidecar.Of[Mount](w).All()(func(id store.ID, _ *Mount) bool { return body(id) })
	},
	"Each": func(w *store.World, body func(store.ID) bool) { reflectq.Each[store.ID](w)(body) },
	"Each of pointers": func(w *store.World, body func(store.ID) bool) {
		reflectq.Each[*store.Entity](w)(func(e *store.Entity) bool { return body(e.ID) })
	},
	"EachView of many pointers": func(w *store.World, body func(store.ID) bool) {
		type wide struct{ A, B, C, D, E, F *store.Entity }
		reflectq.EachView[wide](w)(func(v wide) bool { return body(v.F.ID) })
	},
	"Each with flags": func(w *store.World, body func(store.ID) bool) {
		reflectq.Each[store.ID](w, reflectq.NoFlags(1))(body)
	},
	"EachWith a sidecar": func(w *store.World, body func(store.ID) bool) {
		reflectq.EachWith[*Mount, store.ID](w)(func(_ *Mount, id store.ID) bool { return body(id) })
	},
	"EachView of pointers": func(w *store.World, body func(store.ID) bool) {
		reflectq.EachView[struct{ *Player }](w)(func(v struct{ *Player }) bool { return body(v.ID) })
	},
	"EachView of values": func(w *store.World, body func(store.ID) bool) {
		reflectq.EachView[struct{ Player }](w)(func(v struct{ Player }) bool { return body(v.ID) })
	},
}

func forEachLoop(t *testing.T, test func(t *testing.T, w *store.World, loop func(body func(store.ID) bool))) {
	for name, loop := range loops {
		t.Run(name, func(t *testing.T) {
			kit.Worlds(t, func(t *testing.T, w *store.World) {
				test(t, w, func(body func(store.ID) bool) { loop(w, body) })
			})
		})
	}
}

func TestRule4LoopVisitsThoseAliveAtItsStartAndAtTheirTurn(t *testing.T) {
	forEachLoop(t, func(t *testing.T, w *store.World, loop func(func(store.ID) bool)) {
		refs := spawnPlayers(w, 200)
		var got, want []int
		loop(func(id store.ID) bool {
			score := store.Get[Player](w, id).Score
			got = append(got, score)
			w.Despawn(refs[score].ID()) // the next one
			w.Despawn(id)
			spawnPlayers(w, 2)
			return true
		})
		for score := 1; score < 200; score += 2 {
			want = append(want, score)
		}
		assert.Equal(t, want, got)
	})
}

func TestRule4NeverOneSpawnedSinceInATypeNotYetReached(t *testing.T) {
	for _, name := range []string{"World.All", "Each", "Each of pointers", "EachView of many pointers"} {
		w := store.NewWorld()
		want := []store.ID{store.Spawn(w, Crate{}).ID(), store.Spawn(w, Player{}).ID()}
		var got []store.ID
		loops[name](w, func(id store.ID) bool {
			got = append(got, id)
			for range 3 {
				store.Spawn(w, Player{})
				store.Spawn(w, Boss{})
				assert.Equal(t, w.Len(), reflectq.Count(w))
			}
			return true
		})
		assert.Equal(t, want, got, name)
	}
}

func TestRule4FlagsAndSidecarsAreTestedAtTheEntitysTurn(t *testing.T) {
	w := store.NewWorld()
	refs := spawnPlayers(w, 5)
	refs[3].Get(w).Flags.Set(1)
	var got []int
	for p := range reflectq.Each[*Player](w, reflectq.NoFlags(1), reflectq.With[Mount]()) {
		got = append(got, p.Score)
		refs[1].Get(w).Flags.Set(1)
		sidecar.Detach[Mount](w, refs[2].ID())
		refs[3].Get(w).Flags.Unset(1)
	}
	assert.Equal(t, []int{1, 4, 5}, got)
}

func TestRule4ChunkIsARunAliveWhenYielded(t *testing.T) {
	w := store.NewWorld()
	refs := spawnPlayers(w, 10)
	w.Despawn(refs[3].ID())
	var lengths []int
	for chunk := range store.Of[Player](w).Chunks() {
		assert.Equal(t, len(chunk), cap(chunk))
		lengths = append(lengths, len(chunk))
		w.Despawn(refs[6].ID())
		spawnPlayers(w, 1)
	}
	assert.Equal(t, []int{3, 2, 3}, lengths)
	for owners, mounts := range sidecar.Of[Mount](w).Chunks() {
		assert.Equal(t, []int{len(mounts), len(mounts)}, []int{cap(owners), cap(mounts)})
	}
}

func TestRule4LoopsNestAndNeedNoCleanUp(t *testing.T) {
	forEachLoop(t, func(t *testing.T, w *store.World, loop func(func(store.ID) bool)) {
		spawnPlayers(w, 4)
		pairs := 0
		loop(func(store.ID) bool {
			loop(func(store.ID) bool { pairs++; return true })
			loop(func(store.ID) bool { return false })
			return true
		})
		assert.Equal(t, 16, pairs)
		assert.Panics(t, func() { loop(func(store.ID) bool { panic("left early") }) })
		assert.NotPanics(t, w.Flush)
	})
}

func TestRule4LoopThatGoesOnAfterFlushPanics(t *testing.T) {
	forEachLoop(t, func(t *testing.T, w *store.World, loop func(func(store.ID) bool)) {
		for _, more := range []int{1, 2} { // on the last entity too
			spawnPlayers(w, more)
			visits := 0
			kit.Panics(t, func() { loop(func(store.ID) bool { visits++; w.Flush(); return true }) }, "loop over", "after a Flush")
			assert.Equal(t, 1, visits)
		}
		assert.NotPanics(t, func() { loop(func(store.ID) bool { w.Flush(); return false }) })
	})
	w := store.NewWorld()
	spawnPlayers(w, 1)
	kit.Panics(t, func() { store.Of[Player](w).Chunks()(func([]Player) bool { w.Flush(); return true }) }, "after a Flush")
	kit.Panics(t, func() { sidecar.Of[Mount](w).Chunks()(func([]store.ID, []Mount) bool { w.Flush(); return true }) }, "after a Flush")
}

func TestRule4FlushPanicsInsideSpawnNAndParallel(t *testing.T) {
	w := store.NewWorld()
	kit.Panics(t, func() { store.Of[Player](w).SpawnN(1, func(int, *Player) { w.Flush() }) }, "store.Flush", "SpawnN")
	kit.Panics(t, func() { reflectq.Parallel(w, 2, func(*reflectq.Part) { w.Flush() }) }, "store.Flush", "Parallel")
	assert.NotPanics(t, w.Flush)
}

func TestRule5DeadIDStaysDead(t *testing.T) {
	w := store.NewWorld()
	var dead []store.ID
	for _, remove := range []func(){func() { w.Despawn(dead[0]) }, store.Of[Player](w).Clear, w.Reset} {
		dead = append(dead, store.Spawn(w, Player{}).ID())
		remove()
		w.Shrink()
		w.Flush()
	}
	reused := store.Spawn(w, Player{Mount: &Mount{}}).ID()
	assert.Equal(t, "0v4", reused.String())
	for _, id := range dead {
		assertAbsent(t, w, id)
	}
}

func assertAbsent(t *testing.T, w *store.World, id store.ID) {
	t.Helper()
	_, isAny := reflectq.As[any](w, id)
	assert.Equal(t, make([]bool, 5), []bool{
		w.Alive(id), w.Despawn(id), isAny, sidecar.Detach[Mount](w, id), sidecar.CanAttach[Mount](w, id),
	}, "%v", id)
	for _, got := range []any{
		w.Lookup(id), store.Get[Player](w, id), store.Of[Player](w).Get(id), store.Of[Crate](w).Get(id),
		reflectq.Get[Position](w, id), reflectq.Get[Mount](w, id), sidecar.Of[Mount](w).Get(id), sidecar.Attach(w, id, Mount{}),
	} {
		assert.Nil(t, got, "%v", id)
	}
}

func TestRule5SlotOutOfGenerationsIsRetired(t *testing.T) {
	for _, remove := range []func(*store.World, store.ID){
		func(w *store.World, id store.ID) { w.Despawn(id) },
		func(w *store.World, _ store.ID) { w.Reset() },
	} {
		w := store.NewWorld()
		kit.Age(w)
		w.Despawn(store.Spawn(w, Player{}).ID())
		last := store.Spawn(w, Player{}).ID()
		assert.Equal(t, "0v4294967295", last.String())
		remove(w, last)
		assert.Equal(t, "1v1", store.Spawn(w, Player{}).String())
		assert.Equal(t, 1, w.Stats().Retired)
		assertAbsent(t, w, last)
		assertAbsent(t, w, store.ID{})
		assert.NoError(t, w.Check())
	}
}

func TestRule5AnyIDIsSafe(t *testing.T) {
	w := store.NewWorld()
	assertAbsent(t, w, store.ID{})
	w.Despawn(spawnPlayers(w, 2)[1].ID())
	for _, text := range []string{"0v0", "0v2", "1v0", "1v1", "1v2", "2v1", "2147483648v1", "4294967295v4294967295"} {
		var id store.ID
		require.NoError(t, id.UnmarshalText([]byte(text)))
		assertAbsent(t, w, id)
	}
}

func TestRule6TypesByNameThenSliceOrder(t *testing.T) {
	w := store.NewWorld()
	p1, c, b, p2 := store.Spawn(w, Player{}), store.Spawn(w, Crate{}), store.Spawn(w, Boss{}), store.Spawn(w, Player{})
	actor := store.Spawn(w, store.Actor{}) // by its name, not its package's
	want := []store.ID{actor.ID(), b.ID(), c.ID(), p1.ID(), p2.ID()}
	assert.Equal(t, want, slices.Collect(reflectq.Each[store.ID](w, reflectq.With[Position]())))
	assert.Equal(t, want, kit.Keys(w.All()))
}

func TestRule6OrderIgnoresStrictCapacityAndQueries(t *testing.T) {
	play := func(w *store.World, meddle func()) []store.ID {
		for frame := range 20 {
			meddle()
			for i, ref := range spawnPlayers(w, 30) {
				if (i+frame)%3 == 0 {
					w.Despawn(ref.ID())
				}
			}
			w.Flush()
		}
		return slices.Concat(kit.Keys(w.All()), kit.Keys(sidecar.Of[Mount](w).All()))
	}
	w := store.NewWorld(store.Strict())
	assert.Equal(t, play(store.NewWorld(), func() {}), play(w, func() {
		store.Of[Crate](w)
		store.Of[Player](w).Grow(77)
		reflectq.Count(w, reflectq.With[Mount]())
	}))
}

func TestRule7ReadingIsConcurrent(t *testing.T) {
	w := store.NewWorld()
	refs := spawnPlayers(w, 64)
	var readers sync.WaitGroup
	for _, ref := range refs {
		readers.Go(func() {
			for _, loop := range loops {
				visits := 0
				if loop(w, func(store.ID) bool { visits++; return true }); visits != len(refs) {
					t.Errorf("visited %d", visits)
				}
			}
			assert.Zero(t, store.Of[Boss](w).Len()+sidecar.Of[int](w).Len())
			assert.Same(t, &ref.Get(w).Position, reflectq.Get[Position](w, ref.ID()))
			assert.Equal(t, len(refs), w.Stats().Entities)
		})
	}
	readers.Wait()
	for _, ref := range refs {
		readers.Go(func() { reflectq.Get[Mount](w, ref.ID()).Speed += ref.Get(w).Score })
	}
	readers.Wait()
	assert.Equal(t, 128, refs[63].Get(w).Mount.Speed)
}

func TestRule8BugPanicsAndChangesNothing(t *testing.T) {
	type dangling struct {
		store.Entity
		Target *Player
	}
	w := store.NewWorld()
	crate := store.Spawn(w, Crate{}).ID()
	store.Of[Player](w)
	before := w.Stats()
	for message, bug := range map[string]func(){
		"store.Spawn[*store_test.Player]: *store_test.Player is a pointer; use the struct": func() { store.Spawn(w, &Player{}) },
		"store.Get[*store_test.Player]":             func() { store.Get[*Player](w, crate) },
		"store.RefOf[*store_test.Player]":           func() { store.RefOf(new(*Player)) },
		"keep a store.Ref[store_test.Player]":       func() { store.Spawn(w, dangling{}) },
		"store.SpawnAny[*store_test.Player]":        func() { w.SpawnAny(&Player{}) },
		"not an entity; embed store.Entity":         func() { w.SpawnAny(Mount{}) },
		"the type is nil":                           func() { w.SpawnAny(nil) },
		"store.Grow[store_test.Player](-1)":         func() { store.Of[Player](w).Grow(-1) },
		"store.SpawnN[store_test.Player](-1)":       func() { store.Of[Player](w).SpawnN(-1, nil) },
		"would pass the limit of 2147483647 in one": func() { store.Of[Player](w).SpawnN(math.MaxInt, nil) },
		"sidecar.Grow[store_test.Mount](-1)":        func() { sidecar.Of[Mount](w).Grow(-1) },
		"sidecar.Attach[*store_test.Mount]":         func() { sidecar.Attach(w, crate, &Mount{}) },
		"sidecar.Attach[store_test.Mount](0v1): store_test.Crate has no Mount sidecar; " +
			"add the field: Mount *Mount `entity:\"sidecar\"`": func() { sidecar.Attach(w, crate, Mount{}) },
	} {
		kit.Panics(t, bug, message)
		assert.Equal(t, before, w.Stats(), message)
	}
}

var corruptions = map[string]struct {
	corrupt func(p, other *Player)
	finding string
}{
	"zeroed":           {func(p, _ *Player) { *p = Player{} }, "Entity was overwritten"},
	"copied over":      {func(p, other *Player) { *p = *other }, "Entity was overwritten"},
	"ID written":       {func(p, other *Player) { p.ID = other.ID }, "Entity was overwritten"},
	"sidecar nil":      {func(p, _ *Player) { p.Mount = nil }, "sidecar field Mount was set by hand"},
	"sidecar own":      {func(p, _ *Player) { p.Mount = &Mount{} }, "sidecar field Mount was set by hand"},
	"sidecar borrowed": {func(p, other *Player) { p.Mount = other.Mount }, "sidecar field Mount was set by hand"},
}

func TestRule9StoreDoesNotTrustEntityMemory(t *testing.T) {
	for name, c := range corruptions {
		t.Run(name, func(t *testing.T) {
			w := store.NewWorld()
			refs := spawnPlayers(w, 3)
			victim, other := refs[2], refs[1]
			c.corrupt(victim.Get(w), other.Get(w))
			kit.Fails(t, w.Check(), "store_test.Player 2v1", c.finding)
			assert.Contains(t, slices.Collect(reflectq.Each[store.ID](w)), victim.ID())
			assert.Equal(t, 3, reflectq.Get[Mount](w, victim.ID()).Speed)

			w.Despawn(refs[0].ID())
			w.Flush() // moves the victim
			assert.True(t, w.Despawn(victim.ID()))
			w.Flush()
			require.NoError(t, w.Check())
			assert.Equal(t, []int{2, 2, 1}, []int{other.Get(w).Score, other.Get(w).Mount.Speed, sidecar.Of[Mount](w).Len()})
		})
	}
}

func TestRule9StrictFlushPanicsOnWhatCheckFinds(t *testing.T) {
	for _, c := range corruptions {
		w := store.NewWorld(store.Strict())
		refs := spawnPlayers(w, 2)
		c.corrupt(refs[0].Get(w), refs[1].Get(w))
		kit.Panics(t, w.Flush, "Strict", c.finding)
	}
}

func TestRule9StrictCatchesKeptPointers(t *testing.T) {
	w := store.NewWorld(store.Strict())
	ref := spawnPlayers(w, 40)[39]
	kept := ref.Get(w)
	w.Flush()
	assert.Zero(t, *kept)
	kept.Score = 5
	kit.Panics(t, w.Flush, "store_test.Player of 39v1", "before the last Flush", "Ref")

	mount := ref.Get(w).Mount
	w.Flush()
	mount.Speed++
	kit.Panics(t, w.Flush, "store_test.Mount of 39v1")
	w.Flush()
	assert.Equal(t, []int{40, 40}, []int{ref.Get(w).Score, ref.Get(w).Mount.Speed})
}

func TestRule9StaleWriteDoesNotReachALaterEntity(t *testing.T) {
	w := store.NewWorld()
	stale := store.Spawn(w, Player{}).Get(w)
	w.Despawn(stale.ID)
	w.Flush()
	stale.Score = 9
	store.Of[Player](w).SpawnN(1, nil)
	assert.Equal(t, []int{0}, scores(w))
}
