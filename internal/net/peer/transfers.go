package peer

import (
	"iter"
	"slices"

	"github.com/entities/entities/internal/net/channel"
	"github.com/entities/entities/internal/net/encoded"
)

// transfers holds the records that were too large for a packet, until they are acked. While a link has a transfer, its
// later records become transfers too. Each has the changes since the previous transfer, and the client applies them in
// order.
//
// The first attempt is sent at once, so that the client is up to date in the same tick if nothing is lost. If the
// sender has no room to keep the data, one lost piece makes that attempt fail. The next attempt then waits until there
// is room to keep it, and so is sure to get through.
type transfers struct {
	links  *links
	sender *channel.Sender
	byLink map[linkID][]transfer // oldest first; no slice in the map is empty
	states sideTable[bulk]
}

// A transfer is a record that is encoded once, at one tick, and then sent in pieces.
type transfer struct {
	parcel *channel.Parcel
	tick   uint64
	packet uint32 // the packet that the record was made for
}

// A bulk holds the flags that transfers keeps for a link.
type bulk uint8

const (
	hasTransfers bulk = 1 << iota
	isLarge           // the link's last record was too large for a packet
	hasFailed         // the link's last transfer has failed
)

// maxUnsent is how many bytes of transfers may wait to be sent. Beyond that, only entities that the peer owns get new
// transfers, because the data would just go stale in the queue.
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

// hasSentAny reports whether at least one transfer of a link has had all its pieces sent.
func (s *transfers) hasSentAny(i linkID) bool {
	return s.last(i) != nil && s.byLink[i][0].parcel.IsSent()
}

// countSending returns how many links have a transfer with unsent pieces, not counting the links that are due.
func (s *transfers) countSending() (n int) {
	for i := range s.byLink {
		if s.links.all[i].turn&due == 0 && s.isSending(i) {
			n++
		}
	}
	return n
}

// areAllSent reports whether every piece of every transfer and description has been sent at least once.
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

// forget cancels the transfers of a link, and clears its flags.
func (s *transfers) forget(i linkID) {
	s.cancel(i, 0)
	s.states.clear(i)
}

// add posts the parcel of a link's new transfer, whose record was made for the newest packet.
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

// arrived yields and drops the transfers of a link, oldest first. It stops at the first transfer that has not arrived.
func (s *transfers) arrived(i linkID) iter.Seq[transfer] {
	return func(yield func(transfer) bool) {
		all := s.byLink[i]
		for len(all) > 0 && all[0].parcel.HasArrived() && yield(all[0]) {
			all = all[1:]
		}
		s.set(i, all)
	}
}

// dropFailed drops a link's first failed transfer and all later transfers, which build on it. It reports whether any
// transfer had failed.
func (s *transfers) dropFailed(i linkID) bool {
	failed := slices.IndexFunc(s.byLink[i], func(t transfer) bool { return t.parcel.HasFailed() })
	if failed >= 0 {
		s.cancel(i, failed)
		s.states[i] |= hasFailed
	}
	return failed >= 0
}

// cancel stops and drops the transfers of a link, except for the oldest kept transfers.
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

// cancelAll cancels every transfer. It is called when the visit ends.
func (s *transfers) cancelAll() {
	for i := range s.byLink {
		s.cancel(i, 0)
	}
}
