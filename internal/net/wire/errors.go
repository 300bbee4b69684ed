package wire

import (
	"errors"

	"github.com/entities/entities/internal/codec"
	"github.com/entities/entities/internal/fault"
)

// Package replica exports these, and says what each means.
var (
	ErrDamaged   = errors.New("the data is damaged")
	ErrOtherPeer = errors.New("the data is of another Peer")
	ErrMismatch  = errors.New("the two ends do not match")
	ErrRewound   = errors.New("the world has been loaded or restored, so its IDs may name other entities; " +
		"call Client.Reset, and join again")
)

// Classify returns an error that wraps one of those or fault.ErrTooLarge. If err has none yet, it gets the given one.
func Classify(err, otherwise error) error {
	for _, class := range [...]error{ErrDamaged, ErrOtherPeer, ErrMismatch, fault.ErrTooLarge, ErrRewound} {
		if err == nil || errors.Is(err, class) {
			return err
		}
	}
	if errors.Is(err, codec.ErrTypesDiffer) {
		otherwise = ErrMismatch
	}
	return fault.Classed(otherwise, err)
}

// Health has the error that has ended a connection, if any has. The zero Health is that of a working one.
type Health struct{ failure error }

// HasFailed reports whether the connection has ended.
func (h *Health) HasFailed() bool { return h.failure != nil }

// Fail ends the connection, unless err is nil or it has ended already.
func (h *Health) Fail(err error) {
	if h.failure == nil {
		h.failure = Classify(err, ErrMismatch)
	}
}

// Attempt reads a packet or an ack, unless the connection has ended. It returns what that raises as an error of op.
func (h *Health) Attempt(op string, read func()) error {
	err := h.failure
	if err == nil {
		err = fault.Catch(read)
	}
	if err == nil {
		return nil
	}
	err = Classify(err, ErrDamaged)
	if !errors.Is(err, ErrDamaged) && !errors.Is(err, ErrOtherPeer) {
		h.failure = err
	}
	return fault.Attempt(op, func() { fault.Check(err) })
}

// FatalOnFault is for reading that cannot be undone or tried again, as when its data has been acked. Any fault in it
// ends the connection.
func FatalOnFault(read func()) { fault.Check(Classify(fault.Catch(read), ErrMismatch)) }
