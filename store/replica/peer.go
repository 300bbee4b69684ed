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

// A Peer is the server's side of the connection to one client. It tracks what the client may see, and what the client
// is known to have. Only one goroutine may use a Peer at a time. A peer's time and memory are proportional to the
// entities that it sees and to the changes in them.
type Peer struct{ in peer.Peer }

// plainIDs reinterprets the list without copying it. That is safe because store.ID is declared from ids.ID.
func plainIDs(list []store.ID) []ids.ID { return mem.Cast[ids.ID](list) }

// See makes the peer see exactly these entities, from the next call of Next on, and replaces the previous list.
// Children are not included unless they are listed too. See copies the list. The list may name dead entities, and
// entities that were spawned since the last Update. Passing the same list again costs next to nothing.
//
// An entity that is off (see [store.World.Disable]) is out of sight, unless [Peer.Own] or [Peer.SeeDisabled] names it.
// If a later Load, Restore or Apply gives one of the IDs to a different entity, the peer does not see that entity until
// the next call of See.
func (p *Peer) See(ids []store.ID) { p.in.Sight().See(plainIDs(ids)) }

// SeeAll makes the peer see every enabled entity, present and future, until the next call of See.
func (p *Peer) SeeAll() { p.in.Sight().SeeAll() }

// SeeDisabled replaces the list of entities that the peer sees even while they are off, such as the contents of an open
// chest. The list works like that of [Peer.See], and the peer sees the entities of both lists. A listed entity is off
// on the client while it is off on the server. Unlike [Peer.Own], SeeDisabled does not give the peer an entity's
// private fields, and does not make the entity's changes go out sooner.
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

// Prioritize sets a function that gives each entity a weight. The weights matter in ticks whose packets cannot hold all
// the changes. An entity's share of the updates that are sent is then proportional to its weight, although an entity
// with a weight of 0 or NaN is still sent eventually. Owned entities go first. A nil function gives every entity the
// weight 1.
//
// Next calls weight once a tick for each entity that has changes to send. So Next may run concurrently with the game's
// systems only if weight can safely do so.
func (p *Peer) Prioritize(weight func(store.ID) float32) {
	if weight == nil {
		p.in.Prioritize(nil)
		return
	}
	p.in.Prioritize(func(id ids.ID) float32 { return weight(store.ID(id)) })
}

// Next fills packet with data that the client lacks, and returns the number of bytes written. It returns 0 if there is
// nothing more to send in this tick. The first call after an Update always produces a packet. Call Next as many times
// in a tick as the connection's bandwidth allows; whatever is not sent waits for the next tick. Next panics if packet
// is shorter than 200 bytes.
func (p *Peer) Next(packet []byte) int {
	if len(packet) < channel.MinPacket {
		world.Panicf("replica.Peer.Next: the packet has %d bytes; pass at least %d", len(packet), channel.MinPacket)
	}
	return p.in.Next(packet)
}

// Ack processes an ack that [Client.AppendAck] wrote. Acks may be lost, repeated or out of order. After an error that
// wraps [ErrDamaged] or [ErrOtherPeer], the peer is unchanged. Any other error ends the connection.
func (p *Peer) Ack(ack []byte) error { return p.in.Ack(ack) }

// Send sends a copy of a message, which [Client.Messages] yields once, in the order sent. Both ends must name the
// message's type with [snapshot.Types].
//
// The message goes out with the next tick that the peer sends. The client holds the message back until the entities
// that it refers to have arrived, but does not wait for any other entity. An ID in the message is sent as zero unless
// the peer sees that entity at that tick, or has seen it in the last 128 ticks.
//
// The error wraps [ErrBacklog] if too many messages are waiting, and [ErrTooLarge] for a message of over 64 KiB. Send
// also fails if the peer has left. And it fails if the message holds a field tagged private at any depth, since private
// fields go to an entity's owners and a message has no owner.
func (p *Peer) Send(message any) error { return p.in.Send("replica.Peer.Send", message, true) }

