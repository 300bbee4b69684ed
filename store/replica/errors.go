package replica

import (
	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/net/channel"
	"github.com/entities/entities/internal/net/wire"
)

// Every error of [Client.Receive] and [Peer.Ack] wraps one of these errors.
var (
	// ErrDamaged says that the data is corrupt, or was not written by a Peer or a Client. Drop the packet, and go on.
	ErrDamaged = wire.ErrDamaged
	// ErrOtherPeer says that the packet or the ack belongs to another connection. Drop it, and go on.
	ErrOtherPeer = wire.ErrOtherPeer

	// ErrMismatch says that the two ends are incompatible builds. The connection cannot go on.
	ErrMismatch = wire.ErrMismatch
	// ErrTooLarge says that the other end has exceeded a limit. The connection cannot go on.
	ErrTooLarge = fault.ErrTooLarge
	// ErrRewound says that the contents of the client's world have been replaced by a load, a restore or a diff. Call
	// [Client.Reset], and join again.
	ErrRewound = wire.ErrRewound
)

// ErrBacklog is wrapped by the error of a Send when the message queue is full: 1 MiB of messages is in transit, or is
// still unread at the other end. The message has not been sent, and the Send can be tried again later.
var ErrBacklog = channel.ErrBacklog
