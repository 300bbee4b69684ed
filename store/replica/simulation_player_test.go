package replica_test

import (
	"math"
	"slices"

	"github.com/stretchr/testify/require"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/world"
	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/sidecar"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/replica"
)

// A player is a peer and a client with a bad line between them.
type player struct {
	*simulation
	peer   *replica.Peer
	client *replica.Client
	w      *store.World

	loss                        float64
	delay, budget, size, outage int
	down, up                    []parcel

	seen, owned []store.ID
	team, guild []store.ID
	all         bool
	sights      map[uint64]sight // by tick
	ticks       map[store.ID]uint64
	complete    uint64
	hooked      map[store.ID]bool
	sizes       []int // of this tick's packets
}

type parcel struct {
	due  uint64
	data []byte
}

type sight struct {
	seen               map[store.ID]world.Birth // since a Restore can give an ID to another entity
	owned, team, guild map[store.ID]bool
}

func (v sight) sees(id store.ID) bool {
	_, seen := v.seen[id]
	return seen
}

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
	p := &player{simulation: s, peer: s.server.Join(), w: newWorld(store.Strict()), hooked: map[store.ID]bool{}}
	p.loss, p.delay = []float64{0, 0.05, 0.2, 0.4}[s.IntN(4)], []int{0, 2, 6, 20}[s.IntN(4)]
	p.budget, p.size = []int{1, 3, 1000}[s.IntN(3)], []int{200, 500, 1200}[s.IntN(3)]
	p.client, p.sights, p.ticks = replica.NewClient(p.w, brains), map[uint64]sight{}, map[store.ID]uint64{}
	reflectq.OnAdd(p.w, func(id store.ID, _ *Mount) {
		require.False(s, p.hooked[id])
		p.hooked[id] = true
	})
	reflectq.OnRemove(p.w, func(id store.ID, _ *Mount) {
		require.True(s, p.hooked[id])
		delete(p.hooked, id)
	})
	return p
}

func (p *player) post(to *[]parcel, data []byte) {
	for again := p.outage == 0; again; again = p.IntN(10) == 0 {
		if p.Float64() >= p.loss {
			*to = append(*to, parcel{p.server.Tick() + uint64(p.IntN(p.delay+1)), slices.Clone(data)})
		}
	}
}

func (p *player) collect(from *[]parcel, take func([]byte)) {
	if p.delay > 0 {
		p.Shuffle(len(*from), func(i, j int) { (*from)[i], (*from)[j] = (*from)[j], (*from)[i] })
	}
	*from = slices.DeleteFunc(*from, func(parcel parcel) bool {
		if parcel.due <= p.server.Tick() {
			take(parcel.data)
		}
		return parcel.due <= p.server.Tick()
	})
}

func (p *player) changeHabits() {
	some := func(n int) (list []store.ID) {
		for range n {
			list = append(list, p.someID())
		}
		return list
	}
	p.outage = max(0, p.outage-1)
	switch n := p.IntN(200); {
	case n < 25:
		p.seen, p.all = append(p.seen[len(p.seen)/3:], some(8)...), false
	case n < 29:
		p.all = true
	case n < 45:
		p.owned = some(p.IntN(4))
	case n == 45:
		p.outage = p.IntN(1 << p.IntN(9))
	case n == 46: // joins again, while the old packets are dropped with the old connection
		p.peer.Leave()
		p.client.Reset()
		require.Equal(p, store.Of[Trap](p.w).Len(), p.w.Len())
		p.peer, p.down, p.up, p.complete = p.server.Join(), nil, nil, 0
	case n < 60:
		store.Spawn(p.w, Trap{}) // an effect of the client's own
	case n < 70:
		p.team = some(p.IntN(12))
	case n < 80:
		p.guild = some(p.IntN(12))
	case n < 83:
		p.peer.Prioritize(func(store.ID) float32 { return []float32{0, 1, 1, 5, float32(math.NaN())}[p.IntN(5)] })
	case n < 95:
		p.meddle()
	}
}

// meddle writes to an entity or despawns it, and reverts that.
func (p *player) meddle() {
	local := p.client.Local(p.someID())
	if h := store.Get[Hero](p.w, local); h != nil && p.IntN(2) == 0 {
		h.Name, h.Target, h.Threat, h.Position.X = "mine", h.ID, map[store.ID]int{h.ID: -1}, -1
		sidecar.Detach[Mount](p.w, local)
		_ = p.w.SetParent(local, store.ID{})
	} else {
		p.w.Despawn(local)
	}
	p.client.Revert(local)
	p.verify()
}

func (p *player) look() sight {
	if p.peer.Own(p.owned...); p.all {
		p.peer.SeeAll()
	} else {
		p.peer.See(p.seen)
	}
	now := p.past[p.server.Tick()]
	v := sight{map[store.ID]world.Birth{}, map[store.ID]bool{}, setOf(p.team), setOf(p.guild)}
	p.peer.Reveal("team", p.team)
	p.peer.Reveal("guild", p.guild)
	for e := range reflectq.Each[*store.Entity](now) {
		if v.owned[e.ID] = slices.Contains(p.owned, e.ID); store.Get[Trap](now, e.ID) == nil && (p.all || v.owned[e.ID] || slices.Contains(p.seen, e.ID)) {
			v.seen[e.ID] = (*world.World)(p.simulation.w).BirthOf(ids.ID(e.ID))
		}
	}
	p.sights[p.server.Tick()] = v
	return v
}

func (p *player) tick(busy bool) {
	if busy {
		p.changeHabits()
	}
	v := p.look()
	p.collect(&p.up, func(ack []byte) { require.NoError(p, p.peer.Ack(ack)) })
	p.sizes = nil
	for packet := make([]byte, p.size); len(p.sizes) < p.budget; {
		n := p.peer.Next(packet)
		if n == 0 {
			break
		}
		p.sizes = append(p.sizes, n)
		p.search(packet[:n], v)
		p.post(&p.down, packet[:n])
	}
	p.collect(&p.down, func(packet []byte) {
		require.NoError(p, p.client.Receive(packet))
		if len(packet) > 24 || p.IntN(8) == 0 {
			p.verify()
		}
	})
	p.w.Flush()
	ack := p.client.AppendAck(nil)
	require.LessOrEqual(p, len(ack), 200)
	p.post(&p.up, ack)
}
