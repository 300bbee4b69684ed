package replica_test

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"math"

	"github.com/stretchr/testify/require"

	"github.com/entities/entities/fragment"
	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/sidecar"
	"github.com/entities/entities/store"
)

// This file has what TestSimulation holds each client to.

// search looks for the words of what is hidden.
func (p *player) search(packet []byte, v sight) {
	now := p.past[p.server.Tick()]
	hide := func(mayKnow bool, words ...string) {
		for _, word := range words {
			if !mayKnow && word != "" && (bytes.Contains(packet, []byte(word[:10])) || bytes.Contains(packet, []byte(word[6:]))) {
				require.Fail(p, "a packet tells what the peer may not see", word)
			}
		}
	}
	for trap := range store.EachEntity[Trap](now) {
		hide(false, trap.Name)
	}
	for c := range store.EachEntity[Chest](now) {
		hide(v.sees(c.ID), c.Name)
		hide(v.owned[c.ID], c.Lock)
	}
	for h := range store.EachEntity[Hero](now) {
		hide(v.sees(h.ID), h.Name)
		hide(v.owned[h.ID], h.Stash...)
		if h.Mount != nil {
			hide(v.owned[h.ID], h.Mount.Papers)
		}
		if brain, wanders := h.Brain.(Wander); wanders {
			hide(v.owned[h.ID], brain.Dream)
			hide(v.sees(h.ID) && v.rights(h.ID).guild, brain.Plot)
		}
		hide(v.sees(h.ID) && v.rights(h.ID).team, h.Orders)
	}
}

// spell describes an entity, with each ID as name says, and as a peer with some rights is to have it.
func spell(w *store.World, id store.ID, name func(store.ID) store.ID, may rights) string {
	owner := may.owner
	if c := store.Get[Chest](w, id); c != nil {
		return fmt.Sprint(c.Name, crc32.ChecksumIEEE(c.Tiles[:]), c.Log, map[bool]string{true: c.Lock}[owner])
	}
	h := *store.Get[Hero](w, id)
	var friends []store.ID
	for _, friend := range h.Friends {
		friends = append(friends, name(friend.ID()))
	}
	threat := map[string]int{}
	for id, n := range h.Threat {
		if id.IsZero() || !name(id).IsZero() {
			threat[name(id).String()] = n
		}
	}
	if h.Mount != nil {
		h.Mount = &Mount{Speed: h.Mount.Speed, Papers: map[bool]string{true: h.Mount.Papers}[owner]}
	}
	switch brain := h.Brain.(type) {
	case *Chase:
		h.Brain = Chase{name(brain.Prey)}
	case Wander:
		h.Brain = Wander{brain.Heading, map[bool]string{true: brain.Dream}[owner], map[bool]string{true: brain.Plot}[may.guild]}
	}
	if !owner {
		h.Stash, h.Wallet = nil, nil
	}
	if !may.team {
		h.Orders = ""
	}
	rounded := fragment.Position{X: math.Round(4*h.Position.X) / 4}
	return fmt.Sprintln(h.Name, h.Orders, h.Flags, rounded, h.Stash, h.Wallet, h.Mount, name(h.Target), friends, threat, h.Brain)
}

func (p *player) verify() {
	require.GreaterOrEqual(p, p.client.Complete(), p.complete)
	p.complete = p.client.Complete()
	for e := range reflectq.Each[*store.Entity](p.w) {
		remote, tick := p.client.Remote(e.ID), p.client.Tick(e.ID)
		if store.Get[Trap](p.w, e.ID) != nil {
			require.Zero(p, remote)
			continue
		}
		then, v := p.past[tick], p.sights[tick]
		if p.client.Local(remote) != e.ID || !v.sees(remote) || tick < max(p.ticks[e.ID], p.complete) {
			require.Failf(p, "an entity is out of sight, or went back in time", "%v at tick %d", remote, tick)
		}
		p.ticks[e.ID] = tick
		ifThere := func(id store.ID) store.ID {
			if !v.sees(id) || p.client.Local(id).IsZero() {
				return store.ID{}
			}
			return id
		}
		mustBeThere := func(local store.ID) store.ID {
			require.True(p, local.IsZero() || p.w.Alive(local), "a reference is left dangling")
			return p.client.Remote(local)
		}
		if want, got := spell(then, remote, ifThere, v.rights(remote)), spell(p.w, e.ID, mustBeThere, rights{true, true, true}); want != got {
			require.Equal(p, want, got, "%v at tick %d", remote, tick)
		}
		if parent := p.w.Parent(e.ID); !parent.IsZero() { // it may lack one for a while, where the news of two entities makes a cycle
			require.Equal(p, ifThere(then.Parent(remote)), p.client.Remote(parent))
		}
	}
	// What was in sight at the complete tick is there, unless it has since left sight or given way to another.
	for id, birth := range p.sights[p.complete].seen {
		stayed := true
		for tick := p.complete; tick <= p.server.Tick(); tick++ {
			stayed = stayed && p.sights[tick].sees(id) && p.sights[tick].seen[id] == birth
		}
		if stayed && p.client.Local(id).IsZero() {
			require.Failf(p, "an entity is missing", "%v at tick %d", id, p.complete)
		}
	}
}

func (p *player) mustBeAtRest() {
	p.verify()
	v := p.sights[p.server.Tick()]
	require.Equal(p, p.server.Tick(), p.client.Complete())
	require.Len(p, v.seen, p.w.Len()-store.Of[Trap](p.w).Len())
	require.Len(p, p.hooked, sidecar.Of[Mount](p.w).Len())
	require.Len(p, p.sizes, 1)
	require.LessOrEqual(p, p.sizes[0], 24)
	for id := range v.seen {
		var want, got []store.ID
		for child := range p.simulation.w.Children(id) {
			if v.sees(child) {
				want = append(want, child)
			}
		}
		for child := range p.w.Children(p.client.Local(id)) {
			got = append(got, p.client.Remote(child))
		}
		require.Equal(p, want, got, "the children of %v", id)
	}
}
