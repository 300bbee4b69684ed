package replica_test

import (
	"github.com/entities/entities/fragment"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/replica"
	"github.com/entities/entities/store/snapshot"
)

type (
	Mount struct {
		Speed  int
		Papers string `entity:"private"`
		Sprite int    `entity:"nosync"`
	}
	Wallet struct{ Coins int }
	Chase  struct{ Prey store.ID }
	Wander struct {
		Heading float64
		Dream   string `entity:"private"`
		Plot    string `entity:"private=guild"`
	}

	Hero struct {
		store.Entity
		Name     string
		Position *fragment.Position `entity:"column,step=0.25"`
		Stash    []string           `entity:"private"`
		Wallet   *Wallet            `entity:"sidecar,private"`
		Mount    *Mount             `entity:"sidecar"`
		Target   store.ID
		Friends  []store.Ref[Hero]
		Threat   map[store.ID]int
		Skills   map[string]int
		Brain    any    `entity:"own"`
		Sprite   int    `entity:"nosync"`
		Orders   string `entity:"private=team"`
	}
	// A Chest is larger than a packet.
	Chest struct {
		store.Entity
		Name  string
		Tiles [1500]byte
		Log   []int32
		Lock  string `entity:"private"`
	}
	Trap struct {
		store.Entity `entity:"nosync"`
		Name         string
	}
)

var brains = snapshot.Types(&Chase{}, Wander{})

func must(err error) {
	if err != nil {
		panic(err)
	}
}

func newWorld(options ...store.Option) *store.World {
	w := store.NewWorld(options...)
	store.Of[Hero](w)
	store.Of[Chest](w)
	return w
}

// A line is a peer and its client, with nothing lost between them.
type line struct {
	peer   *replica.Peer
	client *replica.Client
	w      *store.World

	packet, ack    []byte
	bytes, packets int
}

func connect(server *replica.Server, w *store.World, options ...snapshot.Option) *line {
	return &line{peer: server.Join(), client: replica.NewClient(w, append(options, brains)...), w: w, packet: make([]byte, 1200)}
}

// next returns the next packet, which is good until the next call, or nothing.
func (l *line) next() []byte {
	n := l.peer.Next(l.packet)
	l.bytes, l.packets = l.bytes+n, l.packets+min(n, 1)
	return l.packet[:n]
}

func (l *line) acknowledge() {
	l.ack = l.client.AppendAck(l.ack[:0])
	must(l.peer.Ack(l.ack))
}

func (l *line) deliver() {
	for packet := l.next(); len(packet) > 0; packet = l.next() {
		must(l.client.Receive(packet))
	}
	l.w.Flush()
}

// drain plays the line's part in a tick, and returns how many bytes that took.
func (l *line) drain() int {
	before := l.bytes
	l.deliver()
	l.acknowledge()
	return l.bytes - before
}

func (l *line) hero(remote store.ID) *Hero { return store.Get[Hero](l.w, l.client.Local(remote)) }

type game struct {
	w      *store.World
	server *replica.Server
}

func newGame() *game {
	w := newWorld()
	return &game{w, replica.NewServer(w)}
}

func (g *game) join(options ...snapshot.Option) *line {
	return connect(g.server, newWorld(), options...)
}

// watch returns a line that sees all.
func (g *game) watch(options ...snapshot.Option) *line {
	l := g.join(options...)
	l.peer.SeeAll()
	return l
}

// tick returns the bytes that all the lines took.
func (g *game) tick(lines ...*line) (bytes int) {
	must(g.server.Update())
	for _, l := range lines {
		bytes += l.drain()
	}
	return bytes
}

func (g *game) spawn(h Hero) store.ID { return store.Spawn(g.w, h).ID() }

func (g *game) hero(id store.ID) *Hero { return store.Get[Hero](g.w, id) }
