package peer

import (
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/net/encoded"
)

// A link is a peer's state for one slot of the world. It exists while the peer sees the slot's entity, and afterwards
// until the client has heard that the entity is gone.
//
// A server has very many links. So the parts of a visit that need state for every link share this one struct of 24
// bytes. Each field is written by only one part.
type link struct {
	// Written by the ledger.
	id ids.ID
	// The tick as of which the client is known to have the entity; meaningful only while the link is unacked.
	baseline    uint32
	probe, last uint32 // the numbers of two packets that had a record of the link, or 0; see ledger
	state       linkState

	turn      turn              // written by the queue
	audiences encoded.Audiences // written by the visit
}

func (l *link) isSeen() bool { return l.state&seen != 0 }

// A sideTable holds a value for each link, for state that only some links need. It grows only as far as the highest
// link that has been set, and other links have the zero value.
type sideTable[T any] []T

func (t sideTable[T]) get(i linkID) (value T) {
	if int(i) < len(t) {
		return t[i]
	}
	return value
}

// at returns a pointer to a link's value, and grows the table if necessary.
func (t *sideTable[T]) at(i linkID) *T {
	*t = mem.Lengthen(*t, int(i)+1)
	return &(*t)[i]
}

func (t sideTable[T]) clear(i linkID) {
	if int(i) < len(t) {
		t[i] = *new(T)
	}
}

// A linkID is the index of a link in links.all.
type linkID = int32

// none is the linkID of no link.
const none linkID = -1

// links holds all the links of one visit, and finds them by slot. A slot has at most one link.
type links struct {
	all  []link
	free []linkID
	// bySlot is a hash table with linear probing, whose length is a power of two. An entry is a linkID plus 1, or 0 if
	// empty.
	bySlot []linkID
}

// home returns the index in bySlot at which the search for a slot begins.
func (s *links) home(slot uint32) int {
	const golden = 0x9e3779b9
	return int(uint64(slot*golden) * uint64(len(s.bySlot)) >> 32)
}

// placeOf returns the index in bySlot of the slot's entry, or of the empty entry where it would go.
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
	for i := range len(s.all) - 1 { // all of these links are in use, since grow is called only when none is free
		s.bySlot[s.placeOf(s.all[i].id.Index())] = linkID(i + 1)
	}
}

// remove frees a link. Later entries of the hash table move back into the hole, so that a search still finds them.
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
	s.all[i] = link{turn: s.all[i].turn & listed} // keep listed, because the queue may still hold this linkID
	s.free = append(s.free, i)
}
