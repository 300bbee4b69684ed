package replica_test

import (
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/sidecar"
	"github.com/entities/entities/store"
)

func TestAShipThatTheClientDespawnedReturnsWithItsGun(t *testing.T) {
	for name, bringBack := range map[string]func(*game, *line, store.ID, store.ID){
		"a change":  func(g *game, l *line, ship, _ store.ID) { g.hero(ship).Position.X++; g.tick(l) },
		"Revert":    func(_ *game, l *line, _, local store.ID) { l.client.Revert(local) },
		"RevertAll": func(_ *game, l *line, _, _ store.ID) { l.client.RevertAll() },
	} {
		g := newGame()
		shell, guns, ship := g.spawn(Hero{}), kit.SpawnMany(g.w, 3, Hero{}), g.spawn(Hero{})
		for _, gun := range guns {
			must(g.w.SetParent(gun, ship))
		}
		must(g.w.SetParent(shell, guns[1]))
		l := g.watch()
		g.tick(l)
		local := l.hero(ship).ID
		l.w.Despawn(local)
		g.tick(l)
		require.Zero(t, l.w.Len())
		bringBack(g, l, ship, local)
		var below []store.ID
		for id := range l.w.Children(l.client.Local(ship)) {
			below = append(below, l.client.Remote(id))
		}
		assert.Equal(t, guns, below, name)
		assert.Equal(t, l.client.Local(guns[1]), l.w.Parent(l.hero(shell).ID), name)
	}
}

func TestRevertUndoesWritesAndKeepsTheClientsOwnFields(t *testing.T) {
	g := newGame()
	parent, id := g.spawn(Hero{}), g.spawn(Hero{Name: "ann", Skills: map[string]int{"bow": 1}, Mount: &Mount{Speed: 2}})
	must(g.w.SetParent(id, parent))
	l := g.watch()
	g.tick(l)
	h := l.hero(id)
	h.Name, h.Skills["bow"], h.Position.X, h.Sprite, h.Stash = "mine", 9, 5, 7, []string{"guess"}
	sidecar.Detach[Mount](l.w, h.ID)
	must(l.w.SetParent(h.ID, store.ID{}))
	l.client.Revert(h.ID)
	l.client.Revert(store.Spawn(l.w, Trap{}).ID())
	assert.Equal(t, []any{"ann", 1, 0.0, 7, 0, 2}, []any{h.Name, h.Skills["bow"], h.Position.X, h.Sprite, len(h.Stash), h.Mount.Speed})
	assert.Equal(t, l.hero(parent).ID, l.w.Parent(h.ID))
}

func TestDiedTellsADeathFromLeavingSight(t *testing.T) {
	g := newGame()
	all, l := []store.ID{g.spawn(Hero{Name: "dies"}), g.spawn(Hero{Name: "leaves"}), g.spawn(Hero{Name: "is replaced"})}, g.join()
	died := map[string]bool{}
	reflectq.OnRemove(l.w, func(id store.ID, h *Hero) { died[h.Name] = l.client.Died(id) })
	l.peer.See(all)
	g.tick(l)
	local := l.hero(all[0]).ID
	g.w.Despawn(all[0])
	g.w.Despawn(all[2])
	l.peer.See([]store.ID{g.spawn(Hero{})})
	g.tick(l)
	assert.Equal(t, map[string]bool{"dies": true, "leaves": false, "is replaced": true}, died)
	assert.False(t, l.client.Died(local), "outside the hooks")
}

func TestManyChildrenAndReferencesEndUpRight(t *testing.T) {
	g := newGame()
	parent, children := g.spawn(Hero{}), kit.SpawnMany(g.w, 1000, Hero{})
	for _, child := range slices.Backward(children) {
		must(g.w.SetParent(child, parent))
		g.hero(parent).Friends = append(g.hero(parent).Friends, store.RefTo[Hero](child))
	}
	l := g.watch()
	l.peer.Own(parent)
	g.tick(l)
	got := slices.Collect(l.w.Children(l.hero(parent).ID))
	require.Len(t, got, 1000)
	for i, child := range got {
		require.Equal(t, children[999-i], l.client.Remote(child))
		require.Equal(t, child, l.hero(parent).Friends[i].ID())
	}
}

