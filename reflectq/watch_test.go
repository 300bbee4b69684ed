package reflectq_test

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"runtime"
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
	Life int

	LifeInline struct {
		store.Entity
		Life Life
	}
	LifeInColumn struct {
		store.Entity
		Life *Life `entity:"column"`
	}
	LifeInSidecar struct {
		store.Entity
		Life *Life `entity:"sidecar"`
	}
)

func told[F any](c reflectq.Change[F]) string {
	text := func(p *F) string {
		if p == nil {
			return "none"
		}
		return fmt.Sprint(*p)
	}
	return text(c.Old) + ">" + text(c.New)
}

func changes[F any](x *reflectq.Watcher[F]) (list []string) {
	for c := range x.Changes() {
		list = append(list, told(c))
	}
	return list
}

func spawnLives(w *store.World, n int) (list []store.ID) {
	for i := range n {
		list = append(list, store.Spawn(w, LifeInline{Life: Life(i)}).ID())
	}
	return list
}

func TestAWatcherSeesPlainWritesWhereverTheFragmentLies(t *testing.T) {
	kit.Worlds(t, func(t *testing.T, w *store.World) {
		x := reflectq.Watch[Life](w)
		assert.Empty(t, changes(x))
		all := []store.ID{w.SpawnAny(LifeInColumn{Life: new(Life(1))}), w.SpawnAny(LifeInSidecar{Life: new(Life(2))}), w.SpawnAny(LifeInline{Life: 3})}
		assert.ElementsMatch(t, []string{"none>1", "none>2", "none>3"}, changes(x))
		for i, id := range all {
			*reflectq.Get[Life](w, id) *= 10
			w.Flush()
			for c := range x.Changes() {
				assert.Equal(t, id, c.ID)
				assert.Same(t, reflectq.Get[Life](w, id), c.New)
				assert.Equal(t, Life(i+1), *c.Old)
				*c.New++
			}
			assert.Equal(t, []string{fmt.Sprintf("%d0>%d1", i+1, i+1)}, changes(x), "what the body wrote")
		}
		*reflectq.Get[Life](w, all[0]) = 0
		sidecar.Detach[Life](w, all[1])
		w.Despawn(all[2])
		got := changes(x)
		assert.ElementsMatch(t, []string{"21>none", "31>none"}, got[:2])
		assert.Equal(t, []string{"11>0"}, got[2:])
	})
}

func TestAWatcherIgnoresWhatIsNoChange(t *testing.T) {
	kit.Worlds(t, func(t *testing.T, w *store.World) {
		all := spawnLives(w, 3)
		x := reflectq.Watch[LifeInline](w)
		require.Len(t, changes(x), 3)
		w.Despawn(all[0])
		require.Len(t, changes(x), 1)
		w.Despawn(w.SpawnAny(LifeInline{}))
		w.Flush() // moves the last row
		*reflectq.Get[Life](w, all[1]) = 1
		require.NoError(t, w.SetParent(all[1], all[2]))
		assert.Empty(t, changes(x))
	})
}

func TestAWatcherOfWholeEntitiesComparesDeeply(t *testing.T) {
	type Packed struct {
		store.Entity
		Small  bool
		Weight float64
		bags   [][]int
		Keys   map[float64]string
		Where  *Position `entity:"column"`
		Mount  *Mount    `entity:"sidecar"`
		Shared *int
		Any    any
		Act    func()
	}
	kit.Worlds(t, func(t *testing.T, w *store.World) {
		ref := store.Spawn(w, Packed{bags: [][]int{{1}}, Keys: map[float64]string{1: "a"}, Mount: &Mount{}, Shared: new(int), Any: []int{1}, Act: func() {}})
		x := reflectq.Watch[Packed](w)
		require.Len(t, changes(x), 1)
		for i, write := range []func(*Packed){
			func(p *Packed) { p.Weight = math.Copysign(0, -1) },
			func(p *Packed) { p.Weight = math.NaN() },
			func(p *Packed) { p.bags[0][0]++ },
			func(p *Packed) { p.Keys[1] = "b" },
			func(p *Packed) { p.Keys[math.NaN()] = "c" },
			func(p *Packed) { p.Where.X++ },
			func(p *Packed) { p.Mount.Speed++ },
			func(p *Packed) { sidecar.Detach[Mount](w, p.ID) },
			func(p *Packed) { p.Shared = new(int) },
			func(p *Packed) { p.Any = []int{1} },
			func(p *Packed) { p.Act = nil },
			func(p *Packed) { p.Flags = 4 },
		} {
			write(ref.Get(w))
			assert.Len(t, changes(x), 1, "write %d", i)
			*ref.Get(w).Shared++
			w.Flush()
			assert.Empty(t, changes(x), "after write %d", i)
		}
		p := ref.Get(w)
		p.Where.X, p.bags[0][0] = 9, 9
		for c := range x.Changes() {
			assert.Equal(t, []any{1.0, 2}, []any{c.Old.Where.X, c.Old.bags[0][0]})
		}
		if kit.PoolsLeak() {
			return
		}
		kit.NoAllocs(t, func() {
			for range x.Changes() {
				continue
			}
		})
	})
}

