package replica

import (
	"iter"
	"maps"
	"math"
	"slices"

	"github.com/entities/entities/internal/channel"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/save/option"
	"github.com/entities/entities/internal/world"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/snapshot"
)

// A Client makes a world follow what one [Peer] sees. It is for one goroutine at a time.
//
// The world has IDs of its own, so the game may spawn in it, and several clients may feed it. References and parents
// are translated. One to an entity that the client does not have is zero, and a map's entry with such a key is left
// out, until that entity arrives. Entities and sidecars come and go in the ordinary way, so hooks run and watchers see
// them.
//
// A write or a despawn by the game lasts until that entity next changes on the server, or until [Client.Revert]. Either
// sets all of its replicated fields, and its parent, again. Fields tagged nosync are the game's own.
type Client struct {
	w         *world.World
	options   *option.Reading
	told      int      // how many of the skipped paths have been reported
	busy      bool     // it is running hooks
	former    []uint32 // the last few peers, whose packets may still be on their way
	isReset   bool     // at least once
	ackSize   int
	recorders []recorder

	session
	outbound
	chores
	parser parser
	writer writer
}

// A session is all that a client knows of its peer. Reset makes it zero.
type session struct {
	health
	peer     uint32
	hasPeer  bool
	isHeard  bool   // the peer has had one of its acks
	rewinds  uint64 // of the world, at the first packet
	receiver channel.Receiver
	types    *remoteTypes

	latest, complete uint64 // ticks
	claims           []claim
	sweep            uint64 // see header
	piecesAt         uint64 // the newest packet that had any

	mirrors    directory
	byLocal    map[ids.ID]*mirror
	owned      map[*mirror]bool
	references map[ids.ID]*reference // by remote ID: the first of a list
	tombstones mem.Queue[tombstone]
	transfers  map[uint32][]receivedTransfer // by slot: the transfers that cannot be applied yet, in order
	isStalled  bool                          // one of those waits for a description
	delivery
	clock clock
	held  int64 // about how many bytes all that takes, with the entities
}

// NewClient returns a client that spawns into w. The world must know the types that will come, which [store.Of] or
// [store.Like] sees to. It panics on any option but these:
//
//   - [snapshot.Types] names what own interfaces may hold, and the types of messages.
//   - [snapshot.MaxBytes] bounds the memory that the server can make the client take.
//   - [snapshot.Default] gives new values the fields that are not sent.
//   - [snapshot.SkipUnknown] lets the server be another build. Its types and fields that this one lacks are left out and
//     reported, and fields match by their names, or by was=.
func NewClient(w *store.World, options ...snapshot.Option) *Client {
	const op = "replica.NewClient"
	option.MustBeAmong(op, options, "Types", "MaxBytes", "Default", "SkipUnknown")
	c := &Client{w: (*world.World)(w), options: option.NewReading(option.Gather(op, options))}
	c.ackSize = channel.MinPacket
	c.post.init(c.options)
	c.departing = map[ids.ID]departure{}
	c.parser.init(c)
	c.writer.init(c)
	c.beginSession()
	return c
}

func (c *Client) beginSession() {
	c.session = session{
		types:      newRemoteTypes(c.w, c.options),
		mirrors:    newDirectory(),
		byLocal:    map[ids.ID]*mirror{},
		owned:      map[*mirror]bool{},
		references: map[ids.ID]*reference{},
		transfers:  map[uint32][]receivedTransfer{},
	}
	c.parser.values.useTypes(c.types)
	c.writer.useTypes(c.types)
}

// Local returns the ID that an entity of the server has in the client's world, or zero if it is not there.
func (c *Client) Local(remote store.ID) store.ID { return store.ID(c.localOf(ids.ID(remote))) }

func (c *Client) localOf(remote ids.ID) ids.ID {
	if m := c.mirrors.get(remote.Index()); m != nil && m.remote() == remote && c.isAlive(m) {
		return m.local
	}
	return ids.ID{}
}

// isAlive reports whether the entity that was spawned for a mirror is, and not another that has been given its ID.
func (c *Client) isAlive(m *mirror) bool {
	return c.isStillThere(departure{local: m.local, birth: m.localBirth})
}

