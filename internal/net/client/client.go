// Package client keeps a local world in step with what one peer on a server sees.
//
// A Client has two halves. The connection lasts until Reset, and carries acks, messages and inputs. The visit holds
// everything that concerns one world of one peer, and ends when the peer moves to another server.
//
// A packet goes through three steps in the visit. The parser reads and checks the whole packet, and changes nothing.
// The adopter applies it to the mirrors, which hold each entity as the server last sent it. The updater then makes the
// game's world agree with the mirrors. Only this last step runs the game's hooks.
//
// A remote ID is an entity's ID on the server, and a local ID is its ID in the client's world.
package client

import (
	"maps"
	"slices"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/net/channel"
	"github.com/entities/entities/internal/net/history"
	"github.com/entities/entities/internal/net/wire"
	"github.com/entities/entities/internal/save/option"
	"github.com/entities/entities/internal/world"
)

// A Client implements replica.Client, which documents the methods.
type Client struct {
	world   *world.World
	options *option.Reading
	told    int  // how many of options.Skipped have been passed to options.Report
	isBusy  bool // a call that may run hooks is in progress
	ackSize int

	follower    follower
	conn        *connection
	visit       *visit
	despawner   despawner
	predictions predictions
	histories   history.Recorders
	header      wire.Header // working memory
}

// Init makes c a client that spawns into w.
func (c *Client) Init(w *world.World, options *option.Reading) {
	*c = Client{world: w, options: options, ackSize: channel.MinPacket, conn: newConnection(options)}
	c.header.Ack = new(channel.Ack)
	c.despawner = despawner{world: w, departing: map[ids.ID]departure{}}
	c.predictions = predictions{world: w}
	c.visit = newVisit(c)
}

// enter begins a call that may run hooks. It panics if one of those hooks has called back into the client.
func (c *Client) enter(op string) {
	if c.isBusy {
		world.Panicf("%s: it is called from a hook that the client has run; call it from the main loop", op)
	}
	c.isBusy = true
}

func (c *Client) leave() { c.isBusy = false }

// Receive processes a packet from the peer.
func (c *Client) Receive(packet []byte) error {
	const op = "replica.Client.Receive"
	c.enter(op)
	defer c.leave()
	atTickBoundary := false
	if err := c.conn.health.Attempt(op, func() { atTickBoundary = c.read(packet) }); err != nil {
		return err
	}
	c.visit.updater.apply(atTickBoundary)
	var err error
	if c.conn.mail.hasWaiting() && !c.visit.types.DoubtsMessages() {
		err = c.conn.health.Attempt(op, func() { wire.FatalOnFault(func() { c.conn.mail.release(c.visit) }) })
	}
	for ; c.told < len(c.options.Skipped); c.told++ {
		if c.options.Report != nil {
			c.options.Report(c.options.Skipped[c.told])
		}
	}
	return err
}

// read applies a packet to the mirrors. It reports whether the packet is the first or the last of a tick.
func (c *Client) read(packet []byte) (atTickBoundary bool) {
	if c.visit.isRewound() {
		fault.Check(wire.ErrRewound)
	}
	h := &c.header
	records := h.Parse(packet)
	switch {
	case c.follower.replacesPeer(h):
		c.follower.dropPeer()
		c.conn.dropIncoming()
	case h.Moves > c.visit.moves:
		c.predictions.giveUpAll(&c.despawner)
	case h.Moves < c.visit.moves: // a late packet, from a world that the peer has left
		return false
	default:
		return c.readBody(h, records)
	}
	c.endVisit()
	c.visit.moves = h.Moves
	wire.FatalOnFault(func() { atTickBoundary = c.readBody(h, records) })
	return atTickBoundary
}

func (c *Client) readBody(h *wire.Header, records []byte) (atTickBoundary bool) {
	v, conn := c.visit, c.conn
	if conn.receiver.Has(h.Number) || v.progress.isLate(h) {
		return false
	}
	if h.Sections.Has(wire.HasAck) {
		conn.sender.Check(h.Ack)
	}
	isParsed := v.parse(h, records)

	// The packet has passed its checks. From here on it changes the client's state.
	c.follower.follow(h)
	atTickBoundary = h.IsLast || h.Tick > v.progress.latest
	c.predictions.noteDespawns(v, conn.inputs.newest)
	v.take(h, records, isParsed)
	v.mirrors.departed.expire(conn.takeHeader(h))
	v.played.note(h.Tick, h.Inputs.Played)
	c.predictions.review(v)
	return atTickBoundary
}

// endVisit replaces the visit with a new one. The old visit's entities are despawned when the new visit's updater runs.
func (c *Client) endVisit() {
	c.visit.mirrors.dismissAll(&c.despawner)
	for r := range c.histories.All() {
		r.Clear()
	}
	c.conn.endVisit()
	c.visit = newVisit(c)
}

