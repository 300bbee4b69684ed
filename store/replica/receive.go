package replica

import (
	"slices"

	"github.com/entities/entities/internal/codec"
	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/net/form"
	"github.com/entities/entities/internal/net/wire"
)

// An inbox is the working memory of Receive.
type inbox struct {
	reader   codec.Reader
	arrivals []arrival
	created  []*mirror
	records  []incoming
	images   []byte // of the arrivals
	sink     uint64 // see warm
	children []ids.ID
	size     int64 // of the arrivals
}

// An incoming record has a guess at the mirror of its slot.
type incoming struct {
	wire.Record
	mirror *mirror
}

func (in *inbox) empty() {
	in.records, in.arrivals, in.created, in.images, in.size = in.records[:0], in.arrivals[:0], in.created[:0], in.images[:0], 0
}

// An arrival is a record that is sound and new, and waits for the rest of its packet to be found so.
type arrival struct {
	mirror                   *mirror
	record                   wire.Record
	image                    []byte
	head                     form.Head
	firstMention, endMention int
}

// Receive applies a packet from the peer. The first one decides which Peer that is. Packets may be lost, repeated, late or out of order.
//
// A packet that is damaged, of another Peer, past MaxBytes, or has a type that is unknown or declared otherwise here, is
// an error and changes nothing in the world. Receive does not keep the bytes, and does not Flush. It panics inside a hook that it has called.
func (c *Client) Receive(packet []byte) error {
	const op = "replica.Client.Receive"
	c.enter(op)
	defer c.leave()
	var h wire.Header
	isNew := false
	if err := fault.Attempt(op, func() {
		h = wire.OpenPacket(&c.inbox.reader, packet)
		if isNew = c.admit(&h); isNew {
			c.read(&h)
		}
	}); err != nil {
		c.discard()
		return err
	}
	if isNew {
		c.commit(&h)
	}
	c.apply()
	for ; c.told < len(c.decoder.Skipped) && c.options.Report != nil; c.told++ {
		c.options.Report(c.decoder.Skipped[c.told])
	}
	return nil
}

// admit reports whether a packet is worth reading, or raises a fault if it is not for this client.
func (c *Client) admit(h *wire.Header) bool {
	switch {
	case len(c.received) > 0 && h.Peer != c.peer:
		fault.Raise("the packet is from another Peer than the earlier ones; use a Client for each, or call Reset before joining again")
	case len(c.received) > 0:
		return h.Tick+wire.MaxTicks > c.newest && !c.received.Has(wire.Run{First: h.Number, Last: h.Number})
	case slices.Contains(c.former, h.Peer):
		fault.Raise("the packet is from a Peer that the client had before a Reset; drop it, or have the server Join a new one")
	case h.Heard:
		fault.Raise("the packet is from a Peer that has had another Client; have the server Join a new one")
	}
	return true
}

// read fills the inbox. It changes nothing else but for keeping pieces.
func (c *Client) read(h *wire.Header) {
	in := &c.inbox
	c.decoder.Mentions = c.decoder.Mentions[:0]
	for rec := (wire.Record{}); in.reader.Left() > 0; {
		rec.Read(&in.reader, h)
		in.records = append(in.records, incoming{Record: rec})
	}
	c.warm()
	var whole []byte
	for i := range in.records {
		rec, m := &in.records[i].Record, in.records[i].mirror
		if rec.Kind == wire.Whole { // even a stale one, as the next may build on it
			whole = c.patch(whole, rec.Data)
		}
		if m == nil || m.slot != rec.Slot {
			m = c.mirrorFor(rec.Slot)
		}
		switch {
		case rec.Revision <= m.revision:
		case rec.Kind == wire.Gone:
			in.arrivals = append(in.arrivals, arrival{mirror: m, record: *rec})
		case rec.Kind == wire.Whole:
			c.accept(m, rec, whole)
		case rec.Kind == wire.Piece:
			c.addPiece(m, rec)
		default:
			c.acceptDelta(m, rec, m.history.at(rec.Base))
		}
	}
}

func (c *Client) acceptDelta(m *mirror, rec *wire.Record, base []byte) {
	if base == nil && rec.Kind != wire.Whole {
		fault.Raise("the packet builds on one that this Client has not had; call Reset, and have the server Join a new Peer")
	}
	c.accept(m, rec, c.patch(base, rec.Data))
}

func (c *Client) accept(m *mirror, rec *wire.Record, image []byte) {
	c.inbox.arrivals = append(c.inbox.arrivals, arrival{mirror: m, record: *rec, image: image, firstMention: len(c.decoder.Mentions)})
	a := &c.inbox.arrivals[len(c.inbox.arrivals)-1]
	a.head.Form = m.head.Form
	c.decoder.Check(image, &a.head)
	a.endMention = len(c.decoder.Mentions)
	a.head.Size += mentionSize * int64(a.endMention-a.firstMention)
	c.inbox.size += a.head.Size
	c.mustHaveRoom(0)
}

func (c *Client) mustHaveRoom(more int64) {
	if c.held+c.inbox.size+more > c.options.MaxBytes {
		c.refuseSize()
	}
}

// discard undoes read.
func (c *Client) discard() {
	for _, m := range c.inbox.created {
		if len(m.assemblies) == 0 {
			c.forget(m)
		}
	}
	c.inbox.empty()
	if len(c.received) == 0 { // then the pieces are of no peer yet
		c.session = newSession()
	}
}

// commit moves the inbox into the mirrors, and notes what is to be done in the world.
func (c *Client) commit(h *wire.Header) {
	for i := range c.inbox.arrivals {
		c.adopt(&c.inbox.arrivals[i])
	}
	c.inbox.empty()
	c.peer, c.received = h.Peer, c.received.With(h.Number)
	c.newest, c.complete = max(c.newest, h.Tick), max(c.complete, h.Settled)
	c.bury()

	if h.Last {
		const kept = wire.MaxTicks
		c.claims = append(slices.Delete(c.claims, 0, max(0, len(c.claims)-kept)), claim{h.Tick, wire.Run{First: h.Oldest, Last: h.Number}})
	}
	c.claims = slices.DeleteFunc(c.claims, func(claim claim) bool {
		if c.received.Has(claim.packets) {
			c.complete = max(c.complete, claim.tick)
		}
		return claim.tick <= c.complete
	})
}

// warm finds the mirrors of the records, and reads a little of all that will be touched. That memory is
// mostly out of the cache, and in these short loops the processor fetches it many at a time (benchmark Tick).
func (c *Client) warm() {
	records, sum := c.inbox.records, uint64(0)
	for i := range records {
		records[i].mirror = c.mirrors.guess(records[i].Slot)
	}
	for i := range records {
		if m := records[i].mirror; m != nil {
			sum += m.revision + uint64(m.slot)
		}
	}
	for i := range records {
		if m := records[i].mirror; m != nil && m.history.count > 0 {
			sum += uint64(m.history.data[0]+m.history.data[len(m.history.data)-1]) + c.w.Peek(m.local)
		}
	}
	c.inbox.sink = sum
}

// patch returns the image that a delta makes of a base. It is good until the inbox is emptied.
func (c *Client) patch(base, delta []byte) []byte {
	in := &c.inbox
	in.size += 2 * int64(len(base)+len(delta))
	c.mustHaveRoom(0)
	start := len(in.images)
	in.images = wire.AppendPatched(in.images, base, delta)
	return in.images[start:]
}

func (c *Client) refuseSize() {
	fault.Raise("what the server has sent would take more than %d bytes; show the peer less, or raise snapshot.MaxBytes", c.options.MaxBytes)
}