func TestAWatcherFollowsItsClauses(t *testing.T) {
	w := store.NewWorld()
	all := spawnLives(w, 4)
	for _, child := range all[1:] {
		require.NoError(t, w.SetParent(child, all[0]))
	}
	x := reflectq.Watch[Life](w, reflectq.NoFlags(1), reflectq.ChildOf(all[0]), reflectq.OrderBy(func(a, b *Life) int { return cmp.Compare(*b, *a) }))
	assert.Equal(t, []string{"none>3", "none>2", "none>1"}, changes(x))
	store.Get[store.Entity](w, all[2]).Flags = 1
	*reflectq.Get[Life](w, all[1]), *reflectq.Get[Life](w, all[3]) = 8, 7
	assert.Equal(t, []string{"2>none", "1>8", "3>7"}, changes(x))
	require.NoError(t, w.SetParent(all[1], store.ID{}))
	assert.Equal(t, []string{"8>none"}, changes(x))
}

func TestAWatcherSeesTheWorldReplaced(t *testing.T) {
	kit.Worlds(t, func(t *testing.T, w *store.World) {
		all := spawnLives(w, 3)
		var state snapshot.State
		var file, diff bytes.Buffer
		require.NoError(t, state.Capture(w))
		require.NoError(t, snapshot.Save(&file, w))
		require.NoError(t, snapshot.Diff(&diff, new(snapshot.State), &state))
		x := reflectq.Watch[Life](w)
		for i, back := range []func() error{
			func() error { return state.Restore(w) },
			func() error { return snapshot.Load(&file, w) },
			func() error { return snapshot.Apply(&diff, w) },
		} {
			w.Despawn(all[0])
			w.SpawnAny(LifeInline{Life: 9})
			*reflectq.Get[Life](w, all[2]) = 5
			changes(x)
			require.NoError(t, back())
			want := []string{"9>none", "1>none", "5>none", "none>0", "none>1", "none>2"} // all that a file brings is new
			if i == 0 {
				want = []string{"9>none", "none>0", "5>2"}
			}
			assert.Equal(t, want, changes(x))
		}
		w.Reset()
		assert.Equal(t, []string{"0>none", "1>none", "2>none"}, changes(x))
	})
}

func TestWhatABodyLeavesOutComesNextTime(t *testing.T) {
	for stop := range 4 {
		for _, byPanic := range []bool{false, true} {
			w := store.NewWorld()
			all := spawnLives(w, 3)
			x := reflectq.Watch[Life](w)
			changes(x)
			w.Despawn(all[0])
			w.Despawn(all[1])
			*reflectq.Get[Life](w, all[2]) = 7
			w.SpawnAny(LifeInline{Life: 8})
			var got []string
			func() {
				defer func() { assert.Equal(t, byPanic, recover() != nil) }()
				for c := range x.Changes() {
					if got = append(got, told(c)); len(got) > stop && byPanic {
						panic("in the body")
					} else if len(got) > stop {
						break
					}
				}
			}()
			assert.Equal(t, []string{"0>none", "1>none", "2>7", "none>8"}, append(got, changes(x)...))
		}
	}
}

func TestAWatchersBodyMayChangeTheWorldAndWatchAgain(t *testing.T) {
	w := store.NewWorld()
	all := spawnLives(w, 4)
	x := reflectq.Watch[Life](w)
	var got []string
	for c := range x.Changes() {
		if got = append(got, told(c)); c.ID == all[0] {
			w.Despawn(all[1])
			w.SpawnAny(LifeInline{Life: 9})
		} else {
			got = append(got, changes(x)...)
		}
	}
	assert.Equal(t, []string{"none>0", "none>2", "none>3", "none>9"}, append(got, changes(x)...))
}

func TestWatchersAndGroupsRefuseWhatMakesNoSense(t *testing.T) {
	w := store.NewWorld()
	spawnLives(w, 2)
	key := func(l *Life) Life { return *l }
	reflectq.Parallel(w, 1, func(part *reflectq.Part) {
		lives(w, reflectq.In(part))
		kit.Panics(t, func() { reflectq.Watch[Life](w, reflectq.In(part)) }, "reflectq.Watch[reflectq_test.Life]", "In makes no sense")
		kit.Panics(t, func() { reflectq.GroupBy(w, key, reflectq.In(part)) }, "reflectq.GroupBy", "In makes no sense")
	})
	kit.Panics(t, func() { reflectq.GroupBy(w, key, reflectq.ParentsFirst()) }, "always sorted by ID")
	kit.Panics(t, func() { reflectq.GroupBy[Life, int](w, nil) }, "the key function is nil")
	kit.Panics(t, func() { reflectq.Watch[*Life](w) }, "reflectq.Watch")
	kit.Panics(t, func() { reflectq.Watch[Greeter](w) }, "reflectq.Watch")
	kit.Panics(t, func() {
		for range reflectq.Watch[Life](w).Changes() {
			w.Flush()
		}
	}, "reflectq.Watch[reflectq_test.Life]", "Flush")
}

func TestTrackersDoNotAllocateOnceWarmAndGiveMemoryBack(t *testing.T) {
	w := store.NewWorld()
	all := spawnLives(w, 100_000)
	x, groups := reflectq.Watch[Life](w), reflectq.GroupBy(w, func(l *Life) Life { return *l })
	look := func() {
		for range x.Changes() {
			continue
		}
		groups.Update()
	}
	kit.NoAllocs(t, look)
	kit.NoAllocs(t, func() {
		*reflectq.Get[Life](w, all[0]) ^= 1
		look()
	})
	for _, id := range all[10:] {
		w.Despawn(id)
	}
	for range 2000 { // keys that come and go
		for l := range reflectq.Each[*Life](w) {
			*l += 10
		}
		look()
	}
	with := kit.HeapBytes()
	runtime.KeepAlive(look)
	assert.Less(t, with-kit.HeapBytes(), 20_000)
	runtime.KeepAlive(w)
	runtime.KeepAlive(all)
}
