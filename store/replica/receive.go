package replica

import (
	"slices"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/net/form"
	"github.com/entities/entities/internal/net/wire"
	"github.com/entities/entities/internal/save/codec"
	"github.com/entities/entities/internal/save/schema"
)

// An inbox is the working memory of Receive.
type inbox struct {
	reader   codec.Reader
	arrivals []arrival
	created  []*mirror
	patched  []byte
	whole    []byte // the image of the packet's last Whole record
	children []ids.ID
	size     int64 // of the arrivals
}

func (in *inbox) empty() { in.arrivals, in.created, in.size = in.arrivals[:0], in.created[:0], 0 }

// An arrival is a record that is sound and new, and waits for the rest of its packet to be found so.
type arrival struct {
	mirror                   *mirror
	record                   wire.Record
	image                    *wire.Blob // nil if it is Gone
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
	if err := schema.Attempt(op, func() {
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
		schema.Raise("the packet is from another Peer than the earlier ones; use a Client for each, or call Reset before joining again")
	case len(c.received) > 0:
		return h.Tick+wire.MaxTicks > c.newest && !c.received.Has(wire.Run{First: h.Number, Last: h.Number})
	case slices.Contains(c.former, h.Peer):
		schema.Raise("the packet is from a Peer that the client had before a Reset; drop it, or have the server Join a new one")
	case h.Heard:
		schema.Raise("the packet is from a Peer that has had another Client; have the server Join a new one")
	}
	return true
}

// read fills the inbox. It changes nothing else but for keeping pieces.
func (c *Client) read(h *wire.Header) {
	in := &c.inbox
	in.whole, c.decoder.Mentions = in.whole[:0], c.decoder.Mentions[:0]
	var rec wire.Record
	for in.reader.Left() > 0 {
		if rec.Read(&in.reader, h); rec.Kind == wire.Whole { // even a stale one, as the next may build on it
			in.patched = wire.AppendPatched(in.patched[:0], in.whole, rec.Data)
			in.whole, in.patched = in.patched, in.whole
		}
		m := c.mirrors[rec.Slot]
		if m == nil {
			m = c.newMirror(rec.Slot)
		}
		switch {
		case rec.Revision <= m.revision:
		case rec.Kind == wire.Gone:
			in.arrivals = append(in.arrivals, arrival{mirror: m, record: rec})
		case rec.Kind == wire.Whole:
			c.accept(m, &rec, in.whole)
		case rec.Kind == wire.Piece:
			c.addPiece(m, &rec)
		default:
			c.acceptDelta(m, &rec, m.imageAt(rec.Base))
		}
	}
}

func (c *Client) acceptDelta(m *mirror, rec *wire.Record, base *wire.Blob) {
	if base == nil && rec.Kind != wire.Whole {
		schema.Raise("the packet builds on one that this Client has not had; call Reset, and have the server Join a new Peer")
	}
	c.inbox.patched = wire.AppendPatched(c.inbox.patched[:0], base.Bytes(), rec.Data)
	c.accept(m, rec, c.inbox.patched)
}

func (c *Client) accept(m *mirror, rec *wire.Record, image []byte) {
	a := arrival{mirror: m, record: *rec, firstMention: len(c.decoder.Mentions)}
	a.head = c.decoder.Check(image, m.head.Form)
	a.endMention = len(c.decoder.Mentions)
	a.head.Size += mentionSize * int64(a.endMention-a.firstMention)
	c.inbox.size += a.head.Size + imageSize(len(image))
	c.mustHaveRoom(0)
	a.image = wire.NewBlob(image)
	c.inbox.arrivals = append(c.inbox.arrivals, a)
}

func (c *Client) mustHaveRoom(more int64) {
	if c.held+c.inbox.size+more > c.options.MaxBytes {
		schema.Raise("what the server has sent would take more than %d bytes; show the peer less, or raise snapshot.MaxBytes", c.options.MaxBytes)
	}
}

func (c *Client) discard() {
	for _, a := range c.inbox.arrivals {
		a.image.Release()
	}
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
