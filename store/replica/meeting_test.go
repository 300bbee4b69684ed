package replica_test

import (
	"errors"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"
	"weak"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/sidecar"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/replica"
	"github.com/entities/entities/store/snapshot"
)

// These tests are of places where two features meet. TestSimulation finds such places; each of these keeps one answer.

func TestAnOpenChestShowsWhatIsOffAndKeepsItsSecrets(t *testing.T) {
	g := newGame()
	item, l := g.spawn(Hero{Name: "sword", Stash: []string{"curse"}}), g.watch()
	g.w.Disable(item)
	l.peer.SeeDisabled([]store.ID{item})
	g.tick(l)
	assert.Equal(t, []any{"sword", false, 0}, []any{l.hero(item).Name, l.w.Enabled(l.hero(item).ID), len(l.hero(item).Stash)})
	assert.Empty(t, slices.Collect(l.client.Owned()))
	l.peer.SeeDisabled(nil)
	g.tick(l)
	assert.Zero(t, l.w.Len())
}

func TestRevertUndoesAPickUpThatWasRefused(t *testing.T) {
	g := newGame()
	hero, item, l := g.spawn(Hero{}), g.spawn(Hero{}), g.watch()
	g.tick(l)
	local := l.hero(item).ID
	must(l.w.SetParent(local, l.hero(hero).ID))
	l.w.Disable(local)
	l.client.Revert(local)
	assert.Equal(t, []any{store.ID{}, true}, []any{l.w.Parent(local), l.w.Enabled(local)})
}

func TestAChangeEndsTheClientsOwnWriteHoweverOftenItWasUndone(t *testing.T) {
	for name, change := range map[string]func(h *Hero, other store.ID){
		"reference": func(h *Hero, other store.ID) { h.Target = map[bool]store.ID{true: other}[h.Target.IsZero()] },
		"number":    func(h *Hero, _ store.ID) { h.Flags ^= 1 },
	} {
		for _, count := range []int{2, 256, 512} {
			g := newGame()
			id, other, l := g.spawn(Hero{}), g.spawn(Hero{}), g.watch()
			g.tick(l)
			l.hero(id).Name = "mine"
			for range count {
				change(g.hero(id), other)
				g.tick()
				l.next() // which is lost
			}
			for range 3 {
				g.tick(l)
			}
			assert.Empty(t, l.hero(id).Name, "%d changes of a %s", count, name)
		}
	}
}

func TestPredictRestoresSidecarsToo(t *testing.T) {
	g := newGame()
	id, l := g.spawn(Hero{}), g.watch()
	g.tick(l)
	replica.SendInput(l.client, Move{})
	for range 4 {
		replica.Predict(l.client, l.hero(id).ID, func(h *Hero, _ Move) {
			if h.Mount == nil {
				sidecar.Attach(l.w, h.ID, Mount{})
			}
			h.Mount.Speed++
		})
		assert.Equal(t, 1, l.hero(id).Mount.Speed)
	}
}

func TestAnExpectedEntityThatTheClientDespawnsStaysGoneForAWhile(t *testing.T) {
	for _, test := range []struct{ hitsAt, diesAt, want int }{{1, 5, 1}, {10, 14, 1}, {1, 99, 2}, {10, 99, 2}} {
		m := newMatch(1)
		s := m.join(0, 3)
		m.idle(10)
		flights, tick := 0, 0
		reflectq.OnAdd(s.w, func(store.ID, *Grenade) { flights++ })
		var bolt, confirmed store.ID
		for ; tick < 40; tick++ {
			m.tick(func(s *seat) {
				for in := range replica.Inputs[Move](s.peer) {
					switch in.Serial {
					case 0:
						confirmed = m.w.SpawnAny(Grenade{})
						s.peer.Confirm(confirmed)
					case test.diesAt:
						m.w.Despawn(confirmed)
					}
				}
			}, func(s *seat) {
				if replica.SendInput(s.client, Move{Serial: tick}); tick == 0 {
					bolt = s.w.SpawnAny(Grenade{})
					s.client.Expect(bolt)
				} else if tick == test.hitsAt {
					s.w.Despawn(bolt)
				}
			})
			if tick < test.hitsAt+8+2*s.delay {
				require.Equal(t, 1, flights, "%+v at %d", test, tick)
			}
		}
		assert.Equal(t, []int{test.want, test.want - 1}, []int{flights, store.Of[Grenade](s.w).Len()}, "%+v", test)
	}
}

func TestAHistoryHasABoltToItsEndAndNothingThatWasOff(t *testing.T) {
	m := newMatch(1)
	s := m.join(0, 0)
	onServer, onClient := replica.Remember[Spot](m.server, 128), replica.Remember[Spot](s.client, 128)
	bolt, furthest := store.Spawn(m.w, Grenade{}), 0.0
	m.w.Disable(s.id)
	for range 100 {
		if g := bolt.Get(m.w); g != nil && g.X == 20 {
			m.w.Despawn(g.ID)
		} else if g != nil {
			g.X++
		}
		m.idle(1)
		for _, at := range onClient.All(s.client.Advance(1)) {
			furthest = max(furthest, at.X)
		}
	}
	assert.InDelta(t, 20, furthest, 0)
	m.w.Enable(s.id)
	m.idle(1)
	for moment, want := range map[float64]bool{50: false, 100.5: false, 101: true} {
		_, wasOnServer := onServer.At(s.id, moment)
		_, wasOnClient := onClient.At(s.client.Local(s.id), moment)
		assert.Equal(t, []bool{want, want}, []bool{wasOnServer, wasOnClient}, moment)
	}
}