// Remote returns the server's ID for an entity of the client's world, or zero if this client did not bring it, or it is
// dead. In the OnRemove hooks of an entity that Receive despawns, it still answers.
func (c *Client) Remote(local store.ID) store.ID {
	if d, isDeparting := c.departing[ids.ID(local)]; isDeparting {
		return store.ID(d.remote)
	}
	if m := c.mirrorOf(local); m != nil {
		return store.ID(m.remote())
	}
	return store.ID{}
}

func (c *Client) mirrorOf(local store.ID) *mirror {
	if m := c.byLocal[ids.ID(local)]; m != nil && c.isAlive(m) {
		return m
	}
	return nil
}

// Died reports, in the OnRemove hooks of an entity that Receive despawns, whether it has died on the server. Otherwise
// it has only left sight. At any other time the result is false.
func (c *Client) Died(local store.ID) bool { return c.departing[ids.ID(local)].hasDied }

// Owned yields the entities of the client's world that its peer owns, in the order of their slots on the server.
func (c *Client) Owned() iter.Seq[store.ID] {
	return func(yield func(store.ID) bool) {
		var few [8]*mirror
		owned := slices.AppendSeq(few[:0], maps.Keys(c.owned))
		slices.SortFunc(owned, bySlot)
		for _, m := range owned {
			if c.owned[m] && c.isAlive(m) && !yield(store.ID(m.local)) {
				return
			}
		}
	}
}

// Tick says how fresh an entity of the client's world is: the server's entity had the values that were last received at
// this tick, and may have changed since. It never falls, and is never below Complete. It is 0 for an entity that this
// client did not bring.
func (c *Client) Tick(local store.ID) uint64 {
	if m := c.mirrorOf(local); m != nil {
		return max(m.tick, c.complete)
	}
	return 0
}

// Complete returns the latest tick of which everything has arrived, or been overtaken by news of a later one. It is 0
// until there is one.
func (c *Client) Complete() uint64 { return c.complete }

// Latest returns the newest tick of which anything has arrived, or 0.
func (c *Client) Latest() uint64 { return c.latest }

// Revert sets the replicated fields and the parent of an entity to what the server last sent. If the game has despawned
// it, it comes back under a new ID, with its replicated descendants. Revert does nothing for an entity that this client
// did not bring. It panics inside a hook that the client has called.
func (c *Client) Revert(local store.ID) {
	c.enter("replica.Client.Revert")
	defer c.leave()
	if m := c.byLocal[ids.ID(local)]; m != nil && !c.isRewound() {
		c.schedule(m, rewrite)
		c.apply(true)
	}
}

// RevertAll is Revert for every entity that the client has brought.
func (c *Client) RevertAll() {
	c.enter("replica.Client.RevertAll")
	defer c.leave()
	if c.isRewound() {
		return
	}
	for _, m := range c.mirrors.sorted() {
		c.schedule(m, rewrite|reorder)
	}
	c.apply(true)
}

func (c *Client) isRewound() bool { return c.hasPeer && c.rewinds != c.w.Rewinds() }

// Reset despawns the entities that the client has brought or expects, and makes it ready for another Peer. It clears
// the clock, the histories, the inputs and the messages. Packets of the old peer are an error from then on. It panics
// inside a hook that the client has called.
func (c *Client) Reset() {
	c.enter("replica.Client.Reset")
	defer c.leave()
	c.isReset = true
	c.endSession()
	c.dismissExpected(math.MaxUint64)
	c.outbound = outbound{}
	c.post.init(c.options)
	c.apply(true)
}

// endSession leaves the despawning of its entities to apply.
func (c *Client) endSession() {
	const remembered = 16
	if c.hasPeer {
		c.former = append(c.former[max(0, len(c.former)-remembered):], c.peer)
	}
	if c.isRewound() { // which may have brought back some that had left
		for _, t := range c.tombstones.All() {
			c.dismiss(departure{local: t.local, birth: t.localBirth})
		}
	}
	clear(c.references)
	c.post.inbox = channel.Inbox{}
	for _, r := range c.recorders {
		r.clear()
	}
	for _, m := range c.mirrors.sorted() { // in order, for the sake of the IDs that the world issues next
		c.dismiss(m.departure(false))
		*m = mirror{details: new(details)} // which a chore may still list
	}
	c.beginSession()
}

// enter begins a call that runs hooks.
func (c *Client) enter(op string) {
	if c.busy {
		world.Panicf("%s: it is called from a hook that the client has run; call it from the main loop", op)
	}
	c.busy = true
}

func (c *Client) leave() { c.busy = false }
