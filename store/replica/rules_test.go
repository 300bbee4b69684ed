package replica_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/sidecar"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/replica"
)

func TestSightMayNameWhatTheNextUpdateFinds(t *testing.T) {
	g := newGame()
	l := g.join()
	assert.Empty(t, l.next(), "before the first Update")
	g.tick(l)
	parent, child := g.spawn(Hero{}), g.spawn(Hero{})
	must(g.w.SetParent(child, parent))
	list := []store.ID{parent, parent, {}}
	l.peer.See(list)
	list[0], list[1] = child, child
	l.drain()
	assert.Zero(t, l.w.Len())
	g.tick(l)
	assert.Equal(t, 1, l.w.Len())
	assert.NotNil(t, l.hero(parent))
	assert.Equal(t, []uint64{2, 2}, []uint64{l.client.Complete(), l.client.Tick(l.hero(parent).ID)})
}

func TestTheClientsOwnWritesLastUntilTheEntityChanges(t *testing.T) {
	g := newGame()
	foe, friend := g.spawn(Hero{}), g.spawn(Hero{})
	id := g.spawn(Hero{Name: "ann", Target: foe, Friends: []store.Ref[Hero]{store.RefTo[Hero](friend)}, Mount: &Mount{Speed: 1}, Skills: map[string]int{"bow": 1}})
	l := g.join()
	l.peer.See([]store.ID{id})
	must(g.server.Update())
	l.deliver() // and no ack, so it will be sent again
	h, effect := l.hero(id), store.Spawn(l.w, Trap{}).ID()
	h.Name, h.Sprite, h.Mount.Sprite, h.Skills["bow"], h.Friends[0] = "predicted", 7, 8, 9, store.RefTo[Hero](effect)
	for range 200 {
		must(g.server.Update())
		l.deliver()
	}
	l.peer.See([]store.ID{id, foe})
	g.hero(id).Stash = []string{"which this peer is not to hear of"}
	g.tick(l)
	h = l.hero(id)
	assert.Equal(t, []any{"predicted", l.hero(foe).ID, effect}, []any{h.Name, h.Target, h.Friends[0].ID()})

	g.hero(id).Flags = 1
	g.tick(l)
	h = l.hero(id)
	assert.Equal(t, []any{"ann", 1, 7, 8, store.ID{}}, []any{h.Name, h.Skills["bow"], h.Sprite, h.Mount.Sprite, h.Friends[0].ID()})

	l.w.Despawn(l.hero(foe).ID)
	g.tick(l)
	assert.Zero(t, l.client.Local(foe))
	g.hero(foe).Name = "back"
	g.tick(l)
	assert.Equal(t, "back", store.Get[Hero](l.w, l.hero(id).Target).Name)
}

func TestHooksSeeWholeEntitiesThatAreLinked(t *testing.T) {
	g := newGame()
	a, b := g.spawn(Hero{Name: "a"}), g.spawn(Hero{Name: "b", Mount: &Mount{}})
	g.hero(a).Target = b
	must(g.w.SetParent(a, b))
	l := g.watch()
	var log []string
	reflectq.OnAdd(l.w, func(id store.ID, h *Hero) {
		if target := store.Get[Hero](l.w, h.Target); target != nil {
			log = append(log, fmt.Sprint(h.Name, " aims at ", target.Name, " ", l.w.Parent(id) == target.ID))
		}
		kit.Panics(t, l.client.Reset, "from a hook")
	})
	reflectq.OnRemove(l.w, func(id store.ID, h *Hero) { log = append(log, fmt.Sprint(h.Name, " was ", l.client.Remote(id))) })
	reflectq.OnAdd(l.w, func(store.ID, *Mount) { log = append(log, "mounted") })
	g.tick(l)
	l.peer.See([]store.ID{a})
	g.tick(l)
	assert.ElementsMatch(t, []string{"a aims at b true", "mounted", "b was 1v1"}, log)
	assert.Zero(t, l.hero(a).Target)
	assert.Zero(t, l.w.Parent(l.hero(a).ID))
}

func TestAHookThatPanicsLosesNothing(t *testing.T) {
	g := newGame()
	kit.SpawnMany(g.w, 5, Hero{Name: "x"})
	l, calls := g.watch(), 0
	reflectq.OnAdd(l.w, func(store.ID, *Hero) {
		if calls++; calls == 2 {
			panic("bug")
		}
	})
	kit.Panics(t, func() { g.tick(l) }, "bug")
	g.tick(l)
	assert.Equal(t, []int{5, 5}, []int{calls, l.w.Len()})
	require.NoError(t, l.w.Check())
}

