package replica

import (
	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/net/channel"
	"github.com/entities/entities/internal/net/wire"
)

// The errors of [Client.Receive] and [Peer.Ack] each wrap one of these.
var (
	// ErrDamaged is for data that no peer or client has written so. Drop the packet, and go on.
	ErrDamaged = wire.ErrDamaged
	// ErrOtherPeer is for a packet or an ack of another connection. Drop it, and go on.
	ErrOtherPeer = wire.ErrOtherPeer

	// ErrMismatch says that the two ends are builds which cannot play together. The connection cannot go on.
	ErrMismatch = wire.ErrMismatch
	// ErrTooLarge says that the other end has passed a limit. The connection cannot go on.
	ErrTooLarge = fault.ErrTooLarge
	// ErrRewound says that the client's world has been loaded, restored or given a diff. Call [Client.Reset], and join
	// again.
	ErrRewound = wire.ErrRewound
)

// ErrBacklog is wrapped by the error of a Send for which there is no room: 1 MiB of messages is under way, or has not
// been read at the other end. The message has not been sent, and can be tried again.
var ErrBacklog = channel.ErrBacklog
