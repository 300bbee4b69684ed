package model

import (
	"context"
	"errors"
	"math/rand/v2"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"sync"
	"testing"
	"weak"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/sidecar"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/snapshot"
)

// A churn keeps a world of steady size in constant change, with every feature in use.
type churn struct {
	w      *store.World
	ring   [64]store.ID
	random *rand.Rand
	spent  int // hooks run
}

func newChurn(options ...store.Option) *churn {
	c := &churn{w: store.NewWorld(options...), random: rand.New(rand.NewPCG(1, 2))}
	reflectq.OnRemove(c.w, func(store.ID, *Gear) { c.spent++ })
	return c
}

func (c *churn) frame(n int) {
	slot, other := &c.ring[n%len(c.ring)], c.ring[c.random.IntN(len(c.ring))]
	c.w.Despawn(*slot)
	switch label := strconv.Itoa(n); n % 3 {
	case 0:
		*slot = store.Spawn(c.w, Boss{[]int{n}, Unit{Value: Value(n), Gear: &Gear{label}}}).ID()
	case 1:
		*slot = store.Spawn(c.w, Unit{Value: Value(n)}).ID()
		sidecar.Attach(c.w, *slot, Gear{label})
	default:
		*slot = c.w.Clone(other)
		sidecar.Detach[Gear](c.w, other)
	}
	if n%5 == 0 {
		_ = c.w.SetParent(*slot, other) // either may be dead
	}
	c.w.Flush()
}

// intact reports whether every pointer in the world still leads to what was put there.
func (c *churn) intact() bool {
	type view struct {
		Value Value
		Gear  Gear
		Boss  *Boss `entity:"optional"`
	}
	for v := range reflectq.EachView[view](c.w, reflectq.OrderBy(func(a, b *Value) int { return int(*a - *b) })) {
		if v.Gear.Label != strconv.Itoa(int(v.Value)) || v.Boss != nil && v.Boss.Loot[0] != int(v.Value) {
			return false
		}
	}
	return true
}

func TestMillionFramesEndWithFlatMemory(t *testing.T) {
	frames := 1_000_000
	if testing.Short() {
		frames /= 20
	}
	c := newChurn()
	var heap, held int
	for n := range frames {
		if c.frame(n); n == frames/10 {
			heap, held = kit.HeapBytes(), c.w.Stats().Bytes
		}
		if n%1000 == 0 {
			require.True(t, c.intact())
		}
	}
	require.NoError(t, c.w.Check())
	assert.Less(t, kit.HeapBytes()-heap, 64<<10)
	assert.LessOrEqual(t, c.w.Stats().Bytes, held*2)
	assert.LessOrEqual(t, c.w.Stats().Slots, len(c.ring))
	assert.Greater(t, c.spent, frames/2)
}

func TestNothingIsCorruptedUnderConstantCollection(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(1))
	ctx, stop := context.WithCancel(t.Context())
	var collector sync.WaitGroup
	defer collector.Wait()
	defer stop()
	collector.Go(func() {
		for ctx.Err() == nil {
			runtime.GC()
			runtime.Gosched()
		}
	})
	for _, c := range []*churn{newChurn(), newChurn(store.Strict())} {
		var state snapshot.State
		for n := range 1500 {
			switch c.frame(n); n % 50 {
			case 10:
				require.NoError(t, errors.Join(state.Capture(c.w), state.Restore(c.w)))
			case 20:
				require.NoError(t, through(snapshot.Save)(c.w, c.w))
			case 30:
				c.w.Shrink()
			}
			require.True(t, c.intact())
		}
		require.NoError(t, c.w.Check())
	}
}

func TestDespawnedDataIsCollected(t *testing.T) {
	type (
		payload struct{ Data []byte }
		holder  struct {
			store.Entity
			Own  []byte
			Side *payload `entity:"sidecar"`
		}
	)
	for name, remove := range map[string]func(*store.World, []store.ID){
		"Despawn": func(w *store.World, all []store.ID) {
			for _, id := range all {
				w.Despawn(id)
			}
		},
		"Reset": func(w *store.World, _ []store.ID) { w.Reset() },
		"Load":  func(w *store.World, _ []store.ID) { require.NoError(t, through(snapshot.Save)(store.NewWorld(), w)) },
	} {
		kit.Worlds(t, func(t *testing.T, w *store.World) {
			var watched []weak.Pointer[byte]
			data := func() []byte {
				b := make([]byte, 64)
				watched = append(watched, weak.Make(&b[0]))
				return b
			}
			reflectq.OnRemove(w, func(store.ID, *payload) {})
			var all []store.ID
			for i := range 100 {
				all = append(all, store.Spawn(w, holder{Own: data(), Side: &payload{data()}}).ID())
				sidecar.Attach(w, all[i], payload{data()})
			}
			reflectq.Count(w, reflectq.OrderBy(func(_, _ *payload) int { return 0 }))
			w.Flush()
			remove(w, all)
			w.Flush()
			runtime.GC()
			runtime.GC()
			assert.Empty(t, slices.DeleteFunc(watched, func(p weak.Pointer[byte]) bool { return p.Value() == nil }), name)
		})
	}
}
