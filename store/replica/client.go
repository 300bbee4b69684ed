package replica

import (
	"iter"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/net/client"
	"github.com/entities/entities/internal/save/option"
	"github.com/entities/entities/internal/world"
	"github.com/entities/entities/store"
	"github.com/entities/entities/store/snapshot"
)

// A Client keeps a world up to date with what one [Peer] sees. Only one goroutine may use a Client at a time. The
// entities that a Client has spawned on behalf of the server are called its replicated entities.
//
// The client's world issues its own IDs, so the game may spawn entities in it, and several Clients may feed the same
// world. References and parents are translated from the server's IDs to these local IDs. While the client does not have
// an entity, a reference to that entity is zero, and a map entry with that entity as its key is left out. Entities and
// sidecars are added and removed in the ordinary way, so hooks run and watchers see the changes.
//
// The game may write to, reparent, disable or despawn a replicated entity. Such a change lasts until the entity next
// changes on the server, or until [Client.Revert]. Either event resets the whole entity to what the server last sent:
// its replicated fields, which sidecars it has, its parent, and whether it is off (see [store.World.Disable]). Fields
// tagged nosync belong to the game, and are not reset.
type Client struct{ in client.Client }

// NewClient returns a client that spawns into w. The world must know the entity types that the server will send;
// [store.Of] or [store.Like] makes them known. NewClient panics on any option other than these:
//
//   - [snapshot.Types] lists the types that own interfaces may hold, and the types of messages.
//   - [snapshot.MaxBytes] limits the memory that the server can make the client use.
//   - [snapshot.Default] gives the starting values of the fields that are not sent.
//   - [snapshot.SkipUnknown] allows the server to be a different build. The server's types and fields that this build
//     lacks are skipped and reported. Fields are matched by name, or by the tag was=.
func NewClient(w *store.World, options ...snapshot.Option) *Client {
	const op = "replica.NewClient"
	option.MustBeAmong(op, options, "Types", "MaxBytes", "Default", "SkipUnknown")
	c := new(Client)
	c.in.Init((*world.World)(w), option.NewReading(option.Gather(op, options)))
	return c
}

// Receive applies a packet that [Peer.Next] has filled to the client's world. Packets may be lost, repeated or out of
// order. The world needs a Flush afterwards, as after any spawn or despawn.
//
// After an error that wraps [ErrDamaged] or [ErrOtherPeer], nothing has changed. Any other error ends the connection.
// Receive panics if it is called from a hook that the client has triggered.
func (c *Client) Receive(packet []byte) error { return c.in.Receive(packet) }

// AppendAck appends an ack to buf, for the server to pass to [Peer.Ack]. The ack says which packets have arrived so
// far, and carries the client's inputs and messages. Send an ack in each tick, even if no packet has arrived. An ack
// takes at most 200 bytes, unless [Client.SetAckSize] has raised that limit.
func (c *Client) AppendAck(buf []byte) []byte { return c.in.AppendAck(buf) }

// SetAckSize sets the maximum size of an ack, in bytes. The default is 200, and a smaller n counts as 200. Larger acks
// get messages to the server sooner. On a lossy connection they also get large inputs there sooner.
func (c *Client) SetAckSize(n int) { c.in.SetAckSize(n) }

// Local translates a server's ID into the entity's ID in the client's world. It returns the zero ID if the client does
// not have the entity.
func (c *Client) Local(remote store.ID) store.ID { return store.ID(c.in.Local(ids.ID(remote))) }

// Remote translates an ID of the client's world into the server's ID. It returns the zero ID if the entity is dead, or
// was not replicated by this client. Remote still works inside the OnRemove hooks of an entity that Receive is
// despawning.
func (c *Client) Remote(local store.ID) store.ID { return store.ID(c.in.Remote(ids.ID(local))) }

// Died tells an OnRemove hook why Receive is despawning an entity: true means that the entity died on the server, and
// false that it only left the peer's sight. Outside the OnRemove hooks of that entity, Died returns false.
func (c *Client) Died(local store.ID) bool { return c.in.Died(ids.ID(local)) }

// Owned yields the entities of the client's world that its peer owns, in the order of their slots on the server.
func (c *Client) Owned() iter.Seq[store.ID] {
	return func(yield func(store.ID) bool) {
		c.in.Owned(func(id ids.ID) bool { return yield(store.ID(id)) })
	}
}

// Tick says how fresh a replicated entity is. It returns the latest tick at which the server's entity is known to have
// had the values that the client last received. The server's entity may have changed since. The result never decreases,
// and is never below [Client.Complete]. It is 0 for an entity that this client did not replicate.
func (c *Client) Tick(local store.ID) uint64 { return c.in.Tick(ids.ID(local)) }

// Complete returns the latest tick for which every change has either arrived or been superseded by a change from a
// later tick. It returns 0 until there is such a tick.
func (c *Client) Complete() uint64 { return c.in.Complete() }

// Latest returns the newest tick from which anything has arrived, or 0 if nothing has.
func (c *Client) Latest() uint64 { return c.in.Latest() }

