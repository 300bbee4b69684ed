package replica_test

import (
	"cmp"
	"flag"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/entities/entities/fragment"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/world"
	"github.com/entities/entities/reflectq"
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

// TestSimulation plays random games over bad lines. Each step is drawn from the whole API, at both ends. After every
// packet it holds the client to a plain model of what the manual promises, and it searches each packet for what the peer
// may not see.
func TestSimulation(t *testing.T) {
	for _, seed := range seeds() {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			s := &simulation{T: t, Rand: rand.New(rand.NewPCG(seed, 1)), serials: map[identity]int{}, isBusy: true}
			s.realms = []*realm{s.newRealm(), s.newRealm()}
			for step := range 200 {
				if step%40 == 0 && len(s.players) < 3 {
					s.players = append(s.players, s.newPlayer())
				}
				s.step()
			}
			s.isBusy = false
			for _, p := range s.players {
				p.line.mend(0.2)
			}
			s.steps(200)
			for _, p := range s.players {
				p.line.mend(0)
				p.revertAll()
			}
			s.steps(100)
			for _, p := range s.players {
				p.mustBeAtRest()
			}
		})
	}
}

type simulation struct {
	*testing.T
	*rand.Rand
	now     int
	isBusy  bool // until the game lets all come to rest
	pause   stall
	realms  []*realm
	players []*player
	serials map[identity]int
}

// An identity tells entities apart, though another world or a Restore may give two the same ID.
type identity struct {
	realm *realm
	id    store.ID
	birth world.Birth
}

func (s *simulation) oneIn(n int) bool { return s.isBusy && s.IntN(n) == 0 }

func pick[T any](s *simulation, choices ...T) T { return choices[s.IntN(len(choices))] }

// A stall is how an end stands still for a while, and then catches up.
type stall struct{ left, owed int }

// ticks returns how many the end plays in this step.
func (st *stall) ticks(s *simulation) (n int) {
	if st.left == 0 && s.oneIn(120) {
		st.left = s.IntN(60)
	}
	st.owed++
	if st.left > 0 {
		st.left--
		return 0
	}
	n, st.owed = st.owed, 0
	return n
}

func (s *simulation) steps(n int) {
	for range n {
		s.step()
	}
}

func (s *simulation) step() {
	s.now++
	for range s.pause.ticks(s) {
		for _, p := range s.players {
			p.listen()
		}
		for i, r := range s.realms {
			r.tick(6 - 4*i)
		}
		for _, p := range s.players {
			p.serve()
		}
	}
	for _, p := range s.players {
		if ticks := p.stall.ticks(s); ticks > 0 {
			p.play(ticks)
		}
	}
}

// A realm is a server, and all that its world has been.
type realm struct {
	*simulation
	w         *store.World
	server    *replica.Server
	positions *replica.History[fragment.Position]
	issued    []store.ID
	confirmed map[int]bool // by serial
	saved     *snapshot.State
	past      []*epoch // by tick
}

// An epoch is a world as an Update has found it.
type epoch struct {
	w       *store.World
	serials map[store.ID]int // of the entities that are replicated
}

const serverReach = 12

func (s *simulation) newRealm() *realm {
	r := &realm{simulation: s, confirmed: map[int]bool{}, w: newWorld(store.Strict()), past: []*epoch{{w: newWorld()}}}
	r.server = replica.NewServer(r.w, letters)
	r.positions = replica.Remember[fragment.Position](r.server, serverReach)
	return r
}

// serial returns the number of the entity that an ID names now, or 0.
func (r *realm) serial(id store.ID) int {
	if !r.w.Alive(id) {
		return 0
	}
	key := identity{r, id, (*world.World)(r.w).BirthOf(ids.ID(id))}
	r.serials[key] = cmp.Or(r.serials[key], len(r.serials)+1)
	return r.serials[key]
}

// word returns text that is in no other entity, and has little in common with any.
func (r *realm) word() string { return fmt.Sprintf("%016x", r.Uint64()) }

func (r *realm) scramble(tiles []byte) {
	for i := range tiles {
		tiles[i] = byte(r.Uint32())
	}
}