func TestSeveralServersFeedOneWorld(t *testing.T) {
	east, west, w := newGame(), newGame(), newWorld()
	id := east.spawn(Hero{Name: "east"})
	require.Equal(t, id, west.spawn(Hero{Name: "west"}))
	a, b := connect(east.server, w), connect(west.server, w)
	a.peer.SeeAll()
	b.peer.SeeAll()
	east.tick(a)
	west.tick(b)
	assert.Equal(t, "east west", a.hero(id).Name+" "+b.hero(id).Name)
	assert.Zero(t, a.client.Remote(b.hero(id).ID))

	must(east.server.Update())
	late := slices.Clone(a.next())
	kit.Fails(t, b.client.Receive(late), "replica.Client.Receive", "another Peer")
	assert.ErrorIs(t, b.client.Receive(late), replica.ErrOtherPeer)
	kit.Fails(t, b.peer.Ack(a.client.AppendAck(nil)), "replica.Peer.Ack", "another Peer")
	kit.Fails(t, a.peer.Ack(late), "wrong kind")
	kit.Fails(t, replica.NewClient(newWorld()).Receive(late), "has had another Client")
	a.client.Reset()
	kit.Fails(t, a.client.Receive(late), "before a Reset")
	assert.Equal(t, 1, w.Len())
	assert.Zero(t, a.client.Complete())
}

func TestAFailedUpdateIsNoTick(t *testing.T) {
	g := newGame()
	first, doomed, last := g.spawn(Hero{}), g.spawn(Hero{}), g.spawn(Hero{})
	l := g.watch()
	g.tick(l)
	g.hero(first).Name, g.hero(last).Brain = "changed", func() {}
	g.w.Despawn(doomed)
	kit.Fails(t, g.server.Update(), "replica_test.Hero 2v1", "func()")
	assert.Zero(t, l.drain())
	assert.Equal(t, uint64(1), g.server.Tick())
	g.hero(last).Brain = nil
	g.tick(l)
	assert.Equal(t, []any{"changed", 2}, []any{l.hero(first).Name, l.w.Len()})
}

func TestLeaveAndMisuse(t *testing.T) {
	g := newGame()
	store.Spawn(g.w, Chest{})
	l := g.watch()
	require.NoError(t, l.peer.Ack(l.client.AppendAck(nil)), "the ack of a client that has had nothing")
	kit.Fails(t, l.peer.Ack(nil), "damaged")
	kit.Panics(t, func() { l.peer.Next(make([]byte, 199)) }, "at least 200")
	must(g.server.Update())
	l.deliver()
	l.peer.Leave()
	l.peer.Leave()
	assert.Zero(t, g.tick(l))
}

func TestWhatChangedWhileItsSubjectWasHiddenArrivesWithIt(t *testing.T) {
	g := newGame()
	foe := g.spawn(Hero{})
	id := g.spawn(Hero{Threat: map[store.ID]int{foe: 1}, Friends: []store.Ref[Hero]{store.RefTo[Hero](foe), {}}})
	l := g.watch()
	g.tick(l)
	l.peer.See([]store.ID{id})
	must(g.server.Update())
	l.next() // which is lost
	g.hero(id).Threat[foe] = 2
	slices.Reverse(g.hero(id).Friends)
	must(g.server.Update())
	l.next()
	l.peer.SeeAll()
	g.tick(l)
	local := l.hero(foe).ID
	assert.Equal(t, map[store.ID]int{local: 2}, l.hero(id).Threat)
	assert.Equal(t, []store.Ref[Hero]{{}, store.RefTo[Hero](local)}, l.hero(id).Friends)
}

func TestHooksOfSidecarsComeLastAndSurviveAPanic(t *testing.T) {
	g := newGame()
	id, l := g.spawn(Hero{}), g.watch()
	l.peer.Own(id)
	g.tick(l)
	reflectq.OnAdd(l.w, func(store.ID, *Wallet) { panic("the target is " + store.Get[Hero](l.w, l.hero(id).Target).Name) })
	sidecar.Attach(g.w, id, Wallet{})
	sidecar.Attach(g.w, id, Mount{})
	target := g.spawn(Hero{Name: "new"})
	g.hero(id).Target = target
	kit.Panics(t, func() { g.tick(l) }, "the target is new")
	g.tick(l)
	assert.NotNil(t, l.hero(id).Mount)
}
