// Package peer is the server's side of one client.
//
// A Peer has two halves. The connection lasts as long as the client is connected: it numbers packets, and carries
// messages and inputs. The visit lasts while the peer is on one server, and holds everything that concerns that
// server's encoded world: what the client may see, and what the client is known to have.
//
// Each part of the two halves is a type that documents its own invariants. Start with link, the state for one entity.
// The Sight decides which links exist, the ledger tracks what the client lacks of them, the queue orders them, and the
// packer writes their records into packets.
package peer

import (
	"errors"
	"slices"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/net/channel"
	"github.com/entities/entities/internal/net/encoded"
	"github.com/entities/entities/internal/net/wire"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/save/option"
	"github.com/entities/entities/internal/world"
)

// A Peer implements replica.Peer, which documents the methods. A peer that has left is the zero Peer.
type Peer struct {
	conn  connection
	visit *visit
}

// A connection is the part of a peer that does not depend on any world, and so survives MoveTo.
type connection struct {
	id      uint32
	moves   uint64 // how many times the peer has moved to another server
	options *option.Reading
	health  wire.Health
	sender  channel.Sender
	isHeard bool   // an ack has arrived
	sent    uint64 // bytes

	mail   *mail       // nil until the first message
	inputs *inputQueue // nil until inputs are first used
	ack    wire.Ack    // working memory
}

// Init makes p a peer of w, with the given id. The peer sees no entities yet.
func (p *Peer) Init(id uint32, w *encoded.World) {
	p.conn = connection{id: id, options: w.Options()}
	p.visit = newVisit(w, &p.conn, 0)
}

var errLeft = errors.New("the peer has left; have the client Reset, and Join again")

// MoveTo begins a visit to another world. If it raises a fault, the peer is unchanged.
func (p *Peer) MoveTo(w *encoded.World) {
	c := &p.conn
	switch {
	case p.visit == nil:
		fault.Check(errLeft)
	case p.visit.world == w:
		return
	case !haveSameOptions(c.options, w.Options()):
		fault.Raise("the two servers have other options; give NewServer the same Types and MaxBytes for both")
	}
	c.moves++
	if c.inputs != nil {
		c.inputs.moment = 0
	}
	p.visit.transfers.cancelAll()
	p.visit = newVisit(w, c, p.visit.now())
}

func haveSameOptions(a, b *option.Reading) bool {
	types := a.Concretes.All()
	isOnlyInB := func(t *plan.Type) bool { return !slices.Contains(types, t) }
	return a.MaxBytes == b.MaxBytes && len(types) == len(b.Concretes.All()) && !slices.ContainsFunc(b.Concretes.All(), isOnlyInB)
}

// Leave makes p the zero Peer.
func (p *Peer) Leave() { *p = Peer{} }

// Sight returns what the game has asked the peer to see. It is nil once the peer has left.
func (p *Peer) Sight() *Sight {
	if p.visit == nil {
		return nil
	}
	return &p.visit.sight
}

// Prioritize sets the function that gives a weight to each entity that waits to be sent.
func (p *Peer) Prioritize(weight func(ids.ID) float32) {
	if p.visit != nil {
		p.visit.queue.weight = weight
	}
}

// Stats is replica.Stats.
type Stats struct {
	RoundTrip, Loss float64
	Waiting         int
	Sent, Dropped   uint64
}

// Stats returns the figures of the connection.
func (p *Peer) Stats() Stats {
	stats := Stats{RoundTrip: p.conn.sender.RoundTrip, Loss: p.conn.sender.Loss, Sent: p.conn.sent}
	if p.conn.inputs != nil {
		stats.Dropped = p.conn.inputs.dropped
	}
	if p.visit != nil {
		stats.Waiting = p.visit.queue.due + p.visit.transfers.countSending()
	}
	return stats
}

// Next fills a packet, and returns its length, or 0 if there is nothing more to send in this tick.
func (p *Peer) Next(packet []byte) int {
	v := p.visit
	if v == nil || v.world.Tick() == 0 || v.isWornOut() || !v.needsSync() && v.isDone() {
		return 0
	}
	// Not released by defer: if the game's code panics, the workspace is left to the garbage collector.
	w := workspaces.Get().(*workspace)
	if v.needsSync() {
		v.sync(w, p.conn.mail)
	}
	n := 0
	if !v.isDone() {
		n = w.packer.pack(v, p.newHeader(), packet)
		p.conn.sent += uint64(n)
	}
	w.release()
	return n
}