func TestALongSilenceCostsAPeerNoMoreThanAFixedAmount(t *testing.T) {
	c := newCrowd(60_000, 1, 1000)
	l := c.lines[0]
	play := func(from, to int) int {
		for first := from; first < to; first += 30 {
			must(c.server.Update())
			l.peer.See(c.ids[first:][:inSight])
			for len(l.next()) > 0 { //nolint:revive // all is lost
			}
		}
		return kit.HeapBytes()
	}
	warm := play(0, 15_000)
	assert.Less(t, play(15_000, 59_000)-warm, 100_000)
	for range 3 {
		must(c.server.Update())
		l.drain()
	}
	assert.Equal(t, inSight, l.w.Len())
	assert.Equal(t, c.server.Tick(), l.client.Complete())
}

func TestAPeerHoldsAtMost64BytesForEachEntity(t *testing.T) {
	const peers = 32
	for _, drift := range []int{0, 1} {
		c := newCrowd(10_000, peers, 1)
		c.drift = drift
		for range 150 {
			c.tick(1)
		}
		before := kit.HeapBytes()
		for _, l := range c.lines {
			l.peer = nil
		}
		assert.LessOrEqual(t, (before-kit.HeapBytes())/peers/inSight, 64)
		runtime.KeepAlive(c)
	}
}

func TestMoreLargeEntitiesThanAPeerKeepsGetThroughLoss(t *testing.T) {
	g, random := newGame(), rand.New(rand.NewPCG(1, 2))
	chests, l := kit.SpawnMany(g.w, 2000, Chest{}), g.watch()
	for tick := 0; tick < 5 || l.client.Complete() < 5; tick++ {
		require.Less(t, tick, 60)
		for _, id := range chests[:2000*min(1, max(0, 5-tick))] {
			store.Get[Chest](g.w, id).Tiles[tick]++
		}
		must(g.server.Update())
		for n, packet := 0, l.next(); len(packet) > 0; n, packet = n+1, l.next() {
			if tick == 0 && n == 0 {
				assert.Equal(t, 2000, l.peer.Stats().Waiting)
			}
			if random.IntN(5) > 0 {
				must(l.client.Receive(packet))
			}
		}
		l.acknowledge()
	}
	for _, id := range chests {
		require.Equal(t, store.Get[Chest](g.w, id).Tiles, store.Get[Chest](l.w, l.client.Local(id)).Tiles)
	}
}

func TestNewsThatMakesACycleForAWhileIsPutRight(t *testing.T) {
	g := newGame()
	a, b, l := g.spawn(Hero{}), g.spawn(Hero{}), g.watch()
	must(g.w.SetParent(b, a))
	g.tick(l)
	must(g.w.SetParent(b, store.ID{}))
	must(g.w.SetParent(a, b))
	g.hero(b).Name = strings.Repeat("x", 300) // so that it comes in pieces, after a
	l.packet = l.packet[:200]
	g.tick(l)
	assert.Equal(t, []store.ID{l.hero(b).ID, {}}, []store.ID{l.w.Parent(l.hero(a).ID), l.w.Parent(l.hero(b).ID)})
}

func TestALongListOfReferencesFollowsASightThatChangesWithinATick(t *testing.T) {
	g := newGame()
	id, friends, l := g.spawn(Hero{}), kit.SpawnMany(g.w, 50, Hero{}), g.join()
	for _, friend := range friends {
		g.hero(id).Friends = append(g.hero(id).Friends, store.RefTo[Hero](friend))
	}
	for n := range 10 {
		if n%3 == 0 {
			must(g.server.Update())
		}
		l.peer.See(append(slices.Clone(friends[:n+1]), id))
		l.drain()
		assert.Equal(t, l.hero(friends[n]).ID, l.hero(id).Friends[n].ID())
		assert.Zero(t, l.hero(id).Friends[n+1])
	}
}
