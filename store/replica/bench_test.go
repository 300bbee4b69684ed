package replica_test

import (
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/replica"
)

type Foothold struct{ X, Y float32 }

type Walker struct {
	store.Entity
	Position Foothold
	Health   int32
	Name     string
	Route    [8]float64 `entity:"nosync"`
}

// A crowd is a server whose peers each see 300 entities, of which every nth moves in a tick.
type crowd struct {
	w       *store.World
	server  *replica.Server
	ids     []store.ID
	walkers []*Walker
	lines   []*line
	nth     int
	drift   int // by how many entities what a peer sees shifts in a tick
}

const inSight = 300

func newCrowd(entities, peers, nth int) *crowd {
	c := &crowd{w: store.NewWorld(), nth: nth}
	store.Of[Walker](c.w).SpawnN(entities, func(_ int, u *Walker) { c.ids, c.walkers = append(c.ids, u.ID), append(c.walkers, u) })
	c.server = replica.NewServer(c.w)
	for range peers {
		c.lines = append(c.lines, connect(c.server, store.NewWorld(store.Like(c.w))))
	}
	for range 30 {
		c.tick(1)
	}
	return c
}

func (c *crowd) tick(goroutines int) {
	for i := int(c.server.Tick()) % c.nth; i < len(c.walkers); i += c.nth {
		c.walkers[i].Position.X++
	}
	must(c.server.Update())
	if goroutines == 1 {
		c.serve(0, len(c.lines))
		return
	}
	var all sync.WaitGroup
	for g := range goroutines {
		all.Go(func() { c.serve(g*len(c.lines)/goroutines, (g+1)*len(c.lines)/goroutines) })
	}
	all.Wait()
}

func (c *crowd) serve(from, to int) {
	for p := from; p < to; p++ {
		first := (p*inSight + c.drift*int(c.server.Tick())) % (len(c.ids) - inSight)
		c.lines[p].peer.See(c.ids[first:][:inSight])
		c.lines[p].drain()
	}
}

// BenchmarkTick is the work of the server and of all its clients.
func BenchmarkTick(b *testing.B) {
	for _, test := range []struct{ entities, peers, nth, drift, goroutines int }{
		{20_000, 64, 10, 0, 1}, {20_000, 64, 10, 3, 1}, {20_000, 64, 1, 0, 1}, {200_000, 640, 10, 0, 1}, {200_000, 640, 10, 0, runtime.GOMAXPROCS(0)},
	} {
		b.Run(fmt.Sprintf("n=%d/peers=%d/moving=%d%%/drift=%d/goroutines=%d", test.entities, test.peers, 100/test.nth, test.drift, test.goroutines), func(b *testing.B) {
			c := newCrowd(test.entities, test.peers, test.nth)
			c.drift = test.drift
			c.tick(1)
			before := c.lines[0].bytes
			for b.Loop() {
				c.tick(test.goroutines)
			}
			b.ReportMetric(float64(c.lines[0].bytes-before)/float64(b.N), "B/peer")
		})
	}
}

// withInputsAndHistories returns a tick in which each client also sends an input, and both ends remember positions.
func (c *crowd) withInputsAndHistories() func() {
	histories := []*replica.History[Foothold]{replica.Remember[Foothold](c.server, 16)}
	for _, l := range c.lines {
		histories = append(histories, replica.Remember[Foothold](l.client, 16))
	}
	return func() {
		for _, l := range c.lines {
			l.client.Advance(1)
			replica.SendInput(l.client, Move{DX: 1})
			for range replica.Inputs[Move](l.peer) { //nolint:revive // playing them is the game's cost
			}
		}
		c.tick(1)
		runtime.KeepAlive(histories) // or they would stop recording
	}
}

// BenchmarkBusyTick is one in which everything moves and each sight shifts.
func BenchmarkBusyTick(b *testing.B) {
	for _, name := range []string{"plain", "inputs and histories"} {
		b.Run(name, func(b *testing.B) {
			c := newCrowd(20_000, 64, 1)
			c.drift = 1
			tick := func() { c.tick(1) }
			if name != "plain" {
				tick = c.withInputsAndHistories()
			}
			for range 200 {
				tick()
			}
			for b.Loop() {
				tick()
			}
		})
	}
}

// BenchmarkUpdate is one scan of 20,000 entities that have not changed, of ever more types.
func BenchmarkUpdate(b *testing.B) {
	for _, sidecars := range []bool{false, true} {
		for _, kinds := range []int{10, 100, 1000} {
			b.Run(fmt.Sprintf("sidecars=%v/types=%d", sidecars, kinds), func(b *testing.B) {
				server := replica.NewServer(kit.Mixed(20_000, kit.Kinds(kinds, sidecars)))
				must(server.Update())
				for b.Loop() {
					must(server.Update())
				}
			})
		}
	}
}

// BenchmarkUpdateBare is that for a type whose sidecars, slices and maps are all nil.
func BenchmarkUpdateBare(b *testing.B) {
	g := newGame()
	kit.SpawnMany(g.w, 20_000, Hero{})
	g.tick()
	for b.Loop() {
		g.tick()
	}
}

