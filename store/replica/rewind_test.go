package replica_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/replica"
	"github.com/entities/entities/store/snapshot"
)

func capture(w *store.World) *snapshot.State {
	state := new(snapshot.State)
	must(state.Capture(w))
	return state
}

func TestAGrantDoesNotPassToTheNextHolderOfItsID(t *testing.T) {
	g := newGame()
	before, l := capture(g.w), g.join()
	first := g.spawn(Hero{Stash: []string{"mine"}})
	l.peer.Own(first)
	g.tick(l)
	must(before.Restore(g.w))
	second := g.spawn(Hero{Stash: []string{"theirs"}, Orders: "theirs"})
	require.Equal(t, first, second)
	g.tick(l)
	assert.Zero(t, l.w.Len())

	l.peer.Reveal("team", []store.ID{second})
	must(before.Restore(g.w))
	g.spawn(Hero{Stash: []string{"third"}, Orders: "third"})
	l.peer.SeeAll()
	g.tick(l)
	assert.Equal(t, []any{"", 0}, []any{l.hero(first).Orders, len(l.hero(first).Stash)})
	l.peer.Own(first) // a new call renews it
	g.tick(l)
	assert.Equal(t, []string{"third"}, l.hero(first).Stash)
}

func TestAGrantAfterARollbackDoesNotCoverWhatTheLastUpdateFound(t *testing.T) {
	g := newGame()
	before, l := capture(g.w), g.watch()
	id := g.spawn(Hero{Stash: []string{"theirs"}})
	g.tick(l)
	must(before.Restore(g.w))
	l.peer.Own(g.spawn(Hero{Stash: []string{"mine"}}))
	l.drain()
	assert.Empty(t, l.hero(id).Stash)
	g.tick(l)
	assert.Equal(t, []string{"mine"}, l.hero(id).Stash)
}

func TestARollbackKeepsItsEntitiesAndALoadBringsNewOnes(t *testing.T) {
	g := newGame()
	id, l := g.spawn(Hero{Name: "chest"}), g.join()
	var log []string
	reflectq.OnAdd(l.w, func(_ store.ID, h *Hero) { log = append(log, "+"+h.Name) })
	reflectq.OnRemove(l.w, func(_ store.ID, h *Hero) { log = append(log, "-"+h.Name) })
	l.peer.See([]store.ID{id})
	g.tick(l)
	l.hero(id).Sprite = 7
	must(capture(g.w).Restore(g.w))
	g.tick(l)
	assert.Equal(t, 7, l.hero(id).Sprite)

	must(snapshot.Load(strings.NewReader(`{"entities": {"Hero": [{"Name": "door"}]}}`), g.w))
	l.peer.See([]store.ID{id})
	g.tick(l)
	assert.Zero(t, l.hero(id).Sprite)
	assert.Equal(t, []string{"+chest", "-chest", "+door"}, log)
}

func TestAClientWhoseWorldIsRewoundTouchesNothingUntilItIsReset(t *testing.T) {
	g := newGame()
	kept, gone, l := g.spawn(Hero{}), g.spawn(Hero{}), g.watch()
	must(capture(l.w).Restore(l.w)) // which is harmless before the first packet
	g.tick(l)
	before := capture(l.w)
	late := g.spawn(Hero{Name: "late"})
	g.tick(l)
	g.w.Despawn(gone)
	g.tick(l)
	lateHere := l.hero(late).ID
	must(before.Restore(l.w))
	own := store.Spawn(l.w, Hero{Name: "own"})
	require.Equal(t, lateHere, own.ID())

	g.hero(late).Name, g.hero(kept).Name = "changed", "changed"
	must(g.server.Update())
	packet := l.next()
	for range 2 {
		assert.ErrorIs(t, l.client.Receive(packet), replica.ErrRewound)
	}
	l.client.RevertAll()
	assert.Zero(t, l.client.Local(late))
	l.client.Reset()
	assert.Equal(t, []any{1, "own"}, []any{l.w.Len(), own.Get(l.w).Name})
	l.peer = g.server.Join()
	l.peer.SeeAll()
	g.tick(l)
	assert.Equal(t, 3, l.w.Len())
}

func TestALatePacketOfAnEarlierPeerLeavesNothingBehind(t *testing.T) {
	for _, lateComesFirst := range []bool{true, false} {
		g := newGame()
		old, current, l := g.spawn(Hero{}), g.spawn(Hero{}), g.join()
		l.peer.See([]store.ID{old})
		must(g.server.Update())
		late := slices.Clone(l.next())
		l.client.Reset()
		l.peer = g.server.Join()
		l.peer.See([]store.ID{current})
		if lateComesFirst {
			require.NoError(t, l.client.Receive(late))
			assert.ErrorIs(t, l.peer.Ack(l.client.AppendAck(nil)), replica.ErrOtherPeer)
		}
		g.tick(l)
		assert.ErrorIs(t, l.client.Receive(late), replica.ErrOtherPeer)
		assert.Equal(t, []any{1, true}, []any{l.w.Len(), l.hero(current) != nil})
	}
}
