package replica

import (
	"errors"

	"github.com/entities/entities/internal/codec"
	"github.com/entities/entities/internal/fault"
)

// The errors of [Client.Receive] and [Peer.Ack] each wrap one of these.
var (
	// ErrDamaged is for data that no peer or client has written so. Drop the packet, and go on.
	ErrDamaged = errors.New("the data is damaged")
	// ErrOtherPeer is for a packet or an ack of another connection. Drop it, and go on.
	ErrOtherPeer = errors.New("the data is of another Peer")

	// ErrMismatch says that the two ends are builds which cannot play together. The connection cannot go on.
	ErrMismatch = errors.New("the two ends do not match")
	// ErrTooLarge says that the other end has passed a limit. The connection cannot go on.
	ErrTooLarge = fault.ErrTooLarge
	// ErrRewound says that the client's world has been loaded, restored or given a diff. Call [Client.Reset], and join
	// again.
	ErrRewound = errors.New("the world has been loaded or restored, so its IDs may name other entities; " +
		"call Client.Reset, and join again")
)

// ErrBacklog is wrapped by the error of a Send for which there is no room: 1 MiB of messages is under way, or has not
// been read at the other end. The message has not been sent, and can be tried again.
var ErrBacklog = errors.New("1 MiB of messages is unacked or unread; send fewer, and read Messages at the other end")

// classify returns an error that wraps one of the sentinels, which is the given one if it has none yet.
func classify(err, otherwise error) error {
	for _, class := range [...]error{ErrDamaged, ErrOtherPeer, ErrMismatch, ErrTooLarge, ErrRewound} {
		if err == nil || errors.Is(err, class) {
			return err
		}
	}
	if errors.Is(err, codec.ErrTypesDiffer) {
		otherwise = ErrMismatch
	}
	return fault.Classed(otherwise, err)
}

func refuseMismatch(format string, args ...any) {
	fault.RaiseAs(ErrMismatch, format, args...)
}

// A health is the error that has ended a connection, if any has.
type health struct{ failure error }

// attempt reads a packet or an ack, unless the connection has ended. It returns what that raises as an error of op.
func (h *health) attempt(op string, read func()) error {
	err := h.failure
	if err == nil {
		err = fault.Catch(read)
	}
	if err == nil {
		return nil
	}
	err = classify(err, ErrDamaged)
	if !errors.Is(err, ErrDamaged) && !errors.Is(err, ErrOtherPeer) {
		h.failure = err
	}
	return fault.Attempt(op, func() { fault.Check(err) })
}

// fatalOnFault is for reading that cannot be undone, or tried again, as when its data has been acked. Any fault in it
// ends the connection.
func fatalOnFault(read func()) { fault.Check(classify(fault.Catch(read), ErrMismatch)) }
