package replica_test

import (
	"errors"
	"math"
	"slices"

	"github.com/stretchr/testify/require"

	"github.com/entities/entities/store"
	"github.com/entities/entities/store/replica"
	"github.com/entities/entities/store/snapshot"
)

// This file has what the server does for each player in TestSimulation.

// A Letter is a message and an input. Its serial is that of the entity that its sender meant.
type Letter struct {
	Number, Serial int
	About          store.ID
	IsReliable     bool
	Spawns         int // of an input: the number in the name of the hero that it spawns, or 0
	Padding        []byte
}

var letters = snapshot.Types(Letter{}, &Chase{}, Wander{})

// A player is a peer and a client with a bad line between them.
type player struct {
	*simulation
	line *badLine
	stay *stay // the server's latest
	*talks
	*front

	seen, owned []store.ID
	team, guild []store.ID
	chest       []store.ID // seen even while off
	all         bool
	sizes       []int // of this tick's packets
}

// A stay is the time of one peer in one realm.
type stay struct {
	realm  *realm
	peer   *replica.Peer
	number int              // of the stays of that peer
	sights map[uint64]sight // by tick
}

// talks is what one connection has carried. Each pair is of unreliable and reliable messages.
type talks struct {
	sentDown, heardDown, sentUp, heardUp [2]int
	inputs, played                       int
	playedAt                             map[int]uint64 // the tick after which each input was played
	sentFrom                             map[int]*stay  // what the client showed when it sent each
	moment                               float64        // of the last of those
}

type sight struct {
	seen               map[store.ID]int // their serials
	owned, team, guild map[store.ID]bool
}

func (v sight) sees(id store.ID) bool { return v.seen[id] != 0 }

// rights says which private fields of an entity a peer gets.
type rights struct{ owner, team, guild bool }

func (v sight) rights(id store.ID) rights {
	return rights{v.owned[id], v.owned[id] || v.team[id], v.owned[id] || v.guild[id]}
}

func setOf(list []store.ID) map[store.ID]bool {
	set := map[store.ID]bool{}
	for _, id := range list {
		set[id] = true
	}
	return set
}

func (s *simulation) newPlayer() *player {
	p := &player{simulation: s, line: s.newLine()}
	p.newClient()
	p.join(s.realms[0])
	return p
}

func (r *realm) newStay(peer *replica.Peer, number int) *stay {
	return &stay{realm: r, peer: peer, number: number, sights: map[uint64]sight{}}
}

func (p *player) join(r *realm) {
	p.stay, p.talks = r.newStay(r.server.Join(), 0), &talks{playedAt: map[int]uint64{}, sentFrom: map[int]*stay{}}
}

func (p *player) changeHabits() {
	some := func(n int) (list []store.ID) {
		for range n {
			list = append(list, p.stay.realm.someID())
		}
		return list
	}
	switch n := p.IntN(200); {
	case n < 25:
		p.seen, p.all = append(p.seen[len(p.seen)/3:], some(8)...), false
	case n < 31:
		p.all = true
	case n < 45:
		p.owned = some(p.IntN(4))
	case n < 55:
		p.team = some(p.IntN(12))
	case n < 65:
		p.guild = some(p.IntN(12))
	case n < 75:
		p.chest = some(p.IntN(8))
	case n < 78:
		p.stay.peer.Prioritize(func(store.ID) float32 { return pick(p.simulation, 0, 1, 1, 5, float32(math.NaN())) })
	}
}

// look tells the peer what it sees in this tick, and notes what that should come to.
func (p *player) look(at *stay) sight {
	if at.peer.Own(p.owned...); p.all {
		at.peer.SeeAll()
	} else {
		at.peer.See(p.seen)
	}
	at.peer.SeeDisabled(p.chest)
	at.peer.Reveal("team", p.team)
	at.peer.Reveal("guild", p.guild)
	tick := at.realm.server.Tick()
	now, v := at.realm.past[tick], sight{map[store.ID]int{}, setOf(p.owned), setOf(p.team), setOf(p.guild)}
	for id, serial := range now.serials {
		if v.owned[id] || slices.Contains(p.chest, id) || now.w.Enabled(id) && (p.all || slices.Contains(p.seen, id)) {
			v.seen[id] = serial
		}
	}
	at.sights[tick] = v
	return v
}

