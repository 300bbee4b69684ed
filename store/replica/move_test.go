package replica_test

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/replica"
	"github.com/entities/entities/store/snapshot"
)

// portal returns two servers that a peer can move between, and a line to the first that sees all.
func portal() (town, dungeon *game, l *line) {
	town, dungeon = newGame(), newGame()
	town.server, dungeon.server = replica.NewServer(town.w, talk), replica.NewServer(dungeon.w, talk)
	return town, dungeon, town.watch(talk)
}

func TestAPeerGoesOnInAnotherWorld(t *testing.T) {
	town, dungeon, l := portal()
	var log []string
	reflectq.OnAdd(l.w, func(_ store.ID, h *Hero) { log = append(log, "+"+h.Name) })
	reflectq.OnRemove(l.w, func(id store.ID, h *Hero) { log = append(log, fmt.Sprint("-", h.Name, " ", l.client.Died(id))) })
	history := replica.Remember[Hero](l.client, 8)
	smith, troll := town.spawn(Hero{Name: "smith"}), dungeon.spawn(Hero{Name: "troll"})
	require.Equal(t, smith, troll, "so that a mix-up would show")
	l.peer.Own(smith)
	for range 50 {
		town.tick(l)
	}
	local := l.client.Local(smith)
	l.client.Advance(1)
	replica.SendInput(l.client, Move{Serial: 1, Target: local})
	l.client.Expect(l.w.SpawnAny(Hero{Name: "bolt"}))
	must(errors.Join(l.client.Send(Note{1, "up", local}), l.peer.Send(Note{1, "down", smith})))

	require.NoError(t, l.peer.MoveTo(dungeon.server))
	dungeon.tick(l)
	assert.Zero(t, l.w.Len(), "it sees nothing until it is told")
	l.peer.SeeAll()
	must(l.peer.Send(Note{2, "down", troll}))
	dungeon.tick(l)
	assert.Equal(t, []string{"+smith", "+bolt", "-bolt false", "-smith false", "+troll"}, log)
	assert.Equal(t, []any{uint64(2), uint64(2)}, []any{l.client.Latest(), l.client.Complete()})
	assert.Empty(t, slices.Collect(l.client.Owned()))
	assert.Less(t, l.client.Advance(1), 2.0)
	assert.Equal(t, []store.ID{l.client.Local(troll)}, kit.Keys(history.All(2)))
	assert.Equal(t, []any{Note{1, "down", store.ID{}}, Note{2, "down", l.client.Local(troll)}}, slices.Collect(l.client.Messages()))
	assert.Equal(t, []any{Note{1, "up", store.ID{}}}, slices.Collect(l.peer.Messages()))
	assert.Equal(t, map[Move]float64{{Serial: 1}: 2}, maps.Collect(replica.Inputs[Move](l.peer)))

	replica.SendInput(l.client, Move{Serial: 2, Target: l.client.Local(troll)})
	dungeon.tick(l)
	later := maps.Collect(replica.Inputs[Move](l.peer))
	require.Contains(t, later, Move{Serial: 2, Target: troll})
	assert.Less(t, later[Move{Serial: 2, Target: troll}], 2.0, "later moments start afresh")
}

func TestAMoveThatCannotWorkChangesNothing(t *testing.T) {
	town, dungeon, l := portal()
	id := town.spawn(Hero{})
	kit.Fails(t, l.peer.MoveTo(replica.NewServer(dungeon.w)), "MoveTo", "other options")
	kit.Fails(t, l.peer.MoveTo(replica.NewServer(dungeon.w, talk, snapshot.MaxBytes(99))), "other options")
	require.NoError(t, l.peer.MoveTo(town.server))
	town.tick(l)
	assert.NotNil(t, l.hero(id))

	l.peer.Leave()
	kit.Fails(t, l.peer.MoveTo(dungeon.server), "has left")
	kit.Fails(t, l.peer.Send(Ping{}), "has left")
	kit.Fails(t, l.peer.SendUnreliable(Ping{}), "has left")
}

func TestTypesAreCheckedAfterAMoveAsOnJoining(t *testing.T) {
	type laterChest struct {
		store.Entity `entity:"name=Chest"`
	}
	town, _, l := portal()
	town.tick(l)
	w := store.NewWorld()
	store.Of[laterChest](w)
	dungeon := &game{w, replica.NewServer(w, talk)}
	must(l.peer.MoveTo(dungeon.server))
	dungeon.tick(l)
	must(dungeon.server.Update())
	assert.ErrorIs(t, l.client.Receive(l.next()), replica.ErrMismatch)
}

func TestAfterAResetTheClientFollowsThePeerThatAnswers(t *testing.T) {
	town, dungeon, l := portal()
	town.spawn(Hero{Name: "smith"})
	troll := dungeon.spawn(Hero{Name: "troll"})
	must(town.server.Update())
	late := slices.Clone(l.next())
	l.client.Reset()
	must(l.client.Receive(late))
	must(l.client.Send(Note{1, "hello", l.client.Local(troll)})) // which is the smith's ID too

	l.peer = dungeon.server.Join()
	l.peer.SeeAll()
	must(dungeon.server.Update())
	require.ErrorIs(t, l.client.Receive(l.next()), replica.ErrOtherPeer)
	l.acknowledge()
	for range 3 {
		dungeon.tick(l)
	}
	assert.Equal(t, []any{1, "troll"}, []any{l.w.Len(), l.hero(troll).Name})
	assert.Equal(t, []any{Note{1, "hello", store.ID{}}}, slices.Collect(l.peer.Messages()))
	assert.ErrorIs(t, l.client.Receive(late), replica.ErrOtherPeer)
}

func TestAnAnswerToAnAckFromBeforeAResetDoesNotWinTheClient(t *testing.T) {
	town, dungeon, l := portal()
	town.spawn(Hero{Name: "smith"})
	troll := dungeon.spawn(Hero{Name: "troll"})
	packetOfNewPeer := func(g *game) []byte {
		l.peer = g.server.Join()
		l.peer.SeeAll()
		must(g.server.Update())
		return slices.Clone(l.next())
	}
	for _, hearsNewPeerFirst := range []bool{false, true} {
		l.client.Reset()
		must(l.client.Receive(packetOfNewPeer(dungeon)))
		early := packetOfNewPeer(town)
		require.ErrorIs(t, l.client.Receive(early), replica.ErrOtherPeer)
		l.acknowledge()
		must(town.server.Update())
		answer := slices.Clone(l.next())

		l.client.Reset()
		first := packetOfNewPeer(dungeon)
		if hearsNewPeerFirst {
			must(l.client.Receive(first))
		}
		require.ErrorIs(t, l.client.Receive(early), replica.ErrOtherPeer)
		require.ErrorIs(t, l.client.Receive(answer), replica.ErrOtherPeer)
		for range 3 {
			dungeon.tick(l)
		}
		assert.Equal(t, []any{1, "troll"}, []any{l.w.Len(), l.hero(troll).Name})
	}
}