// Advance moves the client's clock forward, and returns the moment to draw: a time in the server's ticks, for
// [History.At]. Pass the number of ticks that have elapsed since the last call, which may be a fraction. Call Advance
// once a frame, after the packets have been received.
//
// The clock never goes backwards, and never passes [Client.Latest]. It runs a little faster or slower to trail Latest
// by just enough that nearly every tick arrives before it is drawn. The clock is 0 before the first packet.
//
// If the clock falls too far behind, it jumps forward, so that the histories still hold the moment to draw. It never
// trails Latest by more than half the length of the client's longest [History]: 32 ticks for a history of 64. If the
// client has no History, the limit is 16 ticks.
func (c *Client) Advance(ticks float64) float64 { return c.in.Advance(ticks) }

// Revert resets an entity to what the server last sent: its replicated fields, its sidecars, its parent, and whether it
// is off. If the game has despawned the entity, the entity comes back under a new ID, with its replicated descendants.
// Revert does nothing for an entity that this client did not replicate. It panics if it is called from a hook that the
// client has triggered.
func (c *Client) Revert(local store.ID) { c.in.Revert(ids.ID(local)) }

// RevertAll is Revert for every entity that the client has replicated.
func (c *Client) RevertAll() { c.in.RevertAll() }

// Reset makes the client ready for another Peer, which may belong to any Server. It despawns the client's replicated
// entities and those passed to [Client.Expect]. It clears the clock, the histories, the inputs and the messages.
// Packets from the old peer are an error from then on.
//
// After a Reset, the client settles on the peer that answers its acks. Until a peer has answered, the client shows the
// entities and yields the messages of the first peer that it hears from. Reset panics if it is called from a hook that
// the client has triggered.
func (c *Client) Reset() { c.in.Reset() }

// Send sends a copy of a message to the server, where [Peer.Messages] yields it exactly once, in the order sent. Both
// ends must list the message's type in [snapshot.Types]. Messages travel in the acks. Use the IDs of the client's world
// in a message; they are translated. The ID of an entity that this client did not replicate is sent as zero.
//
// The error wraps [ErrBacklog] if too many messages are waiting, and [ErrTooLarge] for a message of over 64 KiB.
func (c *Client) Send(message any) error { return c.in.Send("replica.Client.Send", message, true) }

// SendUnreliable is Send for a message that may be lost, as [Peer.SendUnreliable] describes.
func (c *Client) SendUnreliable(message any) error {
	return c.in.Send("replica.Client.SendUnreliable", message, false)
}

// Messages yields the messages that the peer has sent, and removes each from the queue. The reliable messages come
// first, and then the unreliable messages. If the loop breaks early, the next call yields the rest.
//
// IDs in a message are translated to those of the client's world, even if the entity has since died or left sight. The
// ID of an entity that the client has never had is zero.
func (c *Client) Messages() iter.Seq[any] { return c.in.Messages }

// SendInput sends the player's input for one step of the simulation, for [Inputs] to yield on the server. Inputs travel
// in the acks. Each input is repeated until the peer has it, as far as the acks have room. A client keeps its last 128
// inputs, and drops older inputs.
//
// If an input arrives more than 16 ticks late, the server drops some inputs. That is rare for inputs of up to 32 bytes,
// even at 20% packet loss. For larger inputs, call SetAckSize(1200).
//
// SendInput panics if the input takes more than 64 bytes, cannot be sent, or has a different type than the previous
// input.
func SendInput[I any](c *Client, in I) { client.SendInput(&c.in, in) }

// Predict shows the effect of the player's inputs before the server has confirmed it. It resets an entity's F to what
// the server last sent, and then calls step for each input that the server had not yet played in that state. F is a
// fragment or an entity type, and any sidecars inside F are reset too. Predict does nothing for an entity that this
// client did not replicate, or that has no F.
//
// The same inputs are replayed in each frame, and only replicated fields are reset, so step should write only
// replicated fields. The prediction is exactly what the server will have if both sides use the same step function,
// nothing else changes the F, no input is dropped, and no field is rounded by the tag step=.
func Predict[F, I any](c *Client, local store.ID, step func(*F, I)) {
	client.Predict(&c.in, ids.ID(local), step)
}

// Expect predicts a spawn. It says that the game has spawned the entity local because of its latest input, and that the
// server will spawn a matching entity when it plays that input. If one input spawns several entities, the client's
// first Expect for that input matches the server's first [Peer.Confirm], the second matches the second, and so on.
//
// When the server's entity arrives, it takes over the local entity: no OnAdd hook runs again, and the nosync fields
// keep their values. The local entity is despawned instead if the two types differ, or if the server has played the
// input without confirming an entity that the peer sees. So the client never has both entities.
//
// If the game despawns an expected entity, before or after the takeover, that counts as a prediction too. The entity
// stays gone until the server has played the input that was the latest at the time of the despawn, and 8 more ticks
// have passed. If the server's entity is still in sight then, it comes back.
//
// Expect does nothing for a dead entity, but the call still counts when calls are matched with Confirm. Expect panics
// if no input has been sent, or if local is an entity that the client has replicated.
func (c *Client) Expect(local store.ID) { c.in.Expect(ids.ID(local)) }
