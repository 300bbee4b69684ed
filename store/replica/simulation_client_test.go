package replica_test

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/stretchr/testify/require"

	"github.com/entities/entities/fragment"
	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/sidecar"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/replica"
)

// This file has what each client does in TestSimulation.

// A front is a client, and what the model knows of it.
type front struct {
	client    *replica.Client
	w         *store.World
	stall     stall
	positions *replica.History[fragment.Position]
	reach     int
	hooked    map[store.ID]bool

	shown    *stay // that the world follows, or nil
	complete uint64
	drawn    float64
	// These are by local ID, and are kept after the entity has died.
	ticks    map[store.ID]uint64
	serialOf map[store.ID]int
	remoteOf map[store.ID]store.ID
	meddled  map[store.ID]uint64 // the entity's tick when the game last changed or despawned it
	bolts    map[store.ID]bool   // given to Expect
	// spent has, by name, the latest input when the game despawned one of those.
	spent map[string]int
}

func boltName(n int) string { return fmt.Sprintf("bolt %011d", n) }

func (p *player) newClient() {
	p.front = &front{w: newWorld(store.Strict()), hooked: map[store.ID]bool{}, reach: pick(p.simulation, 4, 32), bolts: map[store.ID]bool{}}
	p.ticks, p.serialOf, p.remoteOf = map[store.ID]uint64{}, map[store.ID]int{}, map[store.ID]store.ID{}
	p.client = replica.NewClient(p.w, letters)
	p.positions = replica.Remember[fragment.Position](p.client, p.reach)
	p.show(nil)
	reflectq.OnAdd(p.w, func(id store.ID, _ *Mount) {
		require.False(p, p.hooked[id])
		p.hooked[id] = true
	})
	reflectq.OnRemove(p.w, func(id store.ID, _ *Mount) {
		require.True(p, p.hooked[id])
		delete(p.hooked, id)
	})
}

func (p *player) show(of *stay) {
	p.shown, p.complete, p.drawn = of, 0, 0
	p.meddled, p.spent = map[store.ID]uint64{}, map[string]int{}
}

// play is one frame, after so many ticks.
func (p *player) play(ticks int) {
	p.line.age()
	for _, packet := range p.line.collect(&p.line.down) {
		p.receive(packet)
	}
	p.w.Flush()
	for message := range p.client.Messages() {
		l := message.(Letter)
		if p.shown.peer != p.stay.peer { // after a Reset, a late packet of another peer has come first
			continue
		}
		p.count(&p.heardDown, l)
		if serial := p.serialOf[l.About]; serial != 0 {
			require.Equal(p, l.Serial, serial, "%v is not the entity that the server meant", l.About)
		}
	}
	p.draw(ticks)
	if p.isBusy {
		p.act()
	}
	ack := p.client.AppendAck(nil)
	require.LessOrEqual(p, len(ack), 200)
	p.line.post(&p.line.up, ack, p.shown)
}

func (p *player) receive(packet parcel) {
	err := p.client.Receive(packet.data)
	isOfShown := p.shown != nil && packet.stay.peer == p.shown.peer
	if errors.Is(err, replica.ErrOtherPeer) && !isOfShown {
		return
	}
	require.NoError(p, err)
	if !isOfShown || packet.stay.number > p.shown.number {
		p.show(packet.stay)
	}
	if len(packet.data) > 32 || p.IntN(8) == 0 {
		p.verify()
	}
}

func (p *player) someLocal() store.ID {
	if p.shown == nil {
		return store.ID{}
	}
	return p.client.Local(p.shown.realm.someID())
}

func (p *player) act() {
	local := p.someLocal()
	if !local.IsZero() && p.serialOf[local] == 0 {
		p.verify() // which notes it
	}
	about := Letter{About: local, Serial: p.serialOf[local]}
	if p.IntN(3) > 0 {
		p.sendInput(about)
	}
	switch n := p.IntN(200); {
	case n == 0:
		p.rejoin()
	case n < 10:
		store.Spawn(p.w, Trap{}) // an effect of the client's own
	case n < 40:
		p.meddle(local)
	case n < 50:
		p.revert()
	case n == 50:
		p.revertAll()
	case n < 70:
		p.predict(local)
	case n < 90:
		p.send(&p.sentUp, about, p.client.Send, p.client.SendUnreliable)
	case n < 110:
		p.spendBolt()
	}
}

