package replica

import (
	"errors"
	"math"
	"slices"

	"github.com/entities/entities/internal/channel"
	"github.com/entities/entities/internal/fault"
)

// A claim says that a tick is complete once some packets have been taken.
type claim struct {
	tick        uint64
	first, last uint64
}

// Receive takes a packet of [Peer.Next], and brings the world up to date with it. Packets may be lost, repeated or out
// of order. The world needs a Flush afterwards, as after any spawn or despawn.
//
// After an error that wraps [ErrDamaged] or [ErrOtherPeer] nothing has changed, and any other ends the connection.
// Receive panics inside a hook that the client has called.
func (c *Client) Receive(packet []byte) error {
	const op = "replica.Client.Receive"
	c.enter(op)
	defer c.leave()
	atTickBoundary := false
	if err := c.attempt(op, func() { atTickBoundary = c.read(packet) }); err != nil {
		return err
	}
	c.apply(atTickBoundary)
	var err error
	if c.hasMail() {
		err = c.attempt(op, func() { fatalOnFault(c.release) })
	}
	c.reportSkipped()
	return err
}

func (c *Client) reportSkipped() {
	for c.told < len(c.options.Skipped) {
		c.told++
		if c.options.Report != nil {
			c.options.Report(c.options.Skipped[c.told-1])
		}
	}
}

// read takes a packet into the mirrors. It reports whether that begins or ends a tick.
func (c *Client) read(packet []byte) (atTickBoundary bool) {
	if c.isRewound() {
		fault.Check(ErrRewound)
	}
	h := &c.parser.header
	h.parse(&c.parser.Reader, packet)
	if !c.hasPeer || h.peer != c.peer {
		c.checkPeer(h)
	}
	if c.hasPeer && h.peer != c.peer { // the successor of a peer that will never answer
		c.endSession()
		fatalOnFault(func() { atTickBoundary = c.readBody(h) })
		return atTickBoundary
	}
	return c.readBody(h)
}

// readBody is read for what follows the header.
func (c *Client) readBody(h *header) (atTickBoundary bool) {
	in := &c.parser
	if c.receiver.Has(h.number) || h.tick+channel.MaxTicks < c.latest || h.number < c.sweep {
		return false
	}
	if h.sections&hasAck != 0 {
		c.sender.Check(h.ack)
	}
	c.renewBudget()
	var floor uint64
	var pieces []byte
	if h.sections&hasPieces != 0 {
		floor = channel.Counter(&in.Reader)
		pieces = in.Bytes()
		c.spend(c.receiver.Needs(pieces))
	}
	records := in.Rest()
	isRead := c.tryRecords(source{h.number, h.tick})

	// From here on the packet is believed.
	c.meetPeer(h)
	c.receiver.Notice(h.number)
	if isRead {
		c.takeRecords(h)
	}
	if pieces != nil {
		fatalOnFault(func() {
			c.takeParcels(floor, pieces)
			isRead = isRead || c.retryRecords(h, records)
		})
	}
	if h.sweep > c.sweep && isRead {
		c.sweepBefore(h.sweep, h.tick)
	}
	atTickBoundary = h.flags&lastFlag != 0 || h.tick > c.latest
	c.noteTicks(h, isRead)
	c.takeMailOf(h)
	c.inputs.noteReceived(h.received, h.ahead)
	c.inputs.notePlayed(h.tick, h.played)
	if c.tickets.Len() > 0 {
		c.dismissExpected(c.inputs.playedBy(c.complete))
	}
	return atTickBoundary
}

// takeRecords adopts those that have been read, and applies the transfers that have waited for them.
func (c *Client) takeRecords(h *header) {
	var waiting []uint32
	for i := range c.parser.records {
		a := &c.parser.records[i]
		c.adopt(a, h.number, h.tick)
		if len(c.transfers) > 0 && c.transfers[a.slot] != nil {
			waiting = append(waiting, a.slot)
		}
	}
	c.receiver.Take(h.number, h.oldest)
	for _, slot := range waiting {
		fatalOnFault(func() { c.applyTransfers(slot) })
	}
}