// BenchmarkMemory reports what a peer that sees 300 entities holds, what its client does besides the world, and what the server does for an entity.
func BenchmarkMemory(b *testing.B) {
	const entities, peers = 200_000, 640
	for b.Loop() {
		c := newCrowd(entities, peers, 10)
		freed := func(per int, unit string, drop func(l *line)) {
			before := kit.HeapBytes()
			for _, l := range c.lines {
				drop(l)
			}
			b.ReportMetric(float64(before-kit.HeapBytes())/float64(per), unit)
		}
		freed(peers, "B/peer", func(l *line) { l.peer = nil })
		freed(peers, "B/client", func(l *line) { l.client = nil })
		freed(entities, "B/entity", func(*line) { c.server = nil })
		runtime.KeepAlive(c)
	}
}

func TestWarmTickDoesNotAllocate(t *testing.T) {
	if kit.PoolsLeak() {
		t.Skip("the working memory is pooled")
	}
	c := newCrowd(2000, 4, 10)
	kit.NoAllocs(t, func() { c.tick(1) })

	g := newGame()
	hero := store.Spawn(g.w, Hero{Stash: []string{"gem"}, Mount: &Mount{}, Skills: map[string]int{"bow": 1, "axe": 2}}).Get(g.w)
	store.Spawn(g.w, Chest{})
	hero.Target = hero.ID
	l := g.join()
	l.peer.SeeAll()
	l.peer.Own(hero.ID)
	kit.NoAllocs(t, func() {
		for range 10 {
			hero.Position.X++
			store.Of[Chest](g.w).First().Tiles[7]++
			g.tick(l)
		}
	})
}

func TestPeersAreServedInParallel(t *testing.T) {
	c := newCrowd(1000, 8, 3) // so their sights overlap
	c.drift = 7
	for range 40 {
		c.tick(4)
	}
	for _, l := range c.lines {
		assert.Equal(t, inSight, l.w.Len())
		for got := range store.EachEntity[Walker](l.w) {
			assert.Equal(t, store.Get[Walker](c.w, l.client.Remote(got.ID)).Position, got.Position)
		}
	}
}

// BenchmarkBulk has what a client might do in quadratic time, each at two sizes.
func BenchmarkBulk(b *testing.B) {
	family := func(g *game, n int) (parent store.ID, children []store.ID) {
		parent, children = g.spawn(Hero{}), kit.SpawnMany(g.w, n, Walker{})
		for _, child := range slices.Backward(children) {
			must(g.w.SetParent(child, parent))
		}
		return parent, children
	}
	referrer := func(g *game, l *line, n int) []store.ID {
		h, all := g.hero(g.spawn(Hero{Threat: map[store.ID]int{}})), kit.SpawnMany(g.w, n, Walker{})
		for _, id := range all {
			h.Threat[id] = 1
			h.Friends = append(h.Friends, store.RefTo[Hero](id))
		}
		l.peer.Own(h.ID) // so that it does not wait for them
		return all
	}
	for _, test := range []struct {
		name    string
		size    int
		prepare func(g *game, l *line, n int) (change func())
	}{
		{"references", 50_000, func(g *game, l *line, n int) func() { return func() { referrer(g, l, n) } }},
		{"children", 200_000, func(g *game, _ *line, n int) func() { return func() { family(g, n) } }},
		{"parent dies", 200_000, func(g *game, _ *line, n int) func() {
			parent, _ := family(g, n)
			return func() { g.w.Despawn(parent) }
		}},
		{"new parent", 200_000, func(g *game, _ *line, n int) func() {
			_, children := family(g, n)
			return func() {
				parent := g.spawn(Hero{})
				for _, child := range children {
					must(g.w.SetParent(child, parent))
				}
			}
		}},
		{"half die", 50_000, func(g *game, l *line, n int) func() {
			all := referrer(g, l, n)
			return func() {
				for i := 0; i < n; i += 2 {
					g.w.Despawn(all[i])
				}
			}
		}},
		{"reset", 200_000, func(g *game, l *line, n int) func() {
			family(g, n)
			return func() {
				l.client.Reset()
				l.peer = g.server.Join()
			}
		}},
	} {
		for _, n := range []int{test.size / 10, test.size} {
			b.Run(fmt.Sprintf("%s/%d", test.name, n), func(b *testing.B) {
				for range b.N {
					b.StopTimer()
					g := newGame()
					l := g.watch()
					store.Of[Walker](l.w)
					change := test.prepare(g, l, n)
					g.tick(l)
					b.StartTimer()
					change()
					g.tick(l)
				}
			})
		}
	}
}

// BenchmarkManyTypes is the first tick of a world with ten entities of each.
func BenchmarkManyTypes(b *testing.B) {
	for _, kinds := range []int{200, 2000} {
		b.Run(strconv.Itoa(kinds), func(b *testing.B) {
			w := kit.Mixed(10*kinds, kit.Kinds(kinds, false))
			for b.Loop() {
				server := replica.NewServer(w)
				l := connect(server, store.NewWorld(store.Like(w)))
				l.peer.SeeAll()
				must(server.Update())
				l.drain()
			}
		})
	}
}