// rejoin begins a new connection. The old packets may be dropped with the old one, or may come late. So may those of a
// peer that the client has never heard of.
func (p *player) rejoin() {
	p.client.Reset()
	require.Equal(p, store.Of[Trap](p.w).Len(), p.w.Len())
	p.show(nil)
	p.stay.peer.Leave()
	if p.IntN(2) == 0 {
		p.line.down, p.line.up = nil, nil
	}
	if r := pick(p.simulation, p.realms...); p.IntN(2) == 0 {
		p.sendPackets(r.newStay(r.server.Join(), 0))
	}
	p.join(pick(p.simulation, p.realms...))
}

func (p *player) sendInput(in Letter) {
	p.inputs++
	in.Number, p.sentFrom[p.inputs] = p.inputs, p.shown
	if p.IntN(12) == 0 {
		in.Spawns = 1 + p.IntN(1<<30)
	}
	replica.SendInput(p.client, in)
	if in.Spawns != 0 {
		bolt := p.w.SpawnAny(Hero{Name: boltName(in.Spawns), Sprite: 7})
		p.bolts[bolt] = true
		p.client.Expect(bolt)
		if p.IntN(4) == 0 {
			p.w.Disable(bolt)
		}
	}
}

// spendBolt despawns the newest entity that has been given to Expect.
func (p *player) spendBolt() {
	var newest *Hero
	for h := range store.EachEntity[Hero](p.w) {
		if p.bolts[h.ID] {
			newest = h
		}
	}
	if newest != nil {
		p.despawn(newest.ID)
		p.spent[newest.Name] = p.inputs
	}
}

func (p *player) noteMeddled(local store.ID) {
	if !p.client.Remote(local).IsZero() {
		p.meddled[local] = p.client.Tick(local)
	}
}

func (p *player) despawn(local store.ID) {
	p.verify()
	p.noteMeddled(local)
	for id := range reflectq.Each[store.ID](p.w, reflectq.DescendantOf(local), reflectq.IncludeDisabled()) {
		p.noteMeddled(id)
	}
	p.w.Despawn(local)
}

// meddle changes an entity in one of the ways that a game can.
func (p *player) meddle(local store.ID) {
	h := store.Get[Hero](p.w, local)
	if h == nil || p.IntN(4) == 0 {
		p.despawn(local)
		return
	}
	p.noteMeddled(local)
	switch p.IntN(6) {
	case 0:
		h.Name, h.Target, h.Threat, h.Position.X = "mine", h.ID, map[store.ID]int{h.ID: -1}, -1
	case 1:
		sidecar.Detach[Mount](p.w, local)
	case 2:
		sidecar.Attach(p.w, local, Wallet{-1})
	case 3:
		_ = p.w.SetParent(local, p.someLocal()) // which refuses cycles
	case 4:
		p.w.Disable(local)
	case 5:
		p.w.Enable(local)
	}
}

// revert reverts one of the entities that the game has meddled with.
func (p *player) revert() {
	if len(p.meddled) == 0 {
		return
	}
	local := pick(p.simulation, slices.SortedFunc(maps.Keys(p.meddled), store.ID.Compare)...)
	clear(p.spent)
	p.client.Revert(local)
	delete(p.meddled, local)
	p.verify()
}

func (p *player) revertAll() {
	p.client.RevertAll()
	clear(p.meddled)
	clear(p.spent)
	p.verify()
}

// predict plays a step that attaches, counts and detaches. However often it does, the outcome is the same.
func (p *player) predict(local store.ID) {
	if store.Get[Hero](p.w, local) == nil {
		return
	}
	p.noteMeddled(local)
	var outcomes [2]string
	for i := range outcomes {
		replica.Predict(p.client, local, func(h *Hero, in Letter) {
			if h.Position.X++; h.Mount == nil {
				sidecar.Attach(p.w, h.ID, Mount{})
			}
			if h.Mount.Speed++; in.Number%5 == 0 {
				sidecar.Detach[Mount](p.w, h.ID)
			}
		})
		outcomes[i] = spell(p.w, local, p.client.Remote, rights{true, true, true})
	}
	require.Equal(p, outcomes[0], outcomes[1])
}

func (p *player) draw(ticks int) {
	moment, latest := p.client.Advance(float64(ticks)), float64(p.client.Latest())
	require.GreaterOrEqual(p, moment, max(p.drawn, latest-float64(p.reach)/2))
	require.LessOrEqual(p, moment, latest)
	p.drawn = moment
	all := map[store.ID]fragment.Position{}
	for id, at := range p.positions.All(moment) {
		require.NotContains(p, all, id)
		all[id] = at
	}
	for local := range p.serialOf {
		at, ok := p.positions.At(local, moment)
		if _, isYielded := all[local]; ok != isYielded || at != all[local] {
			require.Failf(p, "All and At disagree", "%v at %v", local, moment)
		}
	}
}
