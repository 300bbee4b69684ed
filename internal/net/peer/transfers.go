package peer

import (
	"iter"
	"slices"

	"github.com/entities/entities/internal/net/channel"
	"github.com/entities/entities/internal/net/encoded"
)

// transfers has the records that were too large for a packet, and all of the same link after those, until they are
// acked. Each has what has changed since the one before, and the client applies them in turn.
//
// A first try is sent at once, so that without loss a client is up to date in that tick. If the sender has no room to
// keep it, one lost piece fails it. The next try then waits for room, and is sure to get through.
type transfers struct {
	links  *links
	sender *channel.Sender
	byLink map[linkID][]transfer // never empty
	states sideTable[bulk]
}

// A transfer is a record that is frozen at one tick, and goes in pieces.
type transfer struct {
	parcel *channel.Parcel
	tick   uint64
	packet uint32 // the packet that it was made for
}

// A bulk is a link's state among the transfers.
type bulk uint8

const (
	hasTransfers bulk = 1 << iota
	isLarge           // its last record was too large for a packet
	hasFailed         // so has its last transfer
)

// maxUnsent is how many bytes of transfers may wait before no more are made. They would only grow stale.
const maxUnsent = 256 << 10

func (s *transfers) has(i linkID) bool { return s.states.get(i)&hasTransfers != 0 }

// last returns the last transfer of a link, or nil.
func (s *transfers) last(i linkID) *transfer {
	if !s.has(i) {
		return nil
	}
	all := s.byLink[i]
	return &all[len(all)-1]
}

// isSending reports whether a link has a transfer with pieces that have never been sent.
func (s *transfers) isSending(i linkID) bool {
	last := s.last(i)
	return last != nil && !last.parcel.IsSent()
}

// hasSentAny reports whether all pieces of some transfer of a link have been sent.
func (s *transfers) hasSentAny(i linkID) bool {
	return s.last(i) != nil && s.byLink[i][0].parcel.IsSent()
}

// countSending returns for how many links that holds which are not due.
func (s *transfers) countSending() (n int) {
	for i := range s.byLink {
		if s.links.all[i].turn&due == 0 && s.isSending(i) {
			n++
		}
	}
	return n
}

// areAllSent reports whether each piece of the transfers, and of descriptions, has been sent once.
func (s *transfers) areAllSent() bool {
	return s.sender.Unsent(channel.Urgent)+s.sender.Unsent(channel.Bulk) == 0
}

// mustWait reports whether a link is known to need a transfer, and cannot have one now.
func (s *transfers) mustWait(i linkID) bool {
	state := s.states.get(i)
	isBusy := s.sender.Unsent(channel.Bulk) > maxUnsent && s.links.all[i].audiences&encoded.Owners == 0
	return s.isSending(i) || state&isLarge != 0 && isBusy || state&hasFailed != 0 && !s.sender.CanKeep()
}

// noteLarge notes that a link's record is too large for a packet.
func (s *transfers) noteLarge(i linkID) { *s.states.at(i) |= isLarge }

// forget drops all that is known of a link.
func (s *transfers) forget(i linkID) {
	s.cancel(i, 0)
	s.states.clear(i)
}

// add sends the parcel of a transfer for the newest packet.
func (s *transfers) add(i linkID, parcel []byte, tick uint64) {
	state := s.states.at(i)
	stream, care := channel.Bulk, channel.Replaceable
	if s.links.all[i].audiences&encoded.Owners != 0 {
		stream = channel.Urgent
	}
	if *state&hasFailed != 0 {
		care = channel.Kept
	}
	if s.byLink == nil {
		s.byLink = map[linkID][]transfer{}
	}
	s.byLink[i] = append(s.byLink[i], transfer{s.sender.Post(parcel, stream, care), tick, uint32(s.sender.Newest())})
	*state = *state&^hasFailed | hasTransfers
}

// arrived yields the first transfers of a link as far as they have arrived, and drops them.
func (s *transfers) arrived(i linkID) iter.Seq[transfer] {
	return func(yield func(transfer) bool) {
		all := s.byLink[i]
		for len(all) > 0 && all[0].parcel.HasArrived() && yield(all[0]) {
			all = all[1:]
		}
		s.set(i, all)
	}
}

// dropFailed drops a transfer that has failed and those that build on it, and reports whether there was one.
func (s *transfers) dropFailed(i linkID) bool {
	failed := slices.IndexFunc(s.byLink[i], func(t transfer) bool { return t.parcel.HasFailed() })
	if failed >= 0 {
		s.cancel(i, failed)
		s.states[i] |= hasFailed
	}
	return failed >= 0
}

// cancel drops all but the first few of a link's.
func (s *transfers) cancel(i linkID, kept int) {
	if !s.has(i) {
		return
	}
	for _, t := range s.byLink[i][kept:] {
		s.sender.End(t.parcel)
	}
	s.set(i, s.byLink[i][:kept])
}

func (s *transfers) set(i linkID, all []transfer) {
	s.byLink[i] = all
	if len(all) == 0 {
		delete(s.byLink, i)
		s.states[i] &^= hasTransfers
	}
}

// cancelAll is for the end of a visit.
func (s *transfers) cancelAll() {
	for i := range s.byLink {
		s.cancel(i, 0)
	}
}
