package replica

import (
	"iter"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/net/channel"
	"github.com/entities/entities/internal/net/peer"
	"github.com/entities/entities/internal/world"
	"github.com/entities/entities/store"
)

// A Peer is the server's side of one client: what that may see, and what it is known to have.
// It is for one goroutine at a time. Its time and memory follow what it sees and what changes there.
type Peer struct{ in peer.Peer }

// plainIDs returns the same list. It holds because store.ID is declared from ids.ID.
func plainIDs(list []store.ID) []ids.ID { return mem.Cast[ids.ID](list) }

// See replaces what the peer sees with exactly these entities, and not their children, from the next call of Next on.
// It copies the list, which may name dead entities, and entities that the next Update will find. A list that is as it
// was costs next to nothing.
//
// An entity that is off is out of sight, unless [Peer.Own] or [Peer.SeeDisabled] names it.
// If a later Load, Restore or Apply gives one of the IDs to another entity, that is not seen until the next call.
func (p *Peer) See(ids []store.ID) { p.in.Sight().See(plainIDs(ids)) }

// SeeAll has the peer see every enabled entity, present and future, until the next See.
func (p *Peer) SeeAll() { p.in.Sight().SeeAll() }

// SeeDisabled replaces the entities that the peer sees even while they are off, such as the contents of an open chest.
// It works as [Peer.See] does, and beside that. Such an entity is off on the client while it is off on the server. The
// peer gets none of its private fields, and it is sent no sooner than any other.
func (p *Peer) SeeDisabled(ids []store.ID) { p.in.Sight().SeeDisabled(plainIDs(ids)) }

// Own replaces the list of entities that the peer owns, in the way that See replaces its own list. The peer sees the
// entities that it owns, even while they are off, and gets their private fields. Their changes are sent before any
// others, and so is the end of an ownership.
func (p *Peer) Own(ids ...store.ID) { p.in.Sight().Own(plainIDs(ids)) }

// Reveal replaces the list of entities whose fields tagged private=audience the peer gets, in the way that See replaces
// its own list. Revealing an entity does not make the peer see it. Reveal panics if the audience is empty.
func (p *Peer) Reveal(audience string, ids []store.ID) {
	if audience == "" {
		world.Panicf(`replica.Peer.Reveal: the audience is empty; pass "team" for the fields tagged private=team`)
	}
	p.in.Sight().Reveal(audience, plainIDs(ids))
}

// Prioritize gives each entity a weight, for the ticks whose packets cannot hold all the news. An entity's share of the
// records then follows its weight, though one with a weight of 0 or NaN still does not starve. Owned entities go first.
//
// Next calls the function once in a tick for each entity with news. It may run beside the game's systems only if the
// function can. A nil function gives each entity 1.
func (p *Peer) Prioritize(weight func(store.ID) float32) {
	if weight == nil {
		p.in.Prioritize(nil)
		return
	}
	p.in.Prioritize(func(id ids.ID) float32 { return weight(store.ID(id)) })
}

// Next fills a packet with what the client lacks, and returns its length. It returns 0 if there is nothing more to send
// in this tick; the first call after an Update always has a packet. Call it as often as the line can bear. What does
// not fit waits for the next tick. It panics if the packet is shorter than 200 bytes.
func (p *Peer) Next(packet []byte) int {
	if len(packet) < channel.MinPacket {
		world.Panicf("replica.Peer.Next: the packet has %d bytes; pass at least %d", len(packet), channel.MinPacket)
	}
	return p.in.Next(packet)
}

// Ack takes what [Client.AppendAck] wrote. Acks may be lost, repeated or out of order. After an error that wraps
// [ErrDamaged] or [ErrOtherPeer] the peer is as it was, and any other ends the connection.
func (p *Peer) Ack(ack []byte) error { return p.in.Ack(ack) }