// count checks the number of a message against the last of its kind.
func (p *player) count(heard *[2]int, l Letter) {
	if l.IsReliable {
		require.Equal(p, heard[1]+1, l.Number, "a reliable message comes once, in order")
		heard[1] = l.Number
	} else {
		require.Greater(p, l.Number, heard[0], "an unreliable message is never late or repeated")
		heard[0] = l.Number
	}
}

// send sends a message of either kind.
func (p *player) send(sent *[2]int, l Letter, reliably, unreliably func(any) error) {
	kind := p.IntN(2)
	sent[kind]++
	l.Number, l.IsReliable, l.Padding = sent[kind], kind == 1, make([]byte, p.IntN(1<<p.IntN(9)))
	require.NoError(p, []func(any) error{unreliably, reliably}[kind](l))
}

// listen is what the server does for a player before it plays a tick.
func (p *player) listen() {
	if to := pick(p.simulation, p.realms...); to != p.stay.realm && p.oneIn(60) {
		require.NoError(p, p.stay.peer.MoveTo(to.server))
		p.stay, p.moment = to.newStay(p.stay.peer, p.stay.number+1), 0
	}
	r, peer := p.stay.realm, p.stay.peer
	for _, ack := range p.line.collect(&p.line.up) {
		if err := peer.Ack(ack.data); !errors.Is(err, replica.ErrOtherPeer) || ack.stay != nil && ack.stay.peer == peer {
			require.NoError(p, err)
		}
	}
	if p.oneIn(4) {
		r.act() // such as a Restore, which the server has not seen yet
	}
	mustMean := func(l Letter) {
		require.Contains(p, []int{0, l.Serial}, r.serial(l.About), "%v is not the entity that the client meant", l.About)
	}
	for message := range peer.Messages() {
		p.count(&p.heardUp, message.(Letter))
		mustMean(message.(Letter))
	}
	for in, moment := range replica.Inputs[Letter](peer) {
		require.Greater(p, in.Number, p.played)
		p.played, p.playedAt[in.Number] = in.Number, r.server.Tick()
		require.Equal(p, in.Number, len(p.playedAt)+int(peer.Stats().Dropped))
		mustMean(in)
		tick := float64(r.server.Tick())
		if from := p.sentFrom[in.Number]; from != p.stay && from != nil {
			require.Equal(p, []any{tick, store.ID{}}, []any{moment, in.About}, "an input from another world")
		} else if from != nil {
			require.True(p, max(p.moment, tick-serverReach) <= moment && moment <= tick, "the moment %v at tick %v", moment, tick)
			p.moment = moment
		}
		if in.Spawns != 0 && in.Spawns%4 != 0 { // the others are refused
			r.issued = append(r.issued, r.w.SpawnAny(Hero{Name: boltName(in.Spawns)}))
			peer.Confirm(r.issued[len(r.issued)-1])
			r.confirmed[r.serial(r.issued[len(r.issued)-1])] = true
		}
	}
	if id := r.someID(); p.oneIn(4) && r.w.Alive(id) {
		p.send(&p.sentDown, Letter{About: id, Serial: r.serial(id)}, peer.Send, peer.SendUnreliable)
	}
}

// serve is what it does after that.
func (p *player) serve() {
	if p.isBusy {
		p.changeHabits()
	}
	p.sizes = p.sendPackets(p.stay)
}

func (p *player) sendPackets(of *stay) (sizes []int) {
	v := p.look(of)
	for packet := make([]byte, p.line.packet); len(sizes) < p.line.budget; {
		n := of.peer.Next(packet)
		if n == 0 {
			break
		}
		sizes = append(sizes, n)
		p.search(packet[:n], of.realm, v)
		p.line.post(&p.line.down, packet[:n], of)
	}
	return sizes
}
