package replica_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/store"
)

// onePacket plays a tick in which a line carries only one.
func (g *game) onePacket(l *line) {
	must(g.server.Update())
	must(l.client.Receive(l.next()))
	l.acknowledge()
}

func TestAnEntitysShareFollowsItsWeight(t *testing.T) {
	g := newGame()
	all, l := kit.SpawnMany(g.w, 300, Hero{}), g.watch()
	idle := g.spawn(Hero{})
	g.tick(l)
	l.packet = l.packet[:200]
	weights := []float32{8, 1, 0, float32(math.NaN())}
	l.peer.Prioritize(func(id store.ID) float32 {
		require.NotEqual(t, idle, id)
		return weights[slices.Index(all, id)%4]
	})
	sends, last := make([]float64, 4), map[store.ID]float64{}
	for range 1200 {
		for _, id := range all {
			g.hero(id).Position.X++
		}
		g.onePacket(l)
		for i, id := range all {
			if x := l.hero(id).Position.X; x != last[id] {
				sends[i%4]++
				last[id] = x
			}
		}
	}
	assert.InDelta(t, 8, sends[0]/sends[1], 2)
	assert.Less(t, sends[2], sends[1])
	assert.Len(t, last, len(all), "none starves")
	assert.Greater(t, l.peer.Stats().Waiting, 200)
}

func TestTheOthersKeepMovingWhileALargeEntityIsOnItsWay(t *testing.T) {
	g, value, l := serving([30_000]byte{})
	all := kit.SpawnMany(g.w, 40, Hero{})
	l.peer.Own(all[0])
	g.tick(l)
	_, _ = rand.NewChaCha8([32]byte{}).Read(value[:])
	for range 60 {
		for _, id := range all {
			g.hero(id).Position.X++
		}
		g.onePacket(l)
		for _, id := range all {
			require.Equal(t, g.hero(id).Position, l.hero(id).Position)
		}
	}
	assert.Equal(t, *value, received[[30_000]byte](l))
}

func TestReferentsAndParentsComeFirst(t *testing.T) {
	for _, onePerTick := range []bool{false, true} {
		g := newGame()
		all := kit.SpawnMany(g.w, 400, Hero{Name: "hero"})
		chest := store.Spawn(g.w, Chest{}).ID()
		for i, id := range all[:200] {
			g.hero(id).Target = all[i+200]
			must(g.w.SetParent(all[i+200], all[min(i+201, 399)%399+i/199]))
		}
		must(g.w.SetParent(all[398], store.ID{}))
		must(g.w.SetParent(all[399], store.ID{}))
		g.hero(all[5]).Threat = map[store.ID]int{chest: 1}
		l := g.watch()
		l.peer.Own(all[199])
		l.peer.Prioritize(func(id store.ID) float32 { return float32(slices.Index(all, id)%7 + 1) })
		reflectq.OnAdd(l.w, func(local store.ID, h *Hero) {
			id := l.client.Remote(local)
			assert.Equal(t, g.hero(id).Target, l.client.Remote(h.Target), "%v", id)
			assert.Equal(t, g.w.Parent(id), l.client.Remote(l.w.Parent(local)), "%v", id)
			assert.Len(t, h.Threat, len(g.hero(id).Threat))
		})
		for onePerTick && l.client.Complete() == 0 {
			g.onePacket(l)
			require.NotNil(t, l.hero(all[199]))
		}
		g.tick(l)
		assert.Equal(t, 401, l.w.Len())
	}
}

func TestAnOwnedEntityWaitsOnlyForTheReferentsThatFit(t *testing.T) {
	g := newGame()
	me, threat := g.spawn(Hero{}), map[store.ID]int{store.Spawn(g.w, Chest{}).ID(): 1}
	for _, id := range kit.SpawnMany(g.w, 100, Hero{}) {
		threat[id] = 1
	}
	g.hero(me).Threat = threat
	l := g.watch()
	l.peer.Own(me)
	g.onePacket(l)
	assert.NotEmpty(t, l.hero(me).Threat)
	assert.Less(t, l.w.Len(), 100)
}

func TestStats(t *testing.T) {
	g := newGame()
	l := g.watch()
	var acks [][]byte
	for tick := range 400 {
		must(g.server.Update())
		if len(acks) > 2 {
			must(l.peer.Ack(acks[len(acks)-3]))
		}
		if packet := l.next(); tick%5 != 4 {
			must(l.client.Receive(packet))
		}
		acks = append(acks, l.client.AppendAck(nil))
	}
	stats := l.peer.Stats()
	assert.InDelta(t, 3, stats.RoundTrip, 0.1)
	assert.InDelta(t, 0.2, stats.Loss, 0.02)
	assert.EqualValues(t, l.bytes, stats.Sent)
	assert.Zero(t, stats.Waiting)
	assert.EqualValues(t, 399, l.client.Latest())
}

func TestWhatIsNoLongerOwnedDoesNotWaitItsTurn(t *testing.T) {
	for _, dies := range []bool{true, false} {
		g := newGame()
		crowd := kit.SpawnMany(g.w, 300, Hero{})
		l := g.watch()
		l.peer.Own(crowd[299])
		g.tick(l)
		l.packet = l.packet[:200]
		if dies {
			g.w.Despawn(crowd[299])
		}
		l.peer.Own(crowd[0])
		for _, isLost := range []bool{true, false, false} {
			for h := range store.EachEntity[Hero](g.w) {
				h.Position.X++
			}
			must(g.server.Update())
			if packet := l.next(); !isLost {
				must(l.client.Receive(packet))
				l.acknowledge()
			}
		}
		assert.Equal(t, []store.ID{l.client.Local(crowd[0])}, slices.Collect(l.client.Owned()))
	}
}