func TestOnASlowLineOrAfterAStallEachEndStaysWithinItsReach(t *testing.T) {
	m := newMatch(1)
	s := m.join(0, 18)
	onServer, onClient := replica.Remember[Spot](m.server, 16), replica.Remember[Spot](s.client, 32)
	m.idle(40)
	played := 0
	for tick := range 300 {
		if tick == 100 {
			for range 60 { // the server stands still, and then catches up
				s.client.Advance(1)
			}
			m.idle(60)
		}
		m.tick(func(s *seat) {
			for _, moment := range replica.Inputs[Move](s.peer) {
				_, wasThere := onServer.At(s.id, moment)
				require.True(t, wasThere, "at tick %d", tick)
				played++
			}
		}, func(s *seat) {
			_, isDrawn := onClient.At(s.client.Local(s.id), s.client.Advance(1))
			require.True(t, isDrawn, "at tick %d", tick)
			replica.SendInput(s.client, Move{})
		})
	}
	assert.Greater(t, played, 250)
}

func TestADroppedHistoryIsFreed(t *testing.T) {
	c := newCrowd(10_000, 1, 1)
	before := kit.HeapBytes()
	history := replica.Remember[Foothold](c.server, 64)
	for range 64 {
		c.tick(1)
	}
	require.Greater(t, kit.HeapBytes()-before, 10<<20)
	runtime.KeepAlive(history)
	assert.Eventually(t, func() bool { return kit.HeapBytes()-before < 1<<20 }, time.Minute, time.Millisecond)
	c.tick(1)
}

func TestAWorldWhoseHooksReferToItsHistoryIsFreed(t *testing.T) {
	abandon := func() weak.Pointer[store.World] {
		c := newCrowd(1000, 1, 1)
		history := replica.Remember[Foothold](c.server, 8)
		reflectq.OnRemove(c.w, func(id store.ID, _ *Foothold) { history.At(id, 0) })
		c.tick(1)
		return weak.Make(c.w)
	}
	w := abandon()
	assert.Eventually(t, func() bool { runtime.GC(); return w.Value() == nil }, time.Minute, time.Millisecond)
}

func TestAnIDUnderWayNeverNamesANewcomer(t *testing.T) {
	town, _, l := portal()
	before := capture(town.w)
	first := town.spawn(Hero{Name: "first"})
	town.tick(l)
	local := l.client.Local(first)
	must(errors.Join(l.peer.Send(Note{About: first}), l.client.Send(Note{About: local})))
	replica.SendInput(l.client, Move{Target: local})
	l.acknowledge()
	must(l.client.Send(Note{Number: 1, About: local}))

	must(before.Restore(town.w))
	require.Equal(t, first, town.spawn(Hero{Name: "second"}))
	assert.Equal(t, []any{Note{}}, slices.Collect(l.peer.Messages()), "even before an Update")
	town.tick(l)
	assert.Equal(t, []any{Note{Number: 1}}, slices.Collect(l.peer.Messages()))
	assert.Equal(t, []Move{{}}, kit.Keys(replica.Inputs[Move](l.peer)))
	assert.Equal(t, []any{Note{}}, slices.Collect(l.client.Messages()))

	must(errors.Join(l.peer.Send(Note{About: first}), l.client.Send(Note{About: l.client.Local(first)})))
	town.tick(l)
	assert.Equal(t, []any{Note{About: l.client.Local(first)}}, slices.Collect(l.client.Messages()))
	assert.Equal(t, []any{Note{About: first}}, slices.Collect(l.peer.Messages()))
}

func TestAServersMessageMayHoldNothingPrivate(t *testing.T) {
	type (
		loot struct{ Mounts map[int][]Mount }
		news struct {
			About any `entity:"own"`
		}
	)
	types := snapshot.Types(loot{}, news{})
	l := connect(replica.NewServer(newWorld(), types), newWorld(), types)
	kit.Fails(t, l.peer.Send(loot{}), "Papers", "private")
	kit.Fails(t, l.peer.SendUnreliable(news{Wander{}}), "Wander.Dream", "private")
	assert.NoError(t, l.peer.Send(news{&Chase{}}))
	assert.NoError(t, l.client.Send(loot{}))
}

func TestUnreliableMessagesNeverHoldUpReliableOnes(t *testing.T) {
	town, _, l := portal()
	effect := Note{Text: strings.Repeat("x", 200)}
	for tick := range 2000 {
		for range 40 {
			effect.Number = tick
			require.NoError(t, errors.Join(l.peer.SendUnreliable(effect), l.client.SendUnreliable(effect)))
		}
		require.NoError(t, errors.Join(l.peer.Send(Ping{tick}), l.client.Send(Ping{tick})))
		town.tick()
		must(l.client.Receive(l.next()))
		l.acknowledge()
		for _, messages := range [][]any{slices.Collect(l.client.Messages()), slices.Collect(l.peer.Messages())} {
			require.Equal(t, Ping{tick}, messages[0])
			for _, message := range messages[1:] {
				require.GreaterOrEqual(t, message.(Note).Number, tick-10, "one that has waited is dropped")
			}
		}
	}
}

func TestStatsCountTheInputsThatWereDropped(t *testing.T) {
	town, _, l := portal()
	town.tick(l)
	for range 200 {
		replica.SendInput(l.client, Move{})
	}
	played := 0
	for range 100 {
		town.tick(l)
		played += len(kit.Keys(replica.Inputs[Move](l.peer)))
	}
	assert.Less(t, played, 100)
	assert.EqualValues(t, 200-played, l.peer.Stats().Dropped)
}
