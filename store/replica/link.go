package replica

import (
	"github.com/entities/entities/internal/channel"
	"github.com/entities/entities/internal/ids"
)

// A link is what a peer knows of one slot that it sees, or that its client has yet to hear that it no longer does.
//
// The leaves that a client may lack are those that have changed since the link's acked tick. Each record has the present
// values of all of them, so any one that arrives brings the whole entity to its tick. Only two packets are followed,
// however many are under way: when the probe has its fate, the last takes its place.
type link struct {
	id          ids.ID
	acked       uint32 // a tick; it means nothing unless the link is unacked
	probe, last uint32 // packets that had a record of it, or 0
	audiences   audiences
	state       linkState
}

// A linkID is the place of a link among those of its peer.
type linkID = int32

type linkState uint16

const (
	seen    linkState = 1 << iota
	leaving           // it was seen, and the client may still have it
	died              // and that is why
	known             // a record of the slot has been sent
	fresh             // none has been since the entity came into sight

	unacked
	needsWhole
	needsLinks // the parent and the small personal blobs, which go together
	due        // a record is to be sent
	listed     // it is in the queue of the others
	parked     // it waits for pieces to be sent
	onPath     // it waits for its referents

	refers    // it has a view
	hasExtras // see extras
	isLarge   // its last record was too large for a packet
	marked    // during a change of sight
)

// links has those of one peer.
type links struct {
	all      []link
	free     []linkID
	bySlot   []linkID // an open hash table of places in all, plus one. Its length is a power of two
	leavers  int
	views    []view // beside all, as far as any link has needed one
	extras   map[linkID]*extras
	anyRefer bool // some link has had a view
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

// inSlot returns the link of a slot, or -1.
func (s *links) inSlot(slot uint32) linkID {
	if s.bySlot == nil {
		return -1
	}
	return s.bySlot[s.placeOf(slot)] - 1
}

// ofSeen returns the link of an entity that is in sight, or -1.
func (s *links) ofSeen(id ids.ID) linkID {
	if i := s.inSlot(id.Index()); i >= 0 && s.all[i].id == id && s.all[i].state&seen != 0 {
		return i
	}
	return -1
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
	s.all[i] = link{state: s.all[i].state & listed}
	s.free = append(s.free, i)
}

// markDirty has a record sent.
func (p *Peer) markDirty(i linkID) {
	l := &p.all[i]
	if l.state&unacked == 0 {
		l.state |= unacked
		l.acked = p.cleanAt
	}
	l.acked = min(l.acked, p.cleanAt)
	p.settled = min(p.settled, l.acked)
	p.enqueue(i)
}

// restart has an entity sent whole, or its leaving, whatever becomes of the records that are under way.
func (p *Peer) restart(i linkID) {
	p.cancelTransfers(i, 0)
	l := &p.all[i]
	l.probe, l.last = 0, 0
	l.state |= needsWhole
	p.markDirty(i)
}

// settle tells an unacked link what has become of its records.
func (p *Peer) settle(i linkID) {
	l := &p.all[i]
	if l.state&hasExtras != 0 && p.extras[i].transfers != nil {
		p.settleTransfers(i)
		return
	}
	for l.probe != 0 {
		fate, tick := p.sender.Fate(uint64(l.probe))
		if fate == channel.Pending {
			return
		}
		if fate == channel.Acked {
			p.confirm(i, l.probe, tick)
		}
		if l.probe != l.last {
			l.probe = l.last
			continue
		}
		l.probe, l.last = 0, 0
		if fate == channel.Lost {
			p.enqueue(i)
		}
		p.cleanUp(i)
	}
}

// confirm notes that the client has a record, which was made for a packet at a tick.
func (p *Peer) confirm(i linkID, packet uint32, tick uint64) {
	l := &p.all[i]
	l.acked = max(l.acked, uint32(tick-p.epoch))
	if l.state&needsWhole != 0 {
		l.state &^= needsWhole
		delete(p.disowned, i)
	}
	if l.state&needsLinks != 0 && packet >= p.views[i].changedAt {
		l.state &^= needsLinks
	}
}

// cleanUp is for a link that has no record under way.
func (p *Peer) cleanUp(i linkID) {
	switch l := &p.all[i]; {
	case l.state&due != 0:
	case l.state&leaving != 0:
		p.release(i)
	default:
		l.state &^= unacked
	}
}

func (p *Peer) release(i linkID) {
	if p.all[i].state&leaving != 0 {
		p.leavers--
	}
	delete(p.disowned, i)
	p.dequeue(i)
	p.remove(i)
}