// Send sends a copy of a message, which [Client.Messages] yields once, in the order sent. Both ends must name the
// message's type with [snapshot.Types].
//
// The message goes with the next tick that the peer sends. On the client it waits until the entities that it names have
// arrived, but not for any others. An ID is sent as zero unless the peer sees that entity at that tick, or has seen it in
// the last 128 ticks.
//
// The error wraps [ErrBacklog] if there is no room, and [ErrTooLarge] for a message of over 64 KiB. It is also an error
// if the peer has left, or if the message holds a private field at any depth, since a message has no owner.
func (p *Peer) Send(message any) error { return p.in.Send("replica.Peer.Send", message, true) }

// SendUnreliable is Send for a message that may be lost. It is never repeated, is never yielded after a later unreliable
// message, and waits for no entity. It goes after the reliable messages, and does not count towards their backlog. It is
// dropped without an error if there is no room for it, or if it has not begun to go within 8 ticks.
func (p *Peer) SendUnreliable(message any) error {
	return p.in.Send("replica.Peer.SendUnreliable", message, false)
}

// Messages yields those that the client has sent, and removes them: the reliable ones, and then the others. What a
// break leaves comes next time. An ID in one is zero unless the peer sees that entity, or has in the last 128 ticks.
// All else in it is as the client pleases, so check it.
func (p *Peer) Messages() iter.Seq[any] { return p.in.Messages }

// Inputs yields the inputs that the client has given to [SendInput], once each and in order. Call it once in each step
// of the simulation.
//
// Each call entitles the peer to one input, and it may save up 16. So a late burst catches up, and a flood buys no
// speed. A lasting backlog would be lasting lag. So if more than 2 inputs have been left waiting after each of 16 calls
// in a row, all but the newest 2 are dropped. The same goes for more than 32 that wait so long behind a missing one.
// [Stats] counts the dropped inputs.
//
// With each input comes the moment that its client was drawing, for [History.At]. The moment is never later than the
// server's tick, never earlier than that of the input before, and never older than the longest History that was made
// for the server. IDs in an input are translated as in a message.
//
// If the client's inputs are of another type, none is yielded, and the next Ack returns [ErrMismatch]. Inputs panics if
// I cannot be sent, or is another type than in the call before.
func Inputs[I any](p *Peer) iter.Seq2[I, float64] {
	return func(yield func(I, float64) bool) { peer.Inputs(&p.in, yield) }
}

// Confirm says that the server has spawned an entity for the input that [Inputs] last yielded; see [Client.Expect]. It
// gives no sight of the entity. It panics if no input has been yielded.
func (p *Peer) Confirm(id store.ID) { p.in.Confirm(ids.ID(id)) }

// Stats tells of a connection.
type Stats struct {
	RoundTrip float64 // in ticks, from Next to Ack; smoothed
	Loss      float64 // the share of the recent packets that the client has missed
	Waiting   int     // the entities with news that has not been sent, as of the last Next
	Sent      uint64  // bytes so far
	Dropped   uint64  // inputs that were never yielded, so far
}

// Stats returns the figures of the peer's connection.
func (p *Peer) Stats() Stats { return Stats(p.in.Stats()) }

// MoveTo has the peer go on in the world of another server of the same process, on the same connection. It is for a
// portal, a dungeon or a lobby. The client calls nothing.
//
// Reliable messages and inputs go on in both directions, once each and in order. An ID in one that names an entity of
// the other world arrives as zero, or on the client as a dead ID. An input that was sent before the client heard of the
// move has the new server's tick as its moment.
//
// The peer sees and owns nothing until it is told, and has no priorities. On the client, all that the old world brought
// or was expected for it leaves, as out of sight, before anything of the new one arrives. The client's clock, histories,
// Latest and Complete begin again, in the new server's ticks, and types are checked as on joining.
//
// It is an error, and changes nothing, if the two servers have other options, or the peer has left. Moving to the
// peer's own server does nothing. Neither server may be in Update.
func (p *Peer) MoveTo(s *Server) error {
	return fault.Attempt("replica.Peer.MoveTo", func() { p.in.MoveTo(s.world) })
}

// Leave gives the peer's memory back. It despawns nothing. From then on Next has nothing to send, Ack ignores what it
// is given, and Send returns an error.
func (p *Peer) Leave() { p.in.Leave() }
