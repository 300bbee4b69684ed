package client

import (
	"slices"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/net/wire"
)

// A follower decides which peer a client listens to. The zero follower has met none.
type follower struct {
	peer       uint32
	hasPeer    bool
	isAnswered bool     // the peer has had one of the client's acks
	wasReset   bool     // at least once
	former     []uint32 // the last few peers, whose packets may still be on their way
}

// replacesPeer raises a fault for a packet that the client is not to take. It reports whether the packet's peer takes
// the place of the one that has been followed so far.
func (f *follower) replacesPeer(h *wire.Header) bool {
	if f.hasPeer && h.Peer == f.peer {
		return false
	}
	const nearby = 1 << 20 // the peers of one server are numbered in turn, from a number of its own
	// After a Reset, the first packet to come may have been a late one, of a peer that will never answer.
	isSuccessor := f.wasReset && !f.isAnswered && h.Peer-f.peer < nearby
	switch {
	case slices.Contains(f.former, h.Peer):
		fault.Raise("%w, from before a Reset; drop it, and have the server Join again", wire.ErrOtherPeer)
	case f.hasPeer && (!isSuccessor || h.IsHeard):
		fault.Raise("%w; each Peer needs a Client of its own, or a Reset", wire.ErrOtherPeer)
	case h.IsHeard:
		fault.Raise("%w, which has had another Client; each Client needs a Join of its own", wire.ErrOtherPeer)
	}
	return f.hasPeer
}

// follow notes a packet that has been believed.
func (f *follower) follow(h *wire.Header) {
	f.peer, f.hasPeer = h.Peer, true
	f.isAnswered = f.isAnswered || h.IsHeard
}

// dropPeer has the packets of the present peer refused from now on.
func (f *follower) dropPeer() {
	const remembered = 16
	if f.hasPeer {
		f.former = append(f.former[max(0, len(f.former)-remembered):], f.peer)
	}
	f.hasPeer, f.isAnswered = false, false
}

func (f *follower) reset() {
	f.dropPeer()
	f.wasReset = true
}
