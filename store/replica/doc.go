// Package replica keeps the worlds of many clients in step with that of a server, over any
// transport that carries small packets, however many of them it loses, repeats or reorders.
//
// The server has a [Server], and a [Peer] for each client. Once a tick it calls [Server.Update], tells each peer
// what it may see, and sends the packets that [Peer.Next] fills. A client gives those to its [Client], and sends an ack
// back.
//
// Each entity on a client is always as it was on the server at one tick, and never goes back in time. Once
// the server stops changing and packets flow, the client has just what its peer sees. Nothing about an
// entity or a field that a peer may not see is in its packets, not even a reference to it.
//
// Tags decide what is sent of a field:
//
//	nosync, nosave  nothing; the field is the client's own. On the base, nothing of the whole type
//	private         only to the peers that own the entity; for any other it is zero
//	private=team    to those, and to the peers that it is revealed to
//	step=0.01       its floats rounded to that, whenever the rounded value changes
//
// The same packets and acks carry messages ([Peer.Send], [Client.Send]) and inputs ([SendInput], [Inputs]). A client
// shows its own moves at once with [Predict], and draws the rest by [Client.Advance] and a [History].
//
// Who may connect, and encryption, are up to the transport. docs/network.md has recipes and limits, docs/rules.md the
// guarantees, and docs/wire.md the format.
package replica
