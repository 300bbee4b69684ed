// Package replica keeps the worlds of many clients in step with the world of a server. It works over any transport that
// carries small packets, however many packets the transport loses, repeats or reorders.
//
// The server program has one [Server], and one [Peer] for each client. Once a tick it calls [Server.Update], tells each
// peer which entities it may see, and sends the packets that [Peer.Next] fills. The client program passes those packets
// to its [Client], and sends an acknowledgement (an "ack") back.
//
// Each entity on a client always shows the state that it had on the server at a single tick, and never goes back to an
// earlier tick. Once the server's world stops changing and packets get through, the client has exactly what its peer
// sees. A peer's packets contain nothing about an entity or a field that the peer may not see, not even a reference to
// such an entity.
//
// A field's tags decide how it is sent:
//
//	nosync, nosave  not sent; the client's game owns the field. On an entity's base, the whole type is not sent
//	private         sent only to the peers that own the entity; on other clients the field is zero
//	private=team    sent to the owners, and to the peers to which Peer.Reveal has revealed the entity for "team"
//	step=0.01       floats are rounded to a multiple of 0.01, and sent when the rounded value changes
//
// The same packets and acks carry messages ([Peer.Send], [Client.Send]) and inputs ([SendInput], [Inputs]). A client
// shows the player's own moves at once with [Predict]. It draws the other entities slightly in the past, with
// [Client.Advance] and a [History].
//
// Authentication and encryption are up to the transport. docs/network.md has recipes and limits, docs/rules.md the
// guarantees, and docs/wire.md the format.
package replica
