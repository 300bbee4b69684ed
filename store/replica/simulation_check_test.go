package replica_test

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"math"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/entities/entities/fragment"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/world"
	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/sidecar"
	"github.com/entities/entities/store"
)

// This file has what TestSimulation holds each client to.

// search looks for the words of what is hidden.
func (p *player) search(packet []byte, r *realm, v sight) {
	now := r.past[r.server.Tick()].w
	hide := func(mayKnow bool, words ...string) {
		for _, word := range words {
			if !mayKnow && word != "" && (bytes.Contains(packet, []byte(word[:10])) || bytes.Contains(packet, []byte(word[6:]))) {
				require.Fail(p, "a packet tells what the peer may not see", word)
			}
		}
	}
	for trap := range reflectq.Each[*Trap](now, reflectq.IncludeDisabled()) {
		hide(false, trap.Name)
	}
	for c := range reflectq.Each[*Chest](now, reflectq.IncludeDisabled()) {
		hide(v.sees(c.ID), c.Name)
		hide(v.owned[c.ID], c.Lock)
	}
	for h := range reflectq.Each[*Hero](now, reflectq.IncludeDisabled()) {
		hide(v.sees(h.ID) || strings.HasPrefix(h.Name, "bolt"), h.Name)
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
	return fmt.Sprintln(h.Name, h.Orders, h.Flags, rounded(h.Position), h.Stash, h.Wallet, h.Mount, name(h.Target), friends, threat, h.Brain)
}

func rounded(at *fragment.Position) fragment.Position {
	return fragment.Position{X: math.Round(4*at.X) / 4}
}

// hasChanged reports whether the server changed an entity, in a way that any peer sees, after one tick and up to another.
func (st *stay) hasChanged(id store.ID, after, upTo uint64) bool {
	public := func(tick uint64) string {
		if h := store.Get[Hero](st.realm.past[tick].w, id); h != nil {
			return fmt.Sprint(h.Name, h.Flags, rounded(h.Position))
		}
		return ""
	}
	for tick := after + 1; tick <= upTo; tick++ {
		if public(tick) != public(tick-1) {
			return true
		}
	}
	return false
}

// hasStayed reports whether one entity has had an ID, and been in sight, from a tick on.
func (st *stay) hasStayed(id store.ID, from uint64) bool {
	for tick := from; st.sights[tick].seen != nil; tick++ {
		if st.sights[tick].seen[id] != st.sights[from].seen[id] {
			return false
		}
	}
	return true
}

func (p *player) verify() {
	if p.shown == nil {
		return
	}
	require.GreaterOrEqual(p, p.client.Complete(), p.complete)
	p.complete = p.client.Complete()
	names := map[string]bool{}
	for e := range reflectq.Each[*store.Entity](p.w, reflectq.IncludeDisabled()) {
		if h := store.Get[Hero](p.w, e.ID); h != nil && strings.HasPrefix(h.Name, "bolt") {
			require.False(p, names[h.Name], "%s is there twice", h.Name)
			names[h.Name] = true
			p.mustNotBeSpent(h)
		}
		if remote := p.client.Remote(e.ID); !remote.IsZero() {
			p.verifyEntity(e.ID, remote)
		} else {
			require.True(p, p.bolts[e.ID] || store.Get[Trap](p.w, e.ID) != nil, "%v is left over", e.ID)
		}
	}
	// What was in sight at the complete tick is there, unless it has since left sight or the game has despawned it.
	despawned := map[store.ID]bool{}
	for local := range p.meddled {
		despawned[p.remoteOf[local]] = true
	}
	for id, serial := range p.shown.sights[p.complete].seen {
		mayBeSpent := p.shown.realm.confirmed[serial]
		if p.client.Local(id).IsZero() && p.shown.hasStayed(id, p.complete) && !despawned[id] && !mayBeSpent {
			require.Failf(p, "an entity is missing", "%v at tick %d", id, p.complete)
		}
	}
}

// mustNotBeSpent is for a bolt that is there.
func (p *player) mustNotBeSpent(bolt *Hero) {
	input, isSpent := p.spent[bolt.Name]
	remote := p.client.Remote(bolt.ID)
	if !isSpent || p.shown != p.stay {
		return
	}
	// One that has left sight or been something else meanwhile comes as any new entity does.
	for tick, v := range p.shown.sights {
		then := p.shown.realm.past[tick]
		if h := store.Get[Hero](then.w, remote); h != nil && h.Name == bolt.Name && (!v.sees(remote) || !p.shown.hasStayed(remote, tick)) {
			return
		}
	}
	if playedAt, isPlayed := p.playedAt[input]; isPlayed && playedAt > 0 {
		require.Greater(p, p.client.Tick(bolt.ID), playedAt+8, "%s is back too soon", bolt.Name)
	}
}

func (p *player) verifyEntity(local, remote store.ID) {
	tick := p.client.Tick(local)
	then, v := p.shown.realm.past[tick].w, p.shown.sights[tick]
	if p.client.Local(remote) != local || !v.sees(remote) || tick < max(p.ticks[local], p.complete) {
		require.Failf(p, "an entity is out of sight, or went back in time", "%v at tick %d", remote, tick)
	}
	require.Contains(p, []int{0, v.seen[remote]}, p.serialOf[local], "%v has become another entity", local)
	p.ticks[local], p.serialOf[local], p.remoteOf[local] = tick, v.seen[remote], remote
	if since, isMeddled := p.meddled[local]; isMeddled && !p.shown.hasChanged(remote, since, tick) {
		return
	}
	delete(p.meddled, local)

	ifThere := func(id store.ID) store.ID {
		if !v.sees(id) || p.client.Local(id).IsZero() {
			return store.ID{}
		}
		return id
	}
	mustBeThere := func(local store.ID) store.ID {
		_, isDespawned := p.meddled[local]
		require.True(p, local.IsZero() || p.w.Alive(local) || isDespawned || p.bolts[local], "a reference is left dangling")
		return p.client.Remote(local)
	}
	if want, got := spell(then, remote, ifThere, v.rights(remote)), spell(p.w, local, mustBeThere, rights{true, true, true}); want != got {
		require.Equal(p, want, got, "%v at tick %d", remote, tick)
	}
	require.Equal(p, !then.Enabled(remote), (*world.World)(p.w).IsDisabled(ids.ID(local)), "whether %v is off at tick %d", remote, tick)
	if parent := p.w.Parent(local); !parent.IsZero() { // it may lack one for a while, where the news of two entities makes a cycle
		require.Equal(p, ifThere(then.Parent(remote)), p.client.Remote(parent))
	}
}

func (p *player) mustBeAtRest() {
	p.verify()
	r := p.stay.realm
	v := p.stay.sights[r.server.Tick()]
	require.Same(p, p.stay, p.shown)
	require.Equal(p, r.server.Tick(), p.client.Complete())
	require.Len(p, v.seen, p.w.Len()-store.Of[Trap](p.w).Len())
	require.Len(p, p.hooked, sidecar.Of[Mount](p.w).Len())
	require.Equal(p, []int{p.sentUp[1], p.sentDown[1], p.inputs}, []int{p.heardUp[1], p.heardDown[1], p.played})
	require.Len(p, p.sizes, 1)
	require.LessOrEqual(p, p.sizes[0], 32)
	for id := range v.seen {
		var want, got []store.ID
		for child := range r.w.Children(id) {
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
