package replica_test

import (
	"bytes"
	"flag"
	"fmt"
	"hash/crc32"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/entities/entities/fragment"
	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/sidecar"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/replica"
	"github.com/entities/entities/store/snapshot"
)

var seeds = flag.Int("seeds", 40, "how many games TestSimulation plays")

// TestSimulation plays random games over bad lines. After every packet it compares each entity on
// the client with what the server had at that entity's tick, and searches the packet for what the peer may not see.
func TestSimulation(t *testing.T) {
	for seed := range *seeds / map[bool]int{false: 1, true: 5}[testing.Short()] {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			s := &simulation{T: t, Rand: rand.New(rand.NewPCG(uint64(seed), 1)), w: newWorld(store.Strict())}
			s.server, s.past = replica.NewServer(s.w), []*store.World{nil}
			for tick := range 200 {
				if tick%40 == 0 && len(s.players) < 3 {
					s.players = append(s.players, s.newPlayer())
				}
				for range s.IntN(6) {
					s.act()
				}
				s.tick(true)
			}
			for _, p := range s.players {
				p.loss, p.budget, p.outage = min(p.loss, 0.2), max(p.budget, 4), 0
			}
			for range 150 {
				s.tick(false)
			}
			for _, p := range s.players {
				p.loss, p.delay = 0, 0
			}
			for range 50 {
				s.tick(false)
			}
			for _, p := range s.players {
				p.mustBeAtRest()
			}
		})
	}
}

type simulation struct {
	*testing.T
	*rand.Rand
	w       *store.World
	server  *replica.Server
	issued  []store.ID
	saved   *snapshot.State
	past    []*store.World // by tick
	players []*player
}

func (s *simulation) someID() store.ID {
	if len(s.issued) == 0 {
		return store.ID{}
	}
	return s.issued[max(0, len(s.issued)-1-s.IntN(30))]
}

// word returns text that is in no other entity, and has little in common with any.
func (s *simulation) word() string { return fmt.Sprintf("%016x", s.Uint64()) }

func (s *simulation) newEntity() any {
	switch s.IntN(8) {
	case 0:
		return Trap{Name: s.word()}
	case 1:
		c := Chest{Name: s.word(), Lock: s.word()}
		s.scramble(c.Tiles[:])
		return c
	}
	return Hero{Name: s.word(), Stash: []string{s.word()}, Target: s.someID(), Sprite: 1}
}

func (s *simulation) scramble(tiles []byte) {
	for i := range tiles {
		tiles[i] = byte(s.Uint32())
	}
}

func (s *simulation) act() {
	id := s.someID()
	switch n := s.IntN(100); {
	case n < 12:
		s.issued = append(s.issued, s.w.SpawnAny(s.newEntity()))
	case n < 17:
		s.w.Despawn(id)
	case n < 21:
		switch v := s.newEntity().(type) {
		case Hero:
			store.Become(s.w, id, v)
		case Chest:
			store.Become(s.w, id, v)
		case Trap:
			store.Become(s.w, id, v)
		}
	case n < 33:
		_ = s.w.SetParent(id, s.someID()) // which refuses the dead, and cycles
	case n < 36:
		_ = s.w.SetParent(id, store.ID{})
	case n < 44:
		s.w.Flush()
	case n == 44:
		s.saved = new(snapshot.State)
		require.NoError(s, s.saved.Capture(s.w))
	case n == 45 && s.saved != nil:
		require.NoError(s, s.saved.Restore(s.w))
	default:
		if h := store.Get[Hero](s.w, id); h != nil {
			s.changeHero(h)
		}
	}
}

