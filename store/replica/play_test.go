package replica_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/reflectq"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/replica"
	"github.com/entities/entities/store/snapshot"
)

type (
	Spot    struct{ X, Y float64 }
	Fighter struct {
		store.Entity
		Spot
		Steps int
	}
	Grenade struct {
		store.Entity
		Spot
		Serial int
		Sprite string `entity:"nosync"`
	}
	Move struct {
		Serial int
		DX     float64
		Throws bool
		Target store.ID
	}
	Note struct {
		Number int
		Text   string
		About  store.ID
	}
	Ping struct{ Number int }
)

var talk = snapshot.Types(Note{}, Ping{})

func walk(f *Fighter, in Move) {
	f.X += in.DX
	f.Steps++
}

// A match is a server and its clients, each at the end of a line that loses and delays.
type match struct {
	*rand.Rand
	w      *store.World
	server *replica.Server
	seats  []*seat
	now    int
}

type seat struct {
	*match
	peer   *replica.Peer
	client *replica.Client
	w      *store.World
	id     store.ID // of its fighter, on the server

	loss          float64
	delay, jitter int
	down, up      []parcel
	packet        []byte
}

func arena() *store.World {
	w := store.NewWorld()
	store.Of[Fighter](w)
	store.Of[Grenade](w)
	return w
}

func newMatch(seed uint64) *match {
	m := &match{Rand: rand.New(rand.NewPCG(seed, 2)), w: arena()}
	m.server = replica.NewServer(m.w, talk)
	return m
}

func (m *match) join(loss float64, delay int) *seat {
	s := &seat{match: m, peer: m.server.Join(), w: arena(), loss: loss, delay: delay, packet: make([]byte, 1200)}
	s.client = replica.NewClient(s.w, talk)
	s.id = store.Spawn(m.w, Fighter{}).ID()
	s.peer.SeeAll()
	s.peer.Own(s.id)
	m.seats = append(m.seats, s)
	return s
}

func (s *seat) post(to *[]parcel, data []byte) {
	for again := true; again; again = s.jitter > 0 && s.IntN(10) == 0 {
		if s.Float64() >= s.loss {
			*to = append(*to, parcel{uint64(s.now + s.delay + s.IntN(s.jitter+1)), slices.Clone(data), nil})
		}
	}
}

func (s *seat) collect(from *[]parcel, take func([]byte) error) {
	*from = slices.DeleteFunc(*from, func(p parcel) bool {
		if p.due <= uint64(s.now) {
			must(take(p.data))
		}
		return p.due <= uint64(s.now)
	})
}

// tick plays one, with what the server does for each seat and what each client does. Either may be nil.
func (m *match) tick(serve, play func(*seat)) {
	m.now++
	for _, s := range m.seats {
		if s.collect(&s.up, s.peer.Ack); serve != nil {
			serve(s)
		}
	}
	m.w.Flush()
	must(m.server.Update())
	for _, s := range m.seats {
		for n := s.peer.Next(s.packet); n > 0; n = s.peer.Next(s.packet) {
			s.post(&s.down, s.packet[:n])
		}
		s.collect(&s.down, s.client.Receive)
		if s.w.Flush(); play != nil {
			play(s)
		}
		ack := s.client.AppendAck(nil)
		if len(ack) > 200 {
			panic("the ack is too long")
		}
		s.post(&s.up, ack)
	}
}

func (m *match) idle(ticks int) {
	for range ticks {
		m.tick(nil, nil)
	}
}

func (s *seat) fighter() *Fighter { return store.Get[Fighter](s.match.w, s.id) }

func (s *seat) playInputs() (played []Move) {
	for in := range replica.Inputs[Move](s.peer) {
		walk(s.fighter(), in)
		played = append(played, in)
	}
	return played
}

// A script is what one seat has sent and heard in TestPlayOverBadLines.
type script struct {
	inputs, played   int
	predicted        map[int]float64 // by serial
	hasDropped       bool
	sentUp, heardUp  int
	sentDown, heard  int
	lastPing, lastUp int
	about            map[int]store.ID // by the number of a note
	aboutAt          map[int]uint64
	locals           map[store.ID]store.ID
}

