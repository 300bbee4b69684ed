package replica

import (
	"maps"
	"slices"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/net/form"
	"github.com/entities/entities/internal/net/wire"
	"github.com/entities/entities/internal/save"
	"github.com/entities/entities/internal/world"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/snapshot"
)

// A Client makes a world follow what one [Peer] sees. It is for one goroutine at a time.
//
// The world has IDs of its own, so the game may spawn in it, and several clients may feed it. References and parents are
// translated. One to an entity that the client does not have is zero, and a map's entry with such a key is left out, until
// that entity arrives. Entities and sidecars come and go in the ordinary way, so hooks run and watchers see them.
//
// A write or a despawn by the game lasts until that entity next changes on the server, which sets all of its replicated
// fields, and its parent, again. Fields tagged nosync are the game's own. Call Reset before you Load or Restore the world.
type Client struct {
	w       *world.World
	options *save.Loader
	decoder *form.Decoder
	told    int // how many of the skipped types have been reported
	busy    bool
	former  []uint32 // the last few peers, whose packets may still be on their way

	session
	inbox inbox
}

// A session is all that a client knows of its peer. Reset makes it zero.
type session struct {
	peer     uint32
	received wire.Runs // empty until there is a peer
	newest   uint64    // tick
	complete uint64
	claims   []claim

	mirrors    directory
	byLocal    map[ids.ID]*mirror
	referrers  map[ids.ID]*mention  // by remote ID: the first of a list
	children   map[ids.ID][]*mirror // by the remote ID of their parent, in order
	tombstones queue[tombstone]
	held       int64 // about how many bytes all that takes, with the entities

	// What is left to do in the world. If a hook panics, the next Receive goes on with it.
	leaving        queue[ids.ID]
	departing      map[ids.ID]ids.ID // the remote IDs of those that are leaving
	unannounced    queue[ids.ID]
	due, reshaping queue[*mirror]
	unplaced       []*mirror // their parents are their own descendants, until more news of those comes
}

// A claim says that a tick is complete once some packets have arrived.
type claim struct {
	tick    uint64
	packets wire.Run
}

// NewClient returns a client that spawns into w. The world must know the types that will come, which [store.Of] or [store.Like] sees to.
//
// Of the options, [snapshot.Types] names what own interfaces may hold. [snapshot.MaxBytes] bounds the memory that the
// server can make the client take. [snapshot.Default] gives new values their nosync fields. [snapshot.SkipUnknown] leaves out the
// entities of types that w does not know. The others have no effect: both ends must declare a type alike.
func NewClient(w *store.World, options ...snapshot.Option) *Client {
	c := &Client{w: (*world.World)(w), options: save.NewLoader("replica.NewClient", (*world.World)(w), options)}
	c.decoder, c.session = form.NewDecoder(c.options, c.localOf), newSession()
	return c
}

func newSession() session {
	return session{
		mirrors: newDirectory(), byLocal: map[ids.ID]*mirror{}, departing: map[ids.ID]ids.ID{},
		referrers: map[ids.ID]*mention{}, children: map[ids.ID][]*mirror{},
	}
}

// AppendAck appends at most 200 bytes for [Peer.Ack], which tell what has arrived so far. Send one each tick, or after each burst of packets.
func (c *Client) AppendAck(buf []byte) []byte { return wire.AppendAck(buf, c.peer, c.received) }

// Local returns the ID that an entity of the server has in the client's world, or zero if it is not there.
func (c *Client) Local(remote store.ID) store.ID { return store.ID(c.localOf(ids.ID(remote))) }

func (c *Client) localOf(remote ids.ID) ids.ID {
	if m := c.mirrors.get(remote.Index()); m != nil && m.remote() == remote && c.w.Alive(m.local) {
		return m.local
	}
	return ids.ID{}
}

// Remote returns the server's ID for an entity of the client's world, or zero if this client did not bring it, or it is dead.
// In the OnRemove hooks of an entity that Receive despawns, it still answers.
func (c *Client) Remote(local store.ID) store.ID {
	if remote, found := c.departing[ids.ID(local)]; found {
		return store.ID(remote)
	}
	if m := c.mirrorOf(ids.ID(local)); m != nil {
		return store.ID(m.remote())
	}
	return store.ID{}
}

func (c *Client) mirrorOf(local ids.ID) *mirror {
	if m := c.byLocal[local]; m != nil && c.w.Alive(local) {
		return m
	}
	return nil
}

// Tick says how fresh an entity of the client's world is: the server's entity had the values that were last
// received at this tick, and may have changed since. It never falls, and is never below Complete. It is 0 for an entity that this client did not bring.
func (c *Client) Tick(local store.ID) uint64 {
	if m := c.mirrorOf(ids.ID(local)); m != nil {
		return max(m.tick, c.complete)
	}
	return 0
}

// Complete returns the latest tick of which everything has arrived, or been overtaken by news of a later one. It is 0 until there is one.
func (c *Client) Complete() uint64 { return c.complete }

// Reset despawns the entities that the client has brought, and makes it ready for another Peer.
// Packets of the old one are an error from then on. It panics inside a hook that Receive has called.
func (c *Client) Reset() {
	const remembered = 16
	c.enter("replica.Client.Reset")
	defer c.leave()
	if len(c.received) > 0 {
		c.former = append(c.former[max(0, len(c.former)-remembered):], c.peer)
	}
	clear(c.children)                                              // at once, which is faster than one by one
	for _, slot := range slices.Sorted(maps.Keys(c.mirrors.all)) { // in order, for the sake of the IDs that the world issues next
		c.clear(c.mirrors.get(slot))
	}
	c.apply()
	c.session = newSession()
}

// enter begins a call that runs hooks.
func (c *Client) enter(op string) {
	if c.busy {
		world.Panicf("%s: it is called from a hook that Receive or Reset has run; call it from the main loop", op)
	}
	c.busy = true
}

func (c *Client) leave() { c.busy = false }
