package replica_test

import (
	"bytes"
	"encoding/hex"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/entities/entities/internal/net/channel"
	"github.com/entities/entities/internal/test/kit"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/replica"
	"github.com/entities/entities/store/snapshot"
)

// underWay returns a line in the middle of a game, with a record of each kind in the packets that it has had.
func underWay() (g *game, l *line, packets [][]byte) {
	g = newGame()
	a, b := g.spawn(Hero{Name: "a", Stash: []string{"gem"}, Mount: &Mount{}}), g.spawn(Hero{Brain: Wander{}})
	g.hero(a).Threat, g.hero(a).Brain, g.hero(a).Friends = map[store.ID]int{b: 1}, &Chase{b}, []store.Ref[Hero]{store.RefTo[Hero](b)}
	must(g.w.SetParent(a, b))
	chest := store.Spawn(g.w, Chest{Log: []int32{1}}).ID()
	store.Of[Walker](g.w) // so that the catalog is asked for
	l = g.watch()
	l.peer.Own(a)
	change := func() { store.Get[Chest](g.w, chest).Tiles[9]++ }
	for _, change := range []func(){
		func() {}, change, l.acknowledge, change,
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

// resealed returns bytes as they get past the first checks: with the peer of a genuine packet, and a checksum.
func resealed(genuine, data []byte) []byte {
	data = slices.Clone(data)
	if len(data) > 2 {
		copy(data[2:], genuine[2:6])
	}
	return channel.Seal(data, 0)
}

func unsealed(packet []byte) []byte { return packet[:len(packet)-channel.SealSize] }

func FuzzReceive(f *testing.F) {
	_, _, packets := underWay()
	for i, packet := range packets {
		f.Add(uint8(i), unsealed(packet), []byte{})
	}
	f.Fuzz(func(t *testing.T, before uint8, first, second []byte) {
		w := newWorld(store.Strict())
		options := []snapshot.Option{brains, snapshot.MaxBytes(1 << 20)}
		if before >= 128 {
			options = append(options, snapshot.SkipUnknown(nil))
		}
		client, split := replica.NewClient(w, options...), int(before%128)%len(packets)
		for _, packet := range slices.Concat(packets[:split], [][]byte{resealed(packets[0], first), resealed(packets[0], second)}, packets[split:]) {
			state := capture(w)
			if err := client.Receive(packet); errors.Is(err, replica.ErrDamaged) || errors.Is(err, replica.ErrOtherPeer) {
				was := store.NewWorld()
				require.NoError(t, state.Restore(was))
				require.Empty(t, slices.Collect(snapshot.Compare(was, w)), "a packet that was refused changed the world")
			}
			w.Flush() // which checks it
			require.LessOrEqual(t, len(client.AppendAck(nil)), 200)
		}
		client.RevertAll()
		client.Reset()
		require.Zero(t, w.Len())
	})
}

func FuzzAck(f *testing.F) {
	_, l, _ := underWay()
	f.Add(unsealed(l.client.AppendAck(nil)))
	f.Add([]byte{0x21, 1, 0, 0, 0, 0, 6, 1, 0, 2, 1, 0, 1, 1, 2, 3, 4})
	f.Add([]byte{0x21, 4, 0, 0, 0, 0, 6, 0, 48, 48})
	f.Fuzz(func(t *testing.T, data []byte) {
		g, l, packets := underWay()
		if err := l.peer.Ack(resealed(packets[0], data)); err != nil && !errors.Is(err, replica.ErrDamaged) {
			return
		}
		for h := range store.EachEntity[Hero](g.w) {
			h.Name += "!"
		}
		must(g.server.Update())
		// The client has had every packet, so no ack can mislead the peer. But one with a number of its own is acked in
		// turn, and this client knows that it has sent no such.
		if err := l.client.Receive(l.next()); err != nil {
			kit.Fails(t, err, "acks a packet that has not been sent")
			require.ErrorIs(t, err, replica.ErrDamaged)
			return
		}
		l.deliver()
		for h := range store.EachEntity[Hero](g.w) {
			require.Equal(t, h.Name, l.hero(h.ID).Name)
		}
	})
}

func TestEveryDamagedPacketIsRefused(t *testing.T) {
	_, _, packets := underWay()
	client := replica.NewClient(newWorld(), brains)
	for i := range packets[0] {
		flipped := slices.Clone(packets[0])
		flipped[i] ^= 0x10
		assert.ErrorIs(t, client.Receive(flipped), replica.ErrDamaged)
		kit.Fails(t, client.Receive(packets[0][:i]), "cut short")
	}
	err := client.Receive(channel.Seal([]byte{0x10}, 0))
	kit.Fails(t, err, "version 1 of the wire format")
	assert.ErrorIs(t, err, replica.ErrMismatch)
}

func unhex(text string) []byte {
	data, err := hex.DecodeString(strings.ReplaceAll(text, " ", ""))
	must(err)
	return data
}

// Each of these has a good checksum. It follows a first packet, which has brought a hero in slot 0.
func TestEachMalformedPacketIsRefused(t *testing.T) {
	const (
		head   = "3400 00000000 02 00 02 01"
		pieces = "3404 00000000 02 00 02 01 01"
	)
	_, _, packets := underWay()
	hero := "08 4865726f" + hex.EncodeToString(packets[0][bytes.Index(packets[0], []byte("Hero"))+4:][:4])
	for reason, text := range map[string]string{
		"ends too soon":              "34",
		"count from 1":               "3400 00000000 02 00 00 00",
		"below zero":                 "3400 00000000 02 03 02 00",
		"counter is out of range":    "3400 00000000 ffffffffffffffff7f 00 02 00",
		"slot is out of range":       head + "07",
		"two records":                head + "00 00 00 00",
		"has not been sent":          head + "08 00",
		"its type lacks":             head + "00 80 80 40",
		"generation is out of range": head + "0a 01 00",
		"label of a type is too":     head + "0a 04 10 00 01 41",
		"lacks a field":              head + "0a 0c 10 00" + hero + "00",
		"number is out of range":     head + "0a 02 10 05",
		"edits where there can be":   head + "0a 0d 10 00" + hero + "08 03",
		"edit reaches past the end":  head + "00 08 03 00 02 00 7e",
		"more follows the end of a":  head + "00 80 04 06 000000",
		"count is larger":            head + "00 80 08 02 7f",
		"not as long as it says":     head + "0a 01 10 00" + hero + wholeHero,
		"piece lies outside":         pieces + "05 01 01 01 01 00",
		"of no known kind":           pieces + "05 01 01 00 01 09",
		"transfer is not one record": pieces + "0b 01 07 00 07 02 02 00 02 00 0c 0c",
		"schema is empty":            pieces + "0e 01 0a 00 0a 03 00000000 01 41 01 01 00",
		"duplicate key":              head + "00 80 20 0a 03 00 00 00 00",
	} {
		g := newGame()
		g.spawn(Hero{})
		l := g.watch()
		g.tick(l)
		kit.Fails(t, l.client.Receive(resealed(l.ack, unhex(text))), reason)
		assert.Equal(t, 1, l.w.Len(), reason)
	}
}

// wholeHero is the mask and the values of one that is zero.
const wholeHero = "fcff01 00 00 00 00 0200 0200 0200 040000 0200 0200 0200 0200 0200"

func TestEachMalformedAckIsRefused(t *testing.T) {
	for reason, text := range map[string]string{
		"has not been sent":      "3100 00000000 09 00",
		"names packet 0":         "3100 00000000 01 01 01 00",
		"more follows its end":   "3100 00000000 01 00 00",
		"number is out of range": "3101 00000000 09",
	} {
		g := newGame()
		l := g.watch()
		g.tick(l)
		err := l.peer.Ack(resealed(l.ack, unhex(text)))
		kit.Fails(t, err, reason)
		assert.ErrorIs(t, err, replica.ErrDamaged)
	}
}

func TestAHugePacketIsRefusedBeforeItTakesMemory(t *testing.T) {
	const head = "3400 00000000 02 00 02 01"
	for _, body := range [][]byte{
		make([]byte, 10<<20),
		bytes.Repeat([]byte{0x0c}, 10<<20), // slot after slot has left sight
		slices.Concat(unhex("00 80 08 86808001 818040"), make([]byte, 1<<20)), // half a million references
	} {
		g := newGame()
		g.spawn(Hero{})
		l := g.watch(snapshot.MaxBytes(1 << 20))
		g.tick(l)
		packet := resealed(l.ack, append(unhex(head), body...))
		var err error
		assert.Less(t, kit.Allocated(func() { err = l.client.Receive(packet) }), 1<<20)
		assert.True(t, errors.Is(err, replica.ErrTooLarge) || errors.Is(err, replica.ErrDamaged), "%v", err)
	}
	g := newGame()
	l := g.watch(snapshot.MaxBytes(1 << 20))
	g.tick(l)
	claim := unhex("3404 00000000 02 00 02 01 01 09 01 8080808004 00 01 00")
	assert.ErrorIs(t, l.client.Receive(resealed(l.ack, claim)), replica.ErrTooLarge, "a parcel of a gigabyte")
}

// The bytes of docs/wire.md's example. If they change, so must the version.
func TestWireFormat(t *testing.T) {
	w := store.NewWorld()
	value := &store.Spawn(w, holder[int32]{Value: 3}).Get(w).Value
	server := replica.NewServer(w)
	l := connect(server, store.NewWorld(store.Like(w)))
	l.peer.SeeAll()
	var got []string
	note := func(data []byte) {
		got = append(got, hex.EncodeToString(data[:2])+" "+hex.EncodeToString(unsealed(data)[6:]))
	}
	for range 2 {
		must(server.Update())
		packet := l.next()
		must(l.client.Receive(packet))
		l.acknowledge()
		note(packet)
		*value++
	}
	note(l.ack)
	assert.Equal(t, []string{"3201 01000101e1eb47d600021010000a486f6c6465728a2afd070c0006", "3600 02000201000808", "3100 02010100"}, got)
}
