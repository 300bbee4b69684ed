package peer

import (
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/net/encoded"
)

// A link is what a peer knows of one slot that it sees, or that its client has yet to hear that it no longer does.
// A server has very many, so the parts of a visit that every link concerns share one of 24 bytes. Each field is written
// by one part only.
type link struct {
	// The ledger's.
	id          ids.ID
	baseline    uint32 // the tick as of which the client is known to have the entity; it means nothing unless the link is unacked
	probe, last uint32 // packets that had a record of it, or 0
	state       linkState

	turn      turn              // the queue's
	audiences encoded.Audiences // the visit's
}

func (l *link) isSeen() bool { return l.state&seen != 0 }

// A sideTable has a value for each link, for a part that concerns only some. It grows as far as any is set.
type sideTable[T any] []T

func (t sideTable[T]) get(i linkID) (value T) {
	if int(i) < len(t) {
		return t[i]
	}
	return value
}

// at returns where to set the value of a link.
func (t *sideTable[T]) at(i linkID) *T {
	*t = mem.Lengthen(*t, int(i)+1)
	return &(*t)[i]
}

func (t sideTable[T]) clear(i linkID) {
	if int(i) < len(t) {
		t[i] = *new(T)
	}
}

// A linkID is the place of a link among those of its peer.
type linkID = int32

// none is the linkID of no link.
const none linkID = -1

// links has all the links of one visit, and finds them by slot. No slot has two.
type links struct {
	all    []link
	free   []linkID
	bySlot []linkID // an open hash table of places in all, plus one. Its length is a power of two
}

// home returns the place in bySlot where the search for a slot begins.
func (s *links) home(slot uint32) int {
	const golden = 0x9e3779b9
	return int(uint64(slot*golden) * uint64(len(s.bySlot)) >> 32)
}

// placeOf returns the place in bySlot that has the link of a slot, or the empty one where it would go.
func (s *links) placeOf(slot uint32) int {
	at := s.home(slot)
	for s.bySlot[at] != 0 && s.all[s.bySlot[at]-1].id.Index() != slot {
		at = (at + 1) & (len(s.bySlot) - 1)
	}
	return at
}

// inSlot returns the link of a slot, or none.
func (s *links) inSlot(slot uint32) linkID {
	if s.bySlot == nil {
		return none
	}
	return s.bySlot[s.placeOf(slot)] - 1
}

// ofSeen returns the link of an entity that is in sight, or none.
func (s *links) ofSeen(id ids.ID) linkID {
	if i := s.inSlot(id.Index()); i != none && s.all[i].id == id && s.all[i].isSeen() {
		return i
	}
	return none
}

// add returns a new link for a slot that has none.
func (s *links) add(id ids.ID) linkID {
	if len(s.free) == 0 {
		s.grow()
	}
	i := s.free[len(s.free)-1]
	s.free = s.free[:len(s.free)-1]
	s.all[i].id = id
	s.bySlot[s.placeOf(id.Index())] = i + 1
	return i
}

// grow adds a free link. It leaves less spare room than append would, since a server has many peers.
func (s *links) grow() {
	if n := len(s.all); n == cap(s.all) {
		s.all = append(make([]link, 0, n+n/16+4), s.all...)
	}
	s.free = append(s.free, linkID(len(s.all)))
	s.all = append(s.all, link{})
	if len(s.all) <= len(s.bySlot)*3/4 {
		return
	}
	s.bySlot = make([]linkID, max(8, 2*len(s.bySlot)))
	for i := range len(s.all) - 1 { // none of those is free
		s.bySlot[s.placeOf(s.all[i].id.Index())] = linkID(i + 1)
	}
}

// remove frees a link. Any later ones in the table that have been pushed past its place move up.
func (s *links) remove(i linkID) {
	mask := len(s.bySlot) - 1
	hole := s.placeOf(s.all[i].id.Index())
	for at := (hole + 1) & mask; s.bySlot[at] != 0; at = (at + 1) & mask {
		home := s.home(s.all[s.bySlot[at]-1].id.Index())
		if (at-home)&mask >= (at-hole)&mask {
			s.bySlot[hole] = s.bySlot[at]
			hole = at
		}
	}
	s.bySlot[hole] = 0
	s.all[i] = link{turn: s.all[i].turn & listed} // since the queue may still have its number
	s.free = append(s.free, i)
}