func (s *simulation) changeHero(h *Hero) {
	switch s.IntN(14) {
	case 10:
		h.Orders = s.word()
	case 11: // long enough to be sent as edits
		for len(h.Friends) < 60 {
			h.Friends = append(h.Friends, store.RefTo[Hero](s.someID()))
		}
	case 0:
		h.Stash = append(h.Stash[:min(1, len(h.Stash))], s.word())
	case 1:
		sidecar.Attach(s.w, h.ID, Wallet{s.IntN(1000)})
	case 2:
		sidecar.Attach(s.w, h.ID, Mount{s.IntN(9), s.word(), 1})
	case 3:
		sidecar.Detach[Mount](s.w, h.ID)
	case 4:
		h.Target = s.someID()
	case 5:
		h.Friends = append(h.Friends[min(len(h.Friends), s.IntN(2)):], store.RefTo[Hero](s.someID()))
	case 6:
		h.Threat = map[store.ID]int{s.someID(): s.IntN(9), s.someID(): s.IntN(9), h.ID: 1}
	case 7:
		h.Brain = []any{nil, &Chase{s.someID()}, Wander{s.Float64(), s.word(), s.word()}}[s.IntN(3)]
	case 8:
		for id := range h.Threat {
			h.Threat[id]++
		}
	case 9:
		h.Flags ^= 1
	default:
		h.Position.X += s.Float64()
	}
}

func (s *simulation) tick(busy bool) {
	for c := range store.EachEntity[Chest](s.w) {
		switch n := s.IntN(20); {
		case !busy:
		case n == 0:
			s.scramble(c.Tiles[:s.IntN(len(c.Tiles))])
		case n < 8:
			c.Tiles[s.IntN(len(c.Tiles))]++
			c.Log = append(c.Log[len(c.Log)/50:], s.Int32())
		}
	}
	require.NoError(s, s.server.Update())
	then := s.past[len(s.past)-1]
	if busy {
		var state snapshot.State
		then = store.NewWorld()
		require.NoError(s, state.Capture(s.w))
		require.NoError(s, state.Restore(then))
	}
	s.past = append(s.past, then)
	for _, p := range s.players {
		p.tick(busy)
	}
}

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

type sight struct{ seen, owned, team, guild map[store.ID]bool }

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
	now, v := p.past[p.server.Tick()], sight{map[store.ID]bool{}, map[store.ID]bool{}, setOf(p.team), setOf(p.guild)}
	p.peer.Reveal("team", p.team)
	p.peer.Reveal("guild", p.guild)
	for e := range reflectq.Each[*store.Entity](now) {
		if v.owned[e.ID] = slices.Contains(p.owned, e.ID); store.Get[Trap](now, e.ID) == nil && (p.all || v.owned[e.ID] || slices.Contains(p.seen, e.ID)) {
			v.seen[e.ID] = true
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
		hide(v.seen[c.ID], c.Name)
		hide(v.owned[c.ID], c.Lock)
	}
	for h := range store.EachEntity[Hero](now) {
		hide(v.seen[h.ID], h.Name)
		hide(v.owned[h.ID], h.Stash...)
		if h.Mount != nil {
			hide(v.owned[h.ID], h.Mount.Papers)
		}
		if brain, wanders := h.Brain.(Wander); wanders {
			hide(v.owned[h.ID], brain.Dream)
			hide(v.seen[h.ID] && v.rights(h.ID).guild, brain.Plot)
		}
		hide(v.seen[h.ID] && v.rights(h.ID).team, h.Orders)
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
		if p.client.Local(remote) != e.ID || !v.seen[remote] || tick < max(p.ticks[e.ID], p.complete) {
			require.Failf(p, "an entity is out of sight, or went back in time", "%v at tick %d", remote, tick)
		}
		p.ticks[e.ID] = tick
		ifThere := func(id store.ID) store.ID {
			if !v.seen[id] || p.client.Local(id).IsZero() {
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
	// What was in sight at the complete tick is there, unless it has left sight since.
	for id := range p.sights[p.complete].seen {
		stayed := true
		for tick := p.complete; tick <= p.server.Tick(); tick++ {
			stayed = stayed && p.sights[tick].seen[id]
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
			if v.seen[child] {
				want = append(want, child)
			}
		}
		for child := range p.w.Children(p.client.Local(id)) {
			got = append(got, p.client.Remote(child))
		}
		require.Equal(p, want, got, "the children of %v", id)
	}
}
