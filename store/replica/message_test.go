package replica_test

import (
	"encoding/binary"
	"errors"
	"iter"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/replica"
	"github.com/entities/entities/store/snapshot"
)

func TestAMessageIsCopiedAndWaitsForWhatItNames(t *testing.T) {
	type Loot struct {
		Items []string
		From  store.ID
	}
	types := snapshot.Types(Loot{})
	w := newWorld()
	g := &game{w, replica.NewServer(w, types)}
	l := g.watch(types)
	g.tick(l)
	g.tick(l)
	loot := Loot{[]string{"gem"}, store.Spawn(w, Chest{}).ID()}
	require.NoError(t, l.peer.Send(loot))
	loot.Items[0] = "changed"
	assert.Zero(t, l.drain(), "it belongs to the next tick")
	must(g.server.Update())
	must(l.client.Receive(l.next()))
	assert.Empty(t, slices.Collect(l.client.Messages()), "the chest is not whole yet")
	l.drain()
	assert.Equal(t, []any{Loot{[]string{"gem"}, l.client.Local(loot.From)}}, slices.Collect(l.client.Messages()))
}

func TestAMessageNamesOnlyWhatThePeerHasLatelySeen(t *testing.T) {
	m := newMatch(1)
	s := m.join(0, 0)
	victim, hidden := store.Spawn(m.w, Fighter{}).ID(), store.Spawn(m.w, Fighter{}).ID()
	s.peer.See([]store.ID{victim})
	m.idle(2)
	local := s.client.Local(victim)
	exchange := func(id, local store.ID) (down, up, input store.ID) {
		must(errors.Join(s.peer.Send(Note{About: id}), s.client.Send(Note{About: local})))
		replica.SendInput(s.client, Move{Target: local})
		m.idle(2)
		return slices.Collect(s.client.Messages())[0].(Note).About, slices.Collect(s.peer.Messages())[0].(Note).About, s.playInputs()[0].Target
	}
	check := func(wantDown, wantUp store.ID, id, local store.ID) {
		t.Helper()
		down, up, input := exchange(id, local)
		assert.Equal(t, []store.ID{wantDown, wantUp, wantUp}, []store.ID{down, up, input})
	}
	check(store.ID{}, store.ID{}, hidden, store.Spawn(s.w, Grenade{}).ID())
	m.w.Despawn(victim)
	check(local, victim, victim, local)
	m.idle(120)
	check(local, victim, victim, local)
	m.idle(5)
	check(store.ID{}, store.ID{}, victim, local)
}

func TestALateMessageStillNamesItsVictim(t *testing.T) {
	m := newMatch(1)
	s := m.join(0, 0)
	victim := store.Spawn(m.w, Fighter{}).ID()
	m.idle(2)
	local := s.client.Local(victim)
	m.w.Despawn(victim)
	s.packet = s.packet[:200]
	for range 4 {
		must(s.peer.Send(Note{Text: strings.Repeat("x", 15_000)}))
	}
	must(s.peer.Send(Note{About: victim}))
	var notes []any
	for len(notes) < 5 {
		must(m.server.Update())
		must(s.client.Receive(s.packet[:s.peer.Next(s.packet)]))
		must(s.peer.Ack(s.client.AppendAck(nil)))
		notes = slices.AppendSeq(notes, s.client.Messages())
	}
	assert.Greater(t, m.server.Tick(), uint64(300))
	assert.Equal(t, local, notes[4].(Note).About)
}

func TestABacklogRefusesMoreAndLosesNothing(t *testing.T) {
	m := newMatch(1)
	s := m.join(0, 1)
	for name, end := range map[string]struct {
		send func(any) error
		read func() iter.Seq[any]
	}{"down": {s.peer.Send, s.client.Messages}, "up": {s.client.Send, s.peer.Messages}} {
		sent, note := 0, Note{Text: strings.Repeat("x", 60_000)}
		for ; end.send(note) == nil; sent++ {
		}
		assert.Equal(t, 17, sent, name)
		m.idle(7000)
		assert.ErrorIs(t, end.send(note), replica.ErrBacklog, "they are acked, but not read")
		assert.Equal(t, m.server.Tick()-1, s.client.Complete(), "the entities are not held up")
		assert.Len(t, slices.Collect(end.read()), sent)
		m.idle(5)
		assert.NoError(t, end.send(Ping{}))
		assert.ErrorIs(t, end.send(Note{Text: strings.Repeat("x", 64<<10)}), replica.ErrTooLarge)
		kit.Fails(t, end.send(Spot{}), "Spot is no type of message", "snapshot.Types")
		kit.Fails(t, end.send(nil), "nil")
	}
}

