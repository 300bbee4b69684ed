package replica_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/entities/entities/sidecar"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/replica"
	"github.com/entities/entities/store/snapshot"
)

var (
	seedCount = flag.Uint64("seeds", 40, "how many random games each simulation plays")
	firstSeed = flag.Uint64("first-seed", 0, "the seed of the first of those games")
)

// seeds lists the seeds of the games to play: a fifth as many under -short.
func seeds() []uint64 {
	count := *seedCount
	if testing.Short() {
		count /= 5
	}
	list := make([]uint64, count)
	for i := range count {
		list[i] = *firstSeed + i
	}
	return list
}

// TestSimulation plays random games over bad lines. After every packet it compares each entity on
// the client with what the server had at that entity's tick, and searches the packet for what the peer may not see.
func TestSimulation(t *testing.T) {
	for _, seed := range seeds() {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			s := &simulation{T: t, Rand: rand.New(rand.NewPCG(seed, 1)), w: newWorld(store.Strict())}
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