func (r *realm) changeHero(h *Hero) {
	switch r.IntN(14) {
	case 10:
		h.Orders = r.word()
	case 11: // long enough to be sent as edits
		for len(h.Friends) < 60 {
			h.Friends = append(h.Friends, store.RefTo[Hero](r.someID()))
		}
	case 0:
		h.Stash = append(h.Stash[:min(1, len(h.Stash))], r.word())
	case 1:
		sidecar.Attach(r.w, h.ID, Wallet{r.IntN(1000)})
	case 2:
		sidecar.Attach(r.w, h.ID, Mount{r.IntN(9), r.word(), 1})
	case 3:
		sidecar.Detach[Mount](r.w, h.ID)
	case 4:
		h.Target = r.someID()
	case 5:
		h.Friends = append(h.Friends[min(len(h.Friends), r.IntN(2)):], store.RefTo[Hero](r.someID()))
	case 6:
		h.Threat = map[store.ID]int{r.someID(): r.IntN(9), r.someID(): r.IntN(9), h.ID: 1}
	case 7:
		h.Brain = []any{nil, &Chase{r.someID()}, Wander{r.Float64(), r.word(), r.word()}}[r.IntN(3)]
	case 8:
		for id := range h.Threat {
			h.Threat[id]++
		}
	case 9:
		h.Flags ^= 1
	default:
		h.Position.X += r.Float64()
	}
}

func (r *realm) newEntity() any {
	switch r.IntN(8) {
	case 0:
		return Trap{Name: r.word()}
	case 1:
		c := Chest{Name: r.word(), Lock: r.word()}
		r.scramble(c.Tiles[:])
		return c
	}
	return Hero{Name: r.word(), Stash: []string{r.word()}, Target: r.someID(), Sprite: 1}
}

func (r *realm) someID() store.ID {
	if len(r.issued) == 0 {
		return store.ID{}
	}
	return r.issued[max(0, len(r.issued)-1-r.IntN(30))]
}

func (r *realm) act() {
	id := r.someID()
	switch n := r.IntN(100); {
	case n < 12:
		r.issued = append(r.issued, r.w.SpawnAny(r.newEntity()))
	case n < 17:
		r.w.Despawn(id)
	case n < 21:
		switch v := r.newEntity().(type) {
		case Hero:
			store.Become(r.w, id, v)
		case Chest:
			store.Become(r.w, id, v)
		case Trap:
			store.Become(r.w, id, v)
		}
	case n < 31:
		_ = r.w.SetParent(id, r.someID()) // which refuses the dead, and cycles
	case n < 34:
		_ = r.w.SetParent(id, store.ID{})
	case n < 36:
		r.w.Disable(id)
	case n < 42:
		r.w.Enable(id)
	case n < 48:
		r.w.Flush()
	case n == 48:
		r.saved = capture(r.w)
	case n < 51 && r.saved != nil:
		require.NoError(r, r.saved.Restore(r.w))
	case n == 51:
		store.Of[Hero](r.w).Sort(func(a, b *Hero) int { return cmp.Compare(a.Name, b.Name) })
	default:
		if h := store.Get[Hero](r.w, id); h != nil {
			r.changeHero(h)
		}
	}
}

// tick plays one, with at most so many changes.
func (r *realm) tick(changes int) {
	then := r.past[len(r.past)-1]
	if r.isBusy {
		for range r.IntN(changes) {
			r.act()
		}
		for c := range store.EachEntity[Chest](r.w) {
			switch n := r.IntN(20); {
			case n == 0:
				r.scramble(c.Tiles[:r.IntN(len(c.Tiles))])
			case n < 8:
				c.Tiles[r.IntN(len(c.Tiles))]++
				c.Log = append(c.Log[len(c.Log)/50:], r.Int32())
			}
		}
	}
	if r.isBusy || len(r.issued) > 0 && r.serial(r.issued[len(r.issued)-1]) != then.serials[r.issued[len(r.issued)-1]] {
		then = &epoch{store.NewWorld(), map[store.ID]int{}}
		require.NoError(r, capture(r.w).Restore(then.w))
		for e := range reflectq.Each[*store.Entity](r.w, reflectq.IncludeDisabled()) {
			if store.Get[Trap](r.w, e.ID) == nil {
				then.serials[e.ID] = r.serial(e.ID)
			}
		}
	}
	require.NoError(r, r.server.Update())
	r.past = append(r.past, then)
	r.checkHistory()
}

// checkHistory asks the server's about one entity at one tick.
func (r *realm) checkHistory() {
	now := len(r.past) - 1
	id, tick := r.someID(), max(1, now-r.IntN(serverReach+1))
	for _, later := range r.past[tick:] {
		if later.serials[id] != r.past[tick].serials[id] {
			return // the ID may have come to name another entity
		}
	}
	got, ok := r.positions.At(id, float64(tick))
	then := store.Get[Hero](r.past[tick].w, id)
	require.Equal(r, then != nil && r.past[tick].w.Enabled(id), ok, "%v at tick %d", id, tick)
	if ok {
		require.Equal(r, rounded(then.Position), got)
	}
}
