package client

import (
	"slices"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/net/wire"
)

// A follower decides which peer a client listens to. The zero follower has no peer yet.
//
// After a Reset, the first packet to arrive may be a late packet from an old peer that will never answer. So until the
// current peer has answered, the client lists in its acks the other peers that it has heard from (the rivals), and
// switches to a rival that answers.
type follower struct {
	peer       uint32
	hasPeer    bool
	isAnswered bool     // the peer has received one of the client's acks
	wasReset   bool     // Reset has been called at least once
	rivals     []uint32 // the other peers that the client has heard from
	former     []uint32 // the last few peers, whose packets may still be on their way
}

// replacesPeer reports whether the client should switch from its current peer to the packet's peer. It raises a fault
// for a packet that the client must refuse.
func (f *follower) replacesPeer(h *wire.Header) bool {
	if f.hasPeer && h.Peer == f.peer {
		return false
	}
	// A server numbers its peers consecutively, so a slightly higher number is a newer peer, which the client follows
	// without waiting for an answer.
	const nearby = 256
	isUnsure, isRival := f.wasReset && !f.isAnswered, slices.Contains(f.rivals, h.Peer)
	switch {
	case slices.Contains(f.former, h.Peer):
		fault.Raise("%w, from before a Reset; drop it, and have the server Join again", wire.ErrOtherPeer)
	case isUnsure && h.IsHeard && isRival, isUnsure && !h.IsHeard && h.Peer-f.peer < nearby:
	case f.hasPeer:
		if isUnsure && !h.IsHeard && !isRival {
			f.rivals = appendToLast(wire.MaxRivals, f.rivals, h.Peer)
		}
		fault.Raise("%w; each Peer needs a Client of its own, or a Reset", wire.ErrOtherPeer)
	case h.IsHeard:
		fault.Raise("%w, which has had another Client; each Client needs a Join of its own", wire.ErrOtherPeer)
	}
	return f.hasPeer
}

// appendToLast appends peer to list, and returns at most the last few entries.
func appendToLast(few int, list []uint32, peer uint32) []uint32 {
	return append(list[max(0, len(list)+1-few):], peer)
}

// follow notes the peer of a packet that has been accepted.
func (f *follower) follow(h *wire.Header) {
	f.peer, f.hasPeer = h.Peer, true
	if h.IsHeard {
		f.isAnswered, f.rivals = true, nil
	}
}

// dropPeer stops following the current peer, and refuses its packets from now on.
func (f *follower) dropPeer() {
	if f.hasPeer {
		f.refuse(f.peer)
	}
	f.hasPeer, f.isAnswered = false, false
}

func (f *follower) refuse(peer uint32) {
	const remembered = 16
	f.former = appendToLast(remembered, f.former, peer)
}

// reset also refuses the rivals from now on. A rival may have had an ack, and its late answer would otherwise pass for
// an answer to the new connection.
func (f *follower) reset() {
	for _, rival := range f.rivals {
		f.refuse(rival)
	}
	f.dropPeer()
	f.wasReset, f.rivals = true, nil
}