func TestAMessageThatTheOtherEndDeclaresDifferently(t *testing.T) {
	type otherPing struct {
		_      struct{} `entity:"name=Ping"`
		Number string
	}
	type Secret struct{}
	connect := func(options ...snapshot.Option) (*game, *line) {
		w := newWorld()
		g := &game{w, replica.NewServer(w, talk)}
		l := g.watch(append(options, snapshot.Types(otherPing{}, Secret{}))...)
		return g, l
	}
	g, l := connect()
	kit.Fails(t, playUntilError(g, l, 2), "Ping.Number")

	var skipped []string
	for _, up := range []any{otherPing{}, Secret{}} {
		g, l = connect(snapshot.SkipUnknown(func(path string) { skipped = append(skipped, path) }))
		must(errors.Join(l.peer.Send(Ping{}), l.peer.Send(Note{})))
		g.tick(l)
		assert.Empty(t, slices.Collect(l.client.Messages()))
		must(l.client.Send(up))
		assert.ErrorIs(t, l.peer.Ack(l.client.AppendAck(nil)), replica.ErrMismatch)
	}
	assert.Equal(t, []string{"Ping", "Note", "Ping", "Note"}, skipped)
}

func TestSetAckSize(t *testing.T) {
	m := newMatch(1)
	s := m.join(0, 0)
	m.idle(1)
	must(s.client.Send(Note{Text: strings.Repeat("x", 5000)}))
	for _, size := range [][2]int{{1, 200}, {1000, 1000}} {
		s.client.SetAckSize(size[0])
		assert.InDelta(t, size[1]-2, len(s.client.AppendAck(nil)), 2)
	}
}

func TestAReliableMessageWaitsAboutARoundTripLongerAtMost(t *testing.T) {
	m := newMatch(1)
	for range 8 {
		m.join(0.1, 3)
	}
	var waits []int
	for range 300 {
		m.tick(func(s *seat) {
			s.fighter().X++
			if m.now > 20 && m.now%10 == 0 {
				must(s.peer.Send(Note{Number: m.now, About: m.seats[0].id}))
			}
		}, func(s *seat) {
			for message := range s.client.Messages() {
				waits = append(waits, m.now-message.(Note).Number)
			}
		})
	}
	slices.Sort(waits)
	assert.Equal(t, 3, waits[len(waits)/2])
	assert.LessOrEqual(t, waits[len(waits)*95/100], 3+8)
}

// A client is not trusted. The fuzzer writes several acks, and each gets a good checksum.
func FuzzAckWithMessagesAndInputs(f *testing.F) {
	prepare := func() (*match, *seat, store.ID) {
		m := newMatch(1)
		s := m.join(0, 0)
		s.peer.See(nil)
		hidden := store.Spawn(m.w, Fighter{}).ID()
		m.idle(2)
		return m, s, hidden
	}
	_, s, _ := prepare()
	me := s.client.Local(s.id)
	replica.SendInput(s.client, Move{DX: 1, Target: me})
	must(errors.Join(s.client.Send(Note{About: me}), s.client.SendUnreliable(Ping{1}), s.client.Send(Note{Text: strings.Repeat("x", 200)})))
	f.Add(unsealed(s.client.AppendAck(nil)), unsealed(s.client.AppendAck(nil)))
	f.Fuzz(func(t *testing.T, first, second []byte) {
		m, s, _ := prepare()
		genuine := s.client.AppendAck(nil)
		mayName := func(id store.ID) { require.True(t, id.IsZero() || id == s.id) }
		allocated := kit.Allocated(func() {
			for _, data := range [][]byte{first, second, first} {
				_ = s.peer.Ack(resealed(genuine, data))
				count := 0
				for in, moment := range replica.Inputs[Move](s.peer) {
					count++
					mayName(in.Target)
					require.LessOrEqual(t, moment, float64(m.server.Tick()))
				}
				require.LessOrEqual(t, count, 3)
				for message := range s.peer.Messages() {
					if note, isNote := message.(Note); isNote {
						mayName(note.About)
					}
				}
				must(m.server.Update())
				for s.peer.Next(s.packet) > 0 { //nolint:revive // the packets are of no interest
				}
			}
		})
		require.Less(t, allocated, 4<<20+100*(len(first)+len(second)))
	})
}

func TestAClientCannotMakeThePeerHoldMoreThanItsLimit(t *testing.T) {
	for name, piece := range map[string]func(n uint64) []byte{
		"parcels that never end": func(n uint64) []byte { return append(binary.AppendUvarint(nil, n), unhex("e8 07 00 01 00")...) },
		"scattered parcels": func(n uint64) []byte { // each a message that comes too late
			return append(binary.AppendUvarint(nil, 2*n), unhex("03 00 03 00 00 00")...)
		},
	} {
		m := newMatch(1)
		s := m.join(0, 0)
		must(s.client.Send(Ping{}))
		m.idle(3)
		for range s.peer.Messages() { //nolint:revive // so that number 0 is past
		}
		genuine, before := s.client.AppendAck(nil), kit.HeapBytes()
		var err error
		for n := uint64(10); err == nil; n++ {
			require.Less(t, n, uint64(100_000), name)
			ack := binary.AppendUvarint(unhex("3104 00000000 00 00"), n)
			err = s.peer.Ack(resealed(genuine, slices.Concat(ack, []byte{1}, piece(n))))
		}
		assert.ErrorIs(t, err, replica.ErrTooLarge, name)
		assert.Less(t, kit.HeapBytes()-before, 2<<20, name)
		runtime.KeepAlive(s)
	}
}
