package replica_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/snapshot"
)

func TestASmallChangeInALargeValueIsASmallPacket(t *testing.T) {
	type large struct {
		Tiles  [64 << 10]byte
		Height []float32
		Counts []int
		Names  []string
		Lookup map[int]int
	}
	random, v := rand.New(rand.NewPCG(1, 2)), large{Lookup: map[int]int{}}
	for i := range 5000 {
		v.Height, v.Counts, v.Names, v.Lookup[i] = append(v.Height, random.Float32()), append(v.Counts, random.IntN(3)), append(v.Names, fmt.Sprint(random.Int())), i
	}
	g, value, l := serving(v)
	assert.Greater(t, g.tick(l), 64<<10)
	for _, acked := range []bool{true, false} {
		if !acked { // a new client, from which no ack has come yet
			l = g.watch()
			store.Of[holder[large]](l.w)
			l.deliver()
		}
		for name, change := range map[string]func(){
			"a byte":     func() { value.Tiles[40_000]++ },
			"both ends":  func() { value.Tiles[0]++; value.Names[len(value.Names)-1] += "x" },
			"longer":     func() { value.Counts[10] += 1000; value.Counts[4000] += 1e6; value.Height[9]++ },
			"a queue":    func() { value.Height = append(value.Height[1:], 2) },
			"an insert":  func() { value.Names = slices.Insert(value.Names, 77, "new") },
			"a long cut": func() { value.Names = slices.Delete(value.Names, 100, 900) },
			"an entry":   func() { value.Lookup[-random.IntN(1000)] = 1; delete(value.Lookup, random.IntN(1000)) },
		} {
			change()
			before := l.bytes
			must(g.server.Update())
			if l.deliver(); acked {
				l.acknowledge()
			}
			assert.Less(t, l.bytes-before, 120, name)
			require.True(t, assert.ObjectsAreEqual(*value, received[large](l)), name)
		}
	}
}

func TestOwnedEntitiesGoFirstAndNothingStarves(t *testing.T) {
	for _, owned := range []int{1, 60} {
		g := newGame()
		all := kit.SpawnMany(g.w, 200, Hero{})
		chest := store.Spawn(g.w, Chest{}).Get(g.w)
		l := g.watch()
		l.packet = l.packet[:200]
		l.peer.Own(all[200-owned:]...)
		for tick := range 1500 {
			for _, id := range all {
				g.hero(id).Position.X++
			}
			for i := range chest.Tiles {
				chest.Tiles[i] = byte(tick * i)
			}
			must(g.server.Update())
			must(l.client.Receive(l.next())) // one packet for each tick
			if l.acknowledge(); owned == 1 {
				require.Equal(t, g.server.Tick(), l.client.Tick(l.hero(all[199]).ID))
			}
		}
		assert.Equal(t, 201, l.w.Len())
		assert.Greater(t, l.client.Complete(), uint64(1000), "%d owned", owned)
	}
}

func TestALargeEntityThatKeepsChangingGetsThroughLoss(t *testing.T) {
	g, value, l := serving([20_000]byte{})
	random := rand.NewChaCha8([32]byte{})
	for range 100 {
		_, _ = random.Read(value[:])
		must(g.server.Update())
		for packet := l.next(); len(packet) > 0; packet = l.next() {
			if random.Uint64()%10 >= 3 {
				must(l.client.Receive(packet))
			}
		}
		l.acknowledge()
	}
	assert.Greater(t, l.client.Tick(store.Of[holder[[20_000]byte]](l.w).First().ID), uint64(90))
}

func TestMemoryIsBoundedWithoutAcks(t *testing.T) {
	g := newGame()
	all := kit.SpawnMany(g.w, 100, Hero{})
	chest, l := store.Spawn(g.w, Chest{}).ID(), g.watch()
	play := func(ticks int) int {
		for tick := range ticks {
			g.w.Despawn(all[tick%100])
			all[tick%100] = g.spawn(Hero{Name: strings.Repeat("x", 50)})
			for _, id := range all {
				g.hero(id).Position.X++
			}
			store.Get[Chest](g.w, chest).Tiles[tick%1000]++
			g.w.Flush()
			must(g.server.Update())
			l.deliver()
			require.Equal(t, g.server.Tick(), l.client.Tick(l.hero(all[0]).ID))
		}
		return kit.HeapBytes()
	}
	warm := play(400)
	assert.Less(t, play(1200)-warm, 500_000)
	assert.Equal(t, 101, l.w.Len())
	assert.Equal(t, g.server.Tick(), l.client.Complete())
}

func TestMaxBytesBoundsTheClient(t *testing.T) {
	g := newGame()
	l := g.watch(snapshot.MaxBytes(100_000))
	for range 300 { // what comes and goes does not add up
		id := store.Spawn(g.w, Chest{Log: make([]int32, 100)}).ID()
		g.tick(l)
		g.w.Despawn(id)
	}
	kit.SpawnMany(g.w, 1000, Hero{})
	kit.Panics(t, func() { g.tick(l) }, "over 100000 bytes", "snapshot.MaxBytes")
	assert.Less(t, l.w.Len(), 300)
}
