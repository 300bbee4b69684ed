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

// A Client makes a world follow what one [Peer] sees. It is for one goroutine at a time.
//
// The world has IDs of its own, so the game may spawn in it, and several clients may feed it. References and parents
// are translated. One to an entity that the client does not have is zero, and a map's entry with such a key is left
// out, until that entity arrives. Entities and sidecars come and go in the ordinary way, so hooks run and watchers see
// them.
//
// The game may write to, reparent, disable or despawn an entity that the client has brought. That lasts until the entity
// next changes on the server, or until [Client.Revert]. Either makes the whole entity what the server last sent: its
// replicated fields, which sidecars it has, its parent, and whether it is off. Fields tagged nosync are the game's own.
type Client struct{ in client.Client }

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
	c := new(Client)
	c.in.Init((*world.World)(w), option.NewReading(option.Gather(op, options)))
	return c
}

// Receive takes a packet of [Peer.Next], and brings the world up to date with it. Packets may be lost, repeated or out
// of order. The world needs a Flush afterwards, as after any spawn or despawn.
//
// After an error that wraps [ErrDamaged] or [ErrOtherPeer] nothing has changed, and any other ends the connection.
// Receive panics inside a hook that the client has called.
func (c *Client) Receive(packet []byte) error { return c.in.Receive(packet) }

// AppendAck appends an ack for [Peer.Ack]: what has arrived so far, and the client's inputs and messages. Send one in
// each tick, even if nothing has come. It appends at most 200 bytes, or as SetAckSize says.
func (c *Client) AppendAck(buf []byte) []byte { return c.in.AppendAck(buf) }

// SetAckSize sets the most that AppendAck appends. That is 200 at first, and never less. A larger size gets messages to
// the server sooner, and on a bad line large inputs too.
func (c *Client) SetAckSize(n int) { c.in.SetAckSize(n) }

// Local returns the ID that an entity of the server has in the client's world, or zero if it is not there.
func (c *Client) Local(remote store.ID) store.ID { return store.ID(c.in.Local(ids.ID(remote))) }

// Remote returns the server's ID for an entity of the client's world, or zero if this client did not bring it, or it is
// dead. In the OnRemove hooks of an entity that Receive despawns, it still answers.
func (c *Client) Remote(local store.ID) store.ID { return store.ID(c.in.Remote(ids.ID(local))) }

// Died reports, in the OnRemove hooks of an entity that Receive despawns, whether it has died on the server. Otherwise
// it has only left sight. At any other time the result is false.
func (c *Client) Died(local store.ID) bool { return c.in.Died(ids.ID(local)) }

// Owned yields the entities of the client's world that its peer owns, in the order of their slots on the server.
func (c *Client) Owned() iter.Seq[store.ID] {
	return func(yield func(store.ID) bool) {
		c.in.Owned(func(id ids.ID) bool { return yield(store.ID(id)) })
	}
}

// Tick says how fresh an entity of the client's world is: the server's entity had the values that were last received at
// this tick, and may have changed since. It never falls, and is never below Complete. It is 0 for an entity that this
// client did not bring.
func (c *Client) Tick(local store.ID) uint64 { return c.in.Tick(ids.ID(local)) }

// Complete returns the latest tick of which everything has arrived, or been overtaken by news of a later one. It is 0
// until there is one.
func (c *Client) Complete() uint64 { return c.in.Complete() }

// Latest returns the newest tick of which anything has arrived, or 0.
func (c *Client) Latest() uint64 { return c.in.Latest() }

// Advance moves the client's clock on by the ticks that have passed since the last call, and returns the moment to
// draw, in the server's ticks. Call it once in a frame, after the packets have been received.
//
// The clock never goes back, or past Latest. It runs a little faster or slower, to stay just far enough behind Latest
// that the next tick has nearly always arrived. It is 0 before the first packet.
//
// The clock jumps forward rather than fall out of the histories. It is never further behind Latest than half the length
// of the longest [History] that was made for the client, or than 16 ticks if none was.
func (c *Client) Advance(ticks float64) float64 { return c.in.Advance(ticks) }

