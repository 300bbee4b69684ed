package client

import (
	"slices"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/net/wire"
)

// A follower decides which peer a client listens to. The zero follower has met none.
//
// After a Reset, the first packet to come may be a late one, of a peer that will never answer. So until the peer that
// it follows has answered, the client names in its acks the others that it has heard, and turns to one that answers.
type follower struct {
	peer       uint32
	hasPeer    bool
	isAnswered bool     // the peer has had one of the client's acks
	wasReset   bool     // at least once
	rivals     []uint32 // those others
	former     []uint32 // the last few peers, whose packets may still be on their way
}

// replacesPeer raises a fault for a packet that the client is not to take. It reports whether the packet's peer takes
// the place of the one that has been followed so far.
func (f *follower) replacesPeer(h *wire.Header) bool {
	if f.hasPeer && h.Peer == f.peer {
		return false
	}
	const nearby = 256 // The peers of one server are numbered in turn, so a later one need not be asked.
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

// appendToLast returns the last few of a list and one more peer.
func appendToLast(few int, list []uint32, peer uint32) []uint32 {
	return append(list[max(0, len(list)+1-few):], peer)
}

// follow notes a packet that has been believed.
func (f *follower) follow(h *wire.Header) {
	f.peer, f.hasPeer = h.Peer, true
	if h.IsHeard {
		f.isAnswered, f.rivals = true, nil
	}
}

// dropPeer has the packets of the present peer refused from now on.
func (f *follower) dropPeer() {
	const remembered = 16
	if f.hasPeer {
		f.former = appendToLast(remembered, f.former, f.peer)
	}
	f.hasPeer, f.isAnswered = false, false
}

func (f *follower) reset() {
	f.dropPeer()
	f.wasReset = true
}
