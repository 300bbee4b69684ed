package wire

import (
	"errors"

	"github.com/entities/entities/internal/codec"
	"github.com/entities/entities/internal/fault"
)

// Package replica exports these errors, and documents what each means.
var (
	ErrDamaged   = errors.New("the data is damaged")
	ErrOtherPeer = errors.New("the data is of another Peer")
	ErrMismatch  = errors.New("the two ends do not match")
	ErrRewound   = errors.New("the world has been loaded or restored, so its IDs may name other entities; " +
		"call Client.Reset, and join again")
)

// Classify makes sure that an error wraps one of this package's four connection errors, or fault.ErrTooLarge. It
// returns err unchanged if err is nil or already wraps one. Otherwise it adds the class otherwise, or ErrMismatch if
// err is a codec.ErrTypesDiffer.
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

// Health holds the error that has ended a connection, if any. The zero Health means that the connection works.
type Health struct{ failure error }

// HasFailed reports whether the connection has ended.
func (h *Health) HasFailed() bool { return h.failure != nil }

// Fail ends the connection with err. It does nothing if err is nil, or if the connection has already ended.
func (h *Health) Fail(err error) {
	if h.failure == nil {
		h.failure = Classify(err, ErrMismatch)
	}
}

// Attempt calls read, which reads a packet or an ack, and returns any fault as an error of the operation op. Every
// error but ErrDamaged and ErrOtherPeer ends the connection. Once the connection has ended, Attempt does not call read,
// and returns the error that ended it.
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

// FatalOnFault calls read, and raises an unclassified fault from it as ErrMismatch instead of ErrDamaged, so that
// Attempt ends the connection. It is for reading that cannot be undone or retried, as when the data has been acked.
func FatalOnFault(read func()) { fault.Check(Classify(fault.Catch(read), ErrMismatch)) }
