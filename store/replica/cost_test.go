package replica_test

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/replica"
)

type (
	tile struct { // which has a byte of padding
		Kind   uint8
		Damage uint16
	}
	chunk[T any] struct {
		store.Entity `entity:"name=Chunk"`
		Tiles        T
	}
	// A counted tells how often it is marshalled.
	counted struct{ N int }
)

var marshalled int

func (c counted) MarshalText() ([]byte, error) {
	marshalled++
	return fmt.Append(nil, c.N), nil
}

func (c *counted) UnmarshalText(text []byte) error {
	_, err := fmt.Sscan(string(text), &c.N)
	return err
}

func chunks[T any](n int, tiles T) *game {
	w := store.NewWorld()
	kit.SpawnMany(w, n, chunk[T]{Tiles: tiles})
	g := &game{w, replica.NewServer(w)}
	g.tick()
	return g
}

func TestAnUpdateEncodesOnlyWhatDiffers(t *testing.T) {
	g := chunks(100, map[string][]counted{"a": {{1}, {2}}})
	l := connect(g.server, store.NewWorld(store.Like(g.w)))
	l.peer.SeeAll()
	g.tick(l)
	marshalled = 0
	g.tick(l)
	assert.Zero(t, marshalled)

	first := store.Of[chunk[map[string][]counted]](g.w).First()
	first.Tiles["a"][1].N = 7
	g.tick(l)
	assert.Less(t, marshalled, 20)
	assert.Equal(t, first.Tiles, store.Get[chunk[map[string][]counted]](l.w, l.client.Local(first.ID)).Tiles)
}

func idleUpdate[T any](tiles T) func(*testing.B) {
	return func(b *testing.B) {
		g := chunks(1024, tiles)
		watcher := reflectq.Watch[chunk[T]](g.w)
		kit.Race(b, 1024, func() { watcher.Changes()(func(reflectq.Change[chunk[T]]) bool { return true }) }, func() { g.tick() })
	}
}

// BenchmarkIdleUpdate times an Update that finds no change against a watcher that finds none.
func BenchmarkIdleUpdate(b *testing.B) {
	b.Run("padded array", idleUpdate([1024]tile{}))
	b.Run("slice", idleUpdate(make([]uint32, 1024)))
	b.Run("slices in a slice", idleUpdate(slices.Repeat([][]tile{make([]tile, 32)}, 32)))
	b.Run("strings", idleUpdate(slices.Repeat([]string{"grass"}, 256)))
	b.Run("map", idleUpdate(map[int]tile{1: {}, 2: {}, 3: {}, 4: {}}))
	b.Run("times", idleUpdate([16]time.Time{}))
}

func TestLargeEntitiesCostUnderThreeTimesTheirSizeOnABadLine(t *testing.T) {
	const count, size = 500, 16 << 10
	for _, line := range []struct {
		delay, packet int
		hasInputs     bool
	}{{0, 1200, false}, {3, 1200, true}, {1, 500, false}, {0, 200, true}} {
		m := newMatch(1)
		kit.SpawnMany(m.w, count, chunk[[size]byte]{})
		s := m.join(0.1, line.delay)
		s.packet = make([]byte, line.packet)
		arrived := store.Of[chunk[[size]byte]](s.w)
		for m.now < 1500 && arrived.Len() < count {
			m.tick(func(s *seat) { s.playInputs() }, func(s *seat) {
				if line.hasInputs {
					replica.SendInput(s.client, Move{})
				}
			})
		}
		t.Logf("%+v: %.2f times their size in %d ticks", line, float64(s.peer.Stats().Sent)/count/size, m.now)
		assert.Equal(t, count, arrived.Len())
		assert.Less(t, s.peer.Stats().Sent, uint64(3*count*size))
	}
}

// revertChildren returns a function that despawns and reverts each of a parent's children on a client.
func revertChildren(n int) func() {
	g := newGame()
	parent, children := g.spawn(Hero{}), kit.SpawnMany(g.w, n, Hero{})
	for _, child := range children {
		must(g.w.SetParent(child, parent))
	}
	l := g.watch()
	g.tick(l)
	return func() {
		for _, child := range children {
			local := l.client.Local(child)
			l.w.Despawn(local)
			l.client.Revert(local)
		}
		l.w.Flush()
	}
}

func TestRevertingEachChildAllocatesInProportion(t *testing.T) {
	assert.Less(t, kit.Allocated(revertChildren(2000)), 15*kit.Allocated(revertChildren(200)))
}

func BenchmarkRevertChildren(b *testing.B) {
	for _, n := range []int{200, 2000, 20_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for revert := revertChildren(n); b.Loop(); {
				revert()
			}
		})
	}
}

// BenchmarkOwnedChain sends entities that each refer to the next, or to the one before.
func BenchmarkOwnedChain(b *testing.B) {
	for _, step := range []int{1, -1} {
		for _, n := range []int{1500, 15_000} {
			b.Run(fmt.Sprintf("step=%d/n=%d", step, n), func(b *testing.B) {
				g := newGame()
				chain := kit.SpawnMany(g.w, n, Hero{})
				for i, id := range chain {
					g.hero(id).Target = chain[min(max(i+step, 0), n-1)]
				}
				for b.Loop() {
					l := g.join()
					l.peer.Own(chain...)
					g.tick(l)
				}
			})
		}
	}
}

// growth returns by how much the heap grows over some calls of a function, once it has had as many.
func growth(calls int, f func()) int {
	for range calls {
		f()
	}
	before := kit.HeapBytes()
	for range calls {
		f()
	}
	defer runtime.KeepAlive(f)
	return kit.HeapBytes() - before
}

func TestJoiningAgainLeaksNothing(t *testing.T) {
	g := newGame()
	id, l := g.spawn(Hero{Stash: []string{"gem"}}), g.join()
	defer runtime.KeepAlive(replica.Remember[Hero](l.client, 4))
	assert.Less(t, growth(1000, func() {
		l.peer.Leave()
		l.client.Reset()
		l.peer = g.server.Join()
		l.peer.Own(id)
		g.tick(l)
	}), 20_000)
}

func TestMemoryIsLevelWithoutAcksWhileEntitiesComeAndGo(t *testing.T) {
	for _, hears := range []bool{true, false} {
		g := newGame()
		g.server = replica.NewServer(g.w, talk)
		l := g.watch(talk)
		g.tick(l)
		var living []store.ID
		text := strings.Repeat("x", 100)
		assert.Less(t, growth(20_000, func() {
			living = append(living, g.spawn(Hero{Stash: []string{"gem"}}))
			if len(living) > 3 {
				g.w.Despawn(living[0])
				living = slices.Delete(living, 0, 1)
			}
			g.w.Flush()
			g.tick()
			l.peer.Own(living[0])
			_, _ = l.peer.Send(Note{Text: text, About: living[0]}), l.client.Send(Note{Text: text}) // until the backlog is full
			_, _ = l.peer.SendUnreliable(Ping{}), l.client.SendUnreliable(Ping{})
			for packet := l.next(); len(packet) > 0; packet = l.next() {
				if hears {
					must(l.client.Receive(packet))
				}
			}
			l.client.Messages()(func(any) bool { return true })
			l.client.AppendAck(l.ack[:0])
			l.w.Flush()
		}), 200_000, "the client hears: %v", hears)
	}
}