func TestPlayOverBadLines(t *testing.T) {
	for _, seed := range seeds() {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			m, scripts := newMatch(seed), map[*seat]*script{}
			for range 3 {
				s := m.join([]float64{0, 0.1, 0.3}[m.IntN(3)], m.IntN(5))
				s.jitter = []int{0, 0, 4}[m.IntN(3)]
				c := &script{predicted: map[int]float64{}, about: map[int]store.ID{}, aboutAt: map[int]uint64{}, locals: map[store.ID]store.ID{}}
				reflectq.OnAdd(s.w, func(id store.ID, _ *Grenade) { c.locals[s.client.Remote(id)] = id })
				scripts[s] = c
			}
			for tick := range 700 {
				busy := tick < 300
				m.tick(func(s *seat) { scripts[s].serve(t, s, busy) }, func(s *seat) { scripts[s].play(t, s, busy) })
			}
			for s, c := range scripts {
				assert.Equal(t, []int{c.sentUp, c.sentDown, c.inputs}, []int{c.heardUp, c.heard, c.played})
				assert.Equal(t, m.w.Len(), s.w.Len())
				assert.Greater(t, c.lastPing*c.lastUp, 0)
			}
		})
	}
}

func (c *script) serve(t *testing.T, s *seat, busy bool) {
	for in := range replica.Inputs[Move](s.peer) {
		require.Greater(t, in.Serial, c.played)
		c.hasDropped = c.hasDropped || in.Serial > c.played+1
		c.played = in.Serial
		walk(s.fighter(), in)
		if x, isPredicted := c.predicted[in.Serial]; isPredicted && !c.hasDropped {
			require.Equal(t, x, s.fighter().X, "a prediction is exact")
		}
		if in.Throws && in.Serial%3 > 0 { // the others are refused
			s.peer.Confirm(store.Spawn(s.match.w, Grenade{Serial: int(ids.ID(s.id).Index())<<16 | in.Serial}).ID())
		}
	}
	for message := range s.peer.Messages() {
		switch message := message.(type) {
		case Note:
			c.heardUp++
			require.Equal(t, c.heardUp, message.Number)
			require.True(t, message.About == s.id || message.About.IsZero())
		case Ping:
			require.Greater(t, message.Number, c.lastUp)
			c.lastUp = message.Number
		}
	}
	if grenade := store.Of[Grenade](s.match.w).First(); grenade != nil && busy && s.IntN(4) == 0 {
		c.sentDown++
		c.about[c.sentDown], c.aboutAt[c.sentDown] = grenade.ID, s.server.Tick()+1
		require.NoError(t, s.peer.Send(Note{c.sentDown, strings.Repeat("x", 1<<s.IntN(12)), grenade.ID}))
		if grenade.X++; s.IntN(2) == 0 {
			s.match.w.Despawn(grenade.ID)
		}
	}
	require.NoError(t, s.peer.SendUnreliable(Ping{s.now}))
}

func (c *script) play(t *testing.T, s *seat, busy bool) {
	for message := range s.client.Messages() {
		switch message := message.(type) {
		case Note:
			c.heard++
			require.Equal(t, c.heard, message.Number)
			if local, had := c.locals[c.about[c.heard]]; had {
				require.Equal(t, local, message.About, "it names what the client has had")
			}
			if s.w.Alive(message.About) {
				require.GreaterOrEqual(t, s.client.Tick(message.About), c.aboutAt[c.heard])
			}
		case Ping:
			require.Greater(t, message.Number, c.lastPing)
			c.lastPing = message.Number
		}
	}
	serials := map[int]bool{}
	for g := range store.EachEntity[Grenade](s.w) {
		require.False(t, serials[g.Serial], "a grenade is there twice")
		serials[g.Serial] = true
	}
	require.NoError(t, s.client.SendUnreliable(Ping{s.now})) // on a line that is full, only once it is quiet again
	me := s.client.Local(s.id)
	if !busy || me.IsZero() {
		return
	}
	c.inputs++
	in := Move{Serial: c.inputs, DX: s.Float64(), Throws: s.IntN(5) == 0}
	replica.SendInput(s.client, in)
	replica.Predict(s.client, me, walk)
	c.predicted[in.Serial] = store.Get[Fighter](s.w, me).X
	if in.Throws {
		s.client.Expect(store.Spawn(s.w, Grenade{Serial: int(ids.ID(s.id).Index())<<16 | in.Serial}).ID())
	}
	if s.IntN(10) == 0 {
		c.sentUp++
		require.NoError(t, s.client.Send(Note{c.sentUp, strings.Repeat("x", 1<<s.IntN(9)), me}))
	}
}
