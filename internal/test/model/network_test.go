package model

import (
	"slices"

	"github.com/stretchr/testify/require"

	"github.com/entities/entities/store"
	"github.com/entities/entities/store/replica"
	"github.com/entities/entities/store/snapshot"
)

// A remote follows the game through package replica, for as long as that stays in one world.
type remote struct {
	source, world *store.World
	server        *replica.Server
	peer          *replica.Peer
	client        *replica.Client
	lives         map[store.ID]int // by the client's IDs
	hasLost       bool             // so a message may come late
	there, here   *replica.History[Value]
}

type rumour struct{ About store.ID }

var rumours = snapshot.Types(rumour{})

// serve plays one tick, in which the peer sees all or a part. If no packet is lost, the client must then agree with the model.
func (g *game) serve() {
	if g.remote == nil || g.remote.source != g.w {
		g.remote = &remote{source: g.w, world: g.newWorld(), server: replica.NewServer(g.w, rumours), lives: map[store.ID]int{}}
		g.remote.peer, g.remote.client = g.remote.server.Join(), replica.NewClient(g.remote.world, minds, rumours)
		g.remote.there, g.remote.here = replica.Remember[Value](g.remote.server, 4), replica.Remember[Value](g.remote.client, 4)
	}
	r, all, lossy := g.remote, g.choose(2) == 0, g.choose(3) == 0
	owned := []store.ID{g.someID(), g.someID(), g.someID()}
	isListed := func(id store.ID) bool { return all || g.live[id].value%3 != 0 }
	sees := func(id store.ID) bool { return g.isOn(id) && isListed(id) || g.alive(id) && slices.Contains(owned, id) }
	if r.peer.SeeAll(); !all {
		r.peer.See(slices.DeleteFunc(slices.Clone(g.issued), func(id store.ID) bool { return !isListed(id) }))
	}
	r.peer.Own(owned...)
	subject := g.someID()
	require.NoError(g.t, r.peer.Send(rumour{subject}))
	packet := make([]byte, 200)
	for round := 0; round == 0 || !lossy && r.client.Complete() < r.server.Tick(); round++ { // an earlier loss takes some more to mend
		require.Less(g.t, round, 20)
		require.NoError(g.t, r.server.Update())
		for n, i := r.peer.Next(packet), 0; n > 0; n, i = r.peer.Next(packet), i+1 {
			if !lossy || i%2 == 1 {
				require.NoError(g.t, r.client.Receive(packet[:n]))
			}
		}
		require.NoError(g.t, r.peer.Ack(r.client.AppendAck(nil)))
	}
	r.hasLost = r.hasLost || lossy
	if r.world.Flush(); lossy {
		return
	}
	if heard := slices.Collect(r.client.Messages()); sees(subject) && len(heard) == 1 && !r.hasLost {
		g.must(heard[0] == rumour{r.client.Local(subject)}, "the ID in a message", subject)
	}
	now := float64(r.server.Tick())
	for id, want := range g.live {
		there, isThere := r.there.At(id, now)
		here, isHere := r.here.At(r.client.Local(id), now)
		g.must(isThere == g.isOn(id) && (!isThere || there == want.value), "history on the server", id)
		g.must(isHere == (isThere && sees(id)) && (!isHere || here == there), "history on the client", id)
		local := r.client.Local(id)
		if g.must(sees(id) != local.IsZero(), "on the client", id); local.IsZero() {
			continue
		}
		g.must(r.lives[local] == 0 || r.lives[local] == want.life, "a newcomer has taken over an entity on the client", id)
		r.lives[local] = want.life
		g.must(read(r.world, local) == want.contents(), "contents on the client", id)
		g.must(r.world.Enabled(local) == g.isOn(id), "enabled on the client", id)
		var children []store.ID
		for child := range r.world.Children(local) {
			children = append(children, r.client.Remote(child))
		}
		g.must(slices.Equal(children, slices.DeleteFunc(g.children(id), func(id store.ID) bool { return !sees(id) })), "children on the client", id)
	}
}