// Revert makes an entity what the server last sent: its replicated fields, its sidecars, its parent, and whether it is
// off. If the game has despawned the entity, it comes back under a new ID, with its replicated descendants. Revert does
// nothing for an entity that this client did not bring. It panics inside a hook that the client has called.
func (c *Client) Revert(local store.ID) { c.in.Revert(ids.ID(local)) }

// RevertAll is Revert for every entity that the client has brought.
func (c *Client) RevertAll() { c.in.RevertAll() }

// Reset despawns the entities that the client has brought or expects, and makes it ready for another Peer. It clears
// the clock, the histories, the inputs and the messages. Packets of the old peer are an error from then on.
//
// The client then follows the peer that answers its acks, of whichever Server. Until one has answered, it shows the
// entities and yields the messages of the first that it hears. Reset panics inside a hook that the client has called.
func (c *Client) Reset() { c.in.Reset() }

// Send has a copy of a message yielded by [Peer.Messages] once, in the order sent. Both ends name its type with
// [snapshot.Types]. It travels in the acks. Its IDs are those of the client's world, and one that this client did not
// bring is sent as zero.
//
// The error wraps [ErrBacklog] if there is no room, and [ErrTooLarge] for a message of over 64 KiB.
func (c *Client) Send(message any) error { return c.in.Send("replica.Client.Send", message, true) }

// SendUnreliable is Send for a message that may be lost, as [Peer.SendUnreliable] describes.
func (c *Client) SendUnreliable(message any) error {
	return c.in.Send("replica.Client.SendUnreliable", message, false)
}

// Messages yields those that the peer has sent, and removes them: the reliable ones, and then the others. What a break
// leaves comes next time. An ID in one is that of the client's world, even if the entity has since died or left sight.
// It is zero for one that the client has never had.
func (c *Client) Messages() iter.Seq[any] { return c.in.Messages }

// SendInput sends the input of one step of the simulation, for [Inputs] to yield. It travels in the acks, and is
// repeated until the peer has it, as their room allows. A client holds the last 128 inputs, and drops any before those.
//
// An input that is over 16 ticks late makes the server drop some. That is rare for inputs of up to 32 bytes at 20% loss.
// For larger ones, call SetAckSize(1200).
//
// It panics if the input takes more than 64 bytes, cannot be sent, or is of another type than the one before.
func SendInput[I any](c *Client, in I) { client.SendInput(&c.in, in) }

// Predict sets the F of an entity to what the server last sent, and calls step for each input that the server had not
// played by then. F is a fragment or an entity type, and any sidecars that lie in it are restored too. Predict does
// nothing for an entity that the client did not bring, or that lacks an F.
//
// Inputs are played again in each frame, so step should write only fields that are replicated. With the same step on
// both sides, no other force, no dropped input and no step=, the result is just what the server will have.
func Predict[F, I any](c *Client, local store.ID, step func(*F, I)) {
	client.Predict(&c.in, ids.ID(local), step)
}

// Expect says that the game has spawned an entity for its latest input, as the server will. The n'th Expect of an input
// matches its n'th [Peer.Confirm]. When that entity arrives it takes over the local one: no OnAdd hook runs again, and
// the nosync fields stay. If their types differ, or the server has played the input and confirmed nothing that the peer
// sees, the local one is despawned. So the client never has both.
//
// If the game despawns an expected entity, before or after it is taken over, that is a prediction too. The entity stays
// gone until the server has played the input that was the latest then, and 8 more ticks have passed. If the server's
// entity is still in sight by then, it comes back.
//
// Expect does nothing for an entity that is dead, but that counts as a call. It panics if no input has been sent, or
// the client has brought the entity.
func (c *Client) Expect(local store.ID) { c.in.Expect(ids.ID(local)) }