// SendUnreliable is Send for a message that may be lost. The message is never resent, is never yielded after a later
// unreliable message, and does not wait for any entity to arrive. It is sent after the reliable messages, and does not
// count towards their backlog. It is dropped without an error if there is no room for it, or if its sending has not
// begun within 8 ticks.
func (p *Peer) SendUnreliable(message any) error {
	return p.in.Send("replica.Peer.SendUnreliable", message, false)
}

// Messages yields the messages that the client has sent, and removes each from the queue. The reliable messages come
// first, and then the unreliable messages. If the loop breaks early, the next call yields the rest.
//
// An ID in a message is zero unless the peer sees that entity, or has seen it in the last 128 ticks. The client
// controls everything else in a message, so validate it.
func (p *Peer) Messages() iter.Seq[any] { return p.in.Messages }

// Inputs yields the inputs that the client has passed to [SendInput], once each and in order. Call it once in each step
// of the simulation.
//
// Each call earns the peer credit for one input, and the peer may save up credit for 16. So a burst of late inputs can
// catch up, but a client that floods the server with inputs gains no speed.
//
// A lasting backlog would be lasting lag. So if more than 2 inputs are left waiting after each of 16 calls in a row,
// all but the newest 2 are dropped. Inputs that wait behind a missing input count as such a backlog only if there are
// more than 32 of them. [Stats] counts the dropped inputs.
//
// With each input comes the moment that the client was drawing when it sent the input, for use with [History.At]. The
// moment is never later than the server's tick, never earlier than the moment of the previous input, and never further
// back than the server's longest History reaches. IDs in an input are translated as in a message.
//
// If the client's inputs are of a different type than I, no input is yielded, and the next Ack returns [ErrMismatch].
// Inputs panics if I cannot be sent, or differs from the I of the previous call.
func Inputs[I any](p *Peer) iter.Seq2[I, float64] {
	return func(yield func(I, float64) bool) { peer.Inputs(&p.in, yield) }
}

// Confirm says that the server has spawned an entity because of the input that [Inputs] last yielded; see
// [Client.Expect]. Confirm does not make the peer see the entity. It panics if no input has been yielded.
func (p *Peer) Confirm(id store.ID) { p.in.Confirm(ids.ID(id)) }

// Stats holds measurements of one peer's connection.
type Stats struct {
	RoundTrip float64 // the smoothed time from Next to the matching Ack, in ticks
	Loss      float64 // the fraction of the recent packets that the client has missed
	Waiting   int     // how many entities had unsent changes, as of the last Next
	Sent      uint64  // the total number of bytes sent
	Dropped   uint64  // the total number of inputs that were dropped without being yielded
}

// Stats returns the figures of the peer's connection.
func (p *Peer) Stats() Stats { return Stats(p.in.Stats()) }

// MoveTo moves the peer to the world of another server in the same process, and keeps the connection. Use it for a
// portal, a dungeon or a lobby. The client's program does not need to call anything.
//
// Reliable messages and inputs keep flowing across the move, once each and in order. If one of them holds an ID from
// the world on the other side of the move, the ID arrives as zero, or on the client as a dead ID. An input that was
// sent before the client heard of the move has the new server's tick as its moment.
//
// After the move the peer sees and owns nothing until See or Own is called again, and it has no function from
// Prioritize. The client despawns all the entities that it replicated from the old world or expected in it, as if they
// had left sight, before anything from the new world arrives. The client's clock, histories, Latest and Complete start
// over in the new server's ticks, and types are checked as they are on joining.
//
// MoveTo returns an error, and changes nothing, if the two servers have different options or if the peer has left.
// Moving to the peer's current server does nothing. Neither server may be running Update during the call.
func (p *Peer) MoveTo(s *Server) error {
	return fault.Attempt("replica.Peer.MoveTo", func() { p.in.MoveTo(s.world) })
}

// Leave ends the connection and frees the peer's memory. It despawns nothing. From then on Next has nothing to send,
// Ack ignores what it is given, and Send returns an error.
func (p *Peer) Leave() { p.in.Leave() }