// Reset makes the client ready for another peer.
func (c *Client) Reset() {
	c.enter("replica.Client.Reset")
	defer c.leave()
	c.follower.reset()
	c.conn = newConnection(c.options)
	c.endVisit()
	c.predictions.giveUpAll(&c.despawner)
	c.visit.updater.apply(true)
}

// Revert resets one entity to what the server last sent.
func (c *Client) Revert(local ids.ID) {
	c.enter("replica.Client.Revert")
	defer c.leave()
	if m := c.visit.mirrors.byLocal[local]; m != nil && !c.visit.isRewound() {
		c.visit.updater.revert(m, restoreAll)
		c.visit.updater.apply(true)
	}
}

// RevertAll is Revert for every replicated entity.
func (c *Client) RevertAll() {
	c.enter("replica.Client.RevertAll")
	defer c.leave()
	if c.visit.isRewound() {
		return
	}
	for _, m := range c.visit.mirrors.bySlot.sorted() {
		c.visit.updater.revert(m, restoreAll|reorder)
	}
	c.visit.updater.apply(true)
}

// Local returns the local ID of the entity that has the given ID on the server, or zero.
func (c *Client) Local(remote ids.ID) ids.ID { return c.visit.mirrors.localOf(remote) }

// Remote returns the server's ID for a local entity, or zero.
func (c *Client) Remote(local ids.ID) ids.ID {
	if d, isDeparting := c.despawner.departing[local]; isDeparting {
		return d.remote
	}
	if m := c.visit.mirrors.ofLiving(local); m != nil {
		return m.remote()
	}
	return ids.ID{}
}

// Died reports whether an entity that is being despawned has died on the server.
func (c *Client) Died(local ids.ID) bool { return c.despawner.departing[local].hasDied }

// Owned yields the entities that the peer owns.
func (c *Client) Owned(yield func(ids.ID) bool) {
	var few [8]*mirror
	v := c.visit
	owned := slices.AppendSeq(few[:0], maps.Keys(v.mirrors.owned))
	slices.SortFunc(owned, bySlot)
	for _, m := range owned {
		if v.mirrors.owned[m] && v.mirrors.isAlive(m) && !yield(m.local) {
			return
		}
	}
}

// Tick returns the tick as of which an entity is known, or 0.
func (c *Client) Tick(local ids.ID) uint64 {
	if m := c.visit.mirrors.ofLiving(local); m != nil {
		return max(m.tick, c.Complete())
	}
	return 0
}

// Complete returns the latest tick of which everything has arrived.
func (c *Client) Complete() uint64 { return c.visit.progress.complete }

// Latest returns the newest tick of which any packet has arrived.
func (c *Client) Latest() uint64 { return c.visit.progress.latest }

// Advance moves the clock forward by the given number of ticks, and returns the moment to draw.
func (c *Client) Advance(ticks float64) float64 {
	c.visit.clock.advance(ticks, c.Latest(), c.histories.Reach())
	return c.visit.clock.shown()
}

// Remember records the current entities in r, and adds r to the histories that the client feeds.
func (c *Client) Remember(r history.Recorder) *history.Handle {
	r.Advance(c.Latest())
	c.visit.budget.lift()
	for _, m := range c.visit.mirrors.bySlot.sorted() {
		if m.isShown() && !m.local.IsZero() {
			r.Record(c.visit.writer.newsOf(m))
		}
	}
	return c.histories.Add(r)
}

// SetAckSize sets the most bytes that AppendAck appends.
func (c *Client) SetAckSize(n int) {
	const most = 1 << 30 // larger than any ack, but small enough that adding to it cannot overflow
	c.ackSize = min(max(n, channel.MinPacket), most)
}

// AppendAck appends an ack.
func (c *Client) AppendAck(b []byte) []byte {
	c.conn.beginAck()
	if !c.follower.hasPeer {
		return wire.AppendEmptyAck(b)
	}
	ack := wire.Ack{Peer: c.follower.peer, Moves: c.visit.moves, Rivals: c.follower.rivals, Requests: c.visit.types.Requests()}
	return c.conn.appendAck(b, ack, c.ackSize, c.visit.types.DoubtsMessages())
}

// Send sends a message to the server.
func (c *Client) Send(op string, message any, isReliable bool) error {
	return fault.Attempt(op, func() { c.conn.mail.send(c.conn, message, c.visit, isReliable) })
}

// Messages yields the messages that have arrived from the server.
func (c *Client) Messages(yield func(any) bool) {
	for message, ok := c.conn.mail.pop(); ok; message, ok = c.conn.mail.pop() {
		if message != nil && !yield(message) {
			return
		}
	}
}

// Expect notes an entity that the game has spawned for its latest input.
func (c *Client) Expect(local ids.ID) {
	if c.conn.inputs.newest == 0 || c.visit.mirrors.ofLiving(local) != nil {
		world.Panicf("replica.Client.Expect(%v): call it after SendInput, for an entity that the game has spawned", local)
	}
	c.predictions.expect(local, c.conn.inputs.newest)
}