func (p *Peer) newHeader() wire.Header {
	c, v := &p.conn, p.visit
	h := wire.Header{Peer: c.id, Number: c.sender.Begin(v.now()), Tick: v.world.Tick(), Floor: c.sender.Floor(), IsHeard: c.isHeard}
	v.ledger.addTo(&h)
	if c.moves > 0 {
		h.Sections |= wire.HasMoves
		h.Moves = c.moves
	}
	if !v.isAcked {
		h.Sections |= wire.HasCatalog
		h.Catalog = v.catalog.Sums
	}
	if c.inputs != nil {
		c.inputs.addTo(&h, v.now())
	}
	if c.mail != nil {
		c.mail.addTo(&h)
	}
	return h
}

// Ack processes an ack from the client. It validates the ack before it changes anything. Only the messages in the ack
// are checked later, as they are reassembled, and a fault in one of them ends the connection.
func (p *Peer) Ack(data []byte) error {
	if p.visit == nil {
		return nil
	}
	c, a := &p.conn, &p.conn.ack
	return c.health.Attempt("replica.Peer.Ack", func() {
		if p.visit.isWornOut() {
			fault.RaiseAs(fault.ErrTooLarge, "the peer has used up its four billion ticks or packets; join again")
		}
		if !a.Parse(data) {
			return
		}
		if a.Peer != c.id && slices.Contains(a.Rivals, c.id) {
			c.isHeard = true // the next packet then has IsHeard, which makes the client switch to this peer
			return
		}
		if a.Peer != c.id {
			fault.Raise("%w; give each ack to the Peer whose packets its Client has had", wire.ErrOtherPeer)
		}
		c.sender.Check(&a.Taken)
		var piecesNeed int64
		if a.Sections.Has(wire.HasPieces) {
			piecesNeed = c.ensureMail().receiver.Needs(a.Pieces)
		}
		p.takeAck(a, piecesNeed)
	})
}

func (p *Peer) takeAck(a *wire.Ack, piecesNeed int64) {
	c, v := &p.conn, p.visit
	c.isHeard = true
	v.ledger.takeAck(&a.Taken, v.now())
	if a.Moves == c.moves {
		v.isAcked = true
		for _, checksum := range a.Requests {
			v.describe(checksum)
		}
	}
	if a.Sections.Has(wire.HasInputs) {
		c.ensureInputs().take(&a.Inputs, a.Moves, v.now())
	}
	if a.Sections.Has(wire.HasPieces | wire.HasUnread | wire.HasRead) {
		wire.FatalOnFault(func() { c.ensureMail().takeAck(a, piecesNeed, v.stamp) })
	}
}

func (c *connection) ensureMail() *mail {
	if c.mail == nil {
		c.mail = &mail{coder: wire.NewMessages(c.options)}
	}
	return c.mail
}

func (c *connection) ensureInputs() *inputQueue {
	if c.inputs == nil {
		c.inputs = new(inputQueue)
	}
	return c.inputs
}

// Send queues a message, to be sent with the next tick.
func (p *Peer) Send(op string, message any, isReliable bool) error {
	return fault.Attempt(op, func() {
		if p.visit == nil {
			fault.Check(errLeft)
		}
		p.conn.ensureMail().add(message, isReliable, p.visit)
	})
}

// Messages yields the messages that have arrived from the client.
func (p *Peer) Messages(yield func(any) bool) {
	for p.conn.mail != nil && !p.conn.health.HasFailed() && p.conn.mail.hasMessage() {
		var message any
		p.conn.health.Fail(fault.Catch(func() { message = p.conn.mail.pop(p.visit) }))
		if message != nil && !yield(message) {
			return
		}
	}
}

// Confirm gives an entity the next ticket of the input that was last yielded.
func (p *Peer) Confirm(id ids.ID) {
	if p.visit == nil {
		return
	}
	q := p.conn.inputs
	if q == nil || q.ticket.Input == 0 {
		world.Panicf("replica.Peer.Confirm(%v): no input has been yielded; call it in the loop over Inputs", id)
	}
	q.ticket.N++
	p.visit.tickets.add(id, q.ticket, p.visit.world)
}
