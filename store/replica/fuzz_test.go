package replica_test

import (
	"encoding/hex"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/internal/net/wire"
	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/replica"
	"github.com/entities/entities/store/snapshot"
)

// underWay returns a line in the middle of a game, with a record of each kind in the packets that it has had, which are not yet acked.
func underWay() (g *game, l *line, packets [][]byte) {
	g = newGame()
	a, b := g.spawn(Hero{Name: "a", Stash: []string{"gem"}, Mount: &Mount{}}), g.spawn(Hero{Brain: Wander{}})
	g.hero(a).Threat, g.hero(a).Brain, g.hero(a).Friends = map[store.ID]int{b: 1}, &Chase{b}, []store.Ref[Hero]{store.RefTo[Hero](b)}
	must(g.w.SetParent(a, b))
	chest := store.Spawn(g.w, Chest{Log: []int32{1}}).ID()
	l = g.watch()
	l.peer.Own(a)
	for _, change := range []func(){
		func() {}, func() { store.Get[Chest](g.w, chest).Tiles[9]++ }, l.acknowledge,
		func() { g.hero(a).Position.X++; store.Become(g.w, chest, Hero{}) }, func() { must(g.w.SetParent(a, chest)); g.w.Despawn(b) },
	} {
		change()
		must(g.server.Update())
		for packet := l.next(); len(packet) > 0; packet = l.next() {
			packets = append(packets, slices.Clone(packet))
			must(l.client.Receive(packet))
		}
	}
	return g, l, packets
}

// withPeerOf returns fuzzed bytes as they get past the first checks: with the number of a peer, and a checksum.
func withPeerOf(genuine, data []byte) []byte {
	data = slices.Clone(data)
	if len(data) > 1 {
		copy(data[1:], genuine[1:5])
	}
	return wire.Seal(data)
}

func FuzzReceive(f *testing.F) {
	_, _, packets := underWay()
	for i, packet := range packets {
		f.Add(uint8(i), packet[:len(packet)-wire.SealSize], []byte{})
	}
	f.Fuzz(func(t *testing.T, before uint8, first, second []byte) {
		w := newWorld(store.Strict())
		client := replica.NewClient(w, brains, snapshot.MaxBytes(1<<20))
		split := int(before) % len(packets)
		for _, packet := range slices.Concat(packets[:split], [][]byte{withPeerOf(packets[0], first), withPeerOf(packets[0], second)}, packets[split:]) {
			var state snapshot.State
			require.NoError(t, state.Capture(w))
			if client.Receive(packet) != nil {
				was := store.NewWorld()
				require.NoError(t, state.Restore(was))
				require.Empty(t, slices.Collect(snapshot.Compare(was, w)), "a packet that was refused changed the world")
			}
			w.Flush() // which checks it
		}
		client.Reset()
		require.Zero(t, w.Len())
	})
}

func FuzzAck(f *testing.F) {
	_, l, _ := underWay()
	ack := l.client.AppendAck(nil)
	f.Add(ack[:len(ack)-wire.SealSize])
	f.Add([]byte{0x11, 0, 0, 0, 0, 6, 0, 2, 1})
	f.Fuzz(func(t *testing.T, data []byte) {
		g, l, packets := underWay()
		_ = l.peer.Ack(withPeerOf(packets[0], data))
		for h := range store.EachEntity[Hero](g.w) {
			h.Name += "!"
		}
		g.tick(l) // the client has had every packet, so no ack can mislead the peer
		for h := range store.EachEntity[Hero](g.w) {
			require.Equal(t, h.Name, l.hero(h.ID).Name)
		}
	})
}

func FuzzDelta(f *testing.F) {
	f.Add([]byte("the quick brown fox jumps over the lazy dog, and then over the next one, and the one after that"), []byte("a quick brown fox jumps over the lazy dog, and then over the next one, and the one after"))
	f.Fuzz(func(t *testing.T, base, next []byte) {
		assert.Equal(t, string(next), string(wire.AppendPatched(nil, base, wire.AppendDelta(nil, base, next))))
	})
}

func TestEveryDamagedPacketIsRefused(t *testing.T) {
	_, _, packets := underWay()
	client := replica.NewClient(newWorld(), brains)
	for i := range packets[0] {
		flipped := slices.Clone(packets[0])
		flipped[i] ^= 0x10
		kit.Fails(t, client.Receive(flipped), "damaged")
		kit.Fails(t, client.Receive(packets[0][:i]), "cut short")
	}
	kit.Fails(t, client.Receive(wire.Seal([]byte{0x20})), "version 2 of the wire format")
}

// The bytes of docs/wire.md's example. If they change, so must the version.
func TestWireFormat(t *testing.T) {
	g, value, l := serving(int32(3))
	got := map[string]string{}
	for _, name := range []string{"first", "second"} {
		must(g.server.Update())
		packet := l.next()
		must(l.client.Receive(packet))
		l.acknowledge()
		got[name] = hex.EncodeToString(packet[:1]) + " " + hex.EncodeToString(packet[5:len(packet)-4])
		*value++
	}
	got["ack"] = hex.EncodeToString(l.ack[:1]) + " " + hex.EncodeToString(l.ack[5:len(l.ack)-4])
	assert.Equal(t, map[string]string{
		"first": "12 01000101020012001f000206486f6c646572a3f78947000006", "second": "16 02000201040100030e0208", "ack": "11 0201",
	}, got)
}