// retryRecords is for records that may have waited for a description in their own packet.
func (c *Client) retryRecords(h *header, records []byte) (isRead bool) {
	c.renewBudget()
	c.parser.Reset(records)
	if isRead = c.tryRecords(source{h.number, h.tick}); isRead {
		c.takeRecords(h)
	}
	return isRead
}

// renewBudget allows what is left of MaxBytes.
func (c *Client) renewBudget() {
	c.options.Budget.Reset(c.options.MaxBytes)
	c.spend(c.held + c.receiver.Bytes())
}

// liftBudget comes before mirrors are decoded into the world. Their memory was paid for when they were read.
func (c *Client) liftBudget() { c.options.Budget.Reset(math.MaxInt64) }

// tryRecords is readRecords, and reports whether they can be read yet.
func (c *Client) tryRecords(from source) bool {
	err := fault.Catch(func() { c.readRecords(from) })
	if errors.Is(err, errNotYet) {
		return false
	}
	fault.Check(err)
	return true
}

// checkPeer raises a fault unless the client is to follow the peer of a packet from now on.
func (c *Client) checkPeer(h *header) {
	const nearby = 1 << 20 // the peers of one server are numbered in turn, from a number of its own
	// After a Reset, the first packet to come may have been a late one, of a peer that will never answer.
	isSuccessor := c.isReset && !c.isHeard && h.peer-c.peer < nearby
	switch {
	case slices.Contains(c.former, h.peer):
		fault.Raise("%w, from before a Reset; drop it, and have the server Join again", ErrOtherPeer)
	case c.hasPeer && (!isSuccessor || h.flags&heardFlag != 0):
		fault.Raise("%w; each Peer needs a Client of its own, or a Reset", ErrOtherPeer)
	case h.flags&heardFlag != 0:
		fault.Raise("%w, which has had another Client; each Client needs a Join of its own", ErrOtherPeer)
	}
}

func (c *Client) meetPeer(h *header) {
	c.isHeard = c.isHeard || h.flags&heardFlag != 0
	if c.hasPeer {
		return
	}
	c.hasPeer = true
	c.peer = h.peer
	c.rewinds = c.w.Rewinds()
	c.types.checkCatalog(h.catalog)
}

// sweepBefore drops all that the client has from before a packet.
func (c *Client) sweepBefore(number, tick uint64) {
	c.sweep = number
	for _, m := range c.mirrors.sorted() {
		if m.packet < number && m.generation != 0 {
			c.vacate(m, false, tick)
		}
	}
	fatalOnFault(c.applyAllTransfers)
}

func (c *Client) noteTicks(h *header, isRead bool) {
	const maxClaims = 16
	c.latest = max(c.latest, h.tick)
	c.bury()
	for _, r := range c.recorders {
		r.advance(c.latest)
	}
	if isRead && h.flags&lastFlag != 0 {
		c.claims = slices.Delete(c.claims, 0, max(0, len(c.claims)-maxClaims))
		c.claims = append(c.claims, claim{h.tick, h.oldest, h.number})
	}
	if h.sections&hasPieces != 0 {
		c.piecesAt = max(c.piecesAt, h.number)
	}
	// A packet with pieces may end parcels that an earlier claim counts on.
	c.claims = slices.DeleteFunc(c.claims, func(claim claim) bool { return claim.last < c.piecesAt })
	if c.isStalled || h.sweep > c.sweep { // then what has been acked is not all applied
		return
	}
	c.complete = max(c.complete, h.settled)
	for _, claim := range c.claims {
		if c.receiver.Taken.Has(claim.first, claim.last) {
			c.complete = max(c.complete, claim.tick)
		}
	}
	c.claims = slices.DeleteFunc(c.claims, func(claim claim) bool { return claim.tick <= c.complete })
}
