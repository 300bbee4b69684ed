package replica

import (
	"math"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/net/wire"
)

type linkID int32

// unseen is in Peer.slots for a link that has no entity.
const unseen = math.MaxUint32

// A link is what a peer knows of one slot. It lasts from when an entity enters sight until the client has acked that the slot is empty.
//
// Each record that is sent for it has a revision, which grows. The client applies only one that is newer than
// its own, and a record is a delta against an image that the client is sure to have.
type link struct {
	id        ids.ID     // zero if the peer sees nothing in the slot
	image     *wire.Blob // what the client should have
	changedAt uint64     // the tick of the image's last change, other than in which references it may show
	since     uint64     // the earliest tick of which the client may lack something, or 0

	base      revision // the newest that the client has acked
	latest    uint64   // the revision of the last record; 0 before the first
	floor     uint64   // no record before this revision becomes the base, as the client may have passed it over
	transfers []*transfer

	flipped uint64 // the last round in which it entered or left sight
	slot    uint32
	sends   uint32 // how many records there have been; it may wrap

	dirty        bool // the image is yet to be sent, or to be sent again
	queued       bool
	listed       bool // in Peer.unsettled
	owned, fresh bool // fresh: it has a new entity or a new owner, and so needs a new image
}

// A mark is what a peer needs of a link to go through a new list of what it sees. It lies apart, since that happens in nearly every tick, for every link.
type mark struct {
	id            ids.ID // as in the link
	wanted        uint64 // the last round in which the game asked for it
	owned, refers bool   // as in the link; its image has references
}

// A revision is an image as it was sent.
type revision struct {
	*wire.Blob
	number uint64
	nth    uint32 // of the link's sends
}

// usableBase returns the base, unless the client may have let it go for newer images.
func (l *link) usableBase() revision {
	if l.sends-l.base.nth >= wire.MaxRevisions {
		return revision{}
	}
	return l.base
}

// acked notes that the client has applied a record of the given tick, or a later one.
func (l *link) acked(r revision, tick uint64) {
	if r.number < l.floor || r.number <= l.base.number {
		return
	}
	l.base.Release()
	l.base = r
	r.Hold()
	if r.number == l.latest && !l.dirty {
		l.since = 0
	} else {
		l.since = max(l.since, tick+1)
	}
}

// newLink returns that of a slot that has none.
func (p *Peer) newLink(slot uint32) linkID {
	i := linkID(len(p.links))
	if last := len(p.freeLinks) - 1; last >= 0 {
		i, p.freeLinks = p.freeLinks[last], p.freeLinks[:last]
	} else {
		p.links, p.marks, p.slots = append(p.links, link{}), append(p.marks, mark{}), append(p.slots, unseen)
	}
	p.links[i] = link{slot: slot, floor: p.flight.next(), listed: p.links[i].listed}
	p.index[slot] = i
	return i
}

// freeIfDone ends a link whose slot the client knows to be empty.
func (p *Peer) freeIfDone(i linkID) {
	if l := &p.links[i]; l.id.IsZero() && l.since == 0 && !l.queued && l.slot != unseen {
		delete(p.index, l.slot)
		*l = link{slot: unseen, floor: math.MaxUint64, listed: l.listed}
		p.freeLinks = append(p.freeLinks, i)
	}
}

// markDirty has the link's image sent.
func (p *Peer) markDirty(i linkID) {
	l := &p.links[i]
	if l.dirty = true; l.since == 0 || l.since > p.census.Tick {
		l.since = p.since
	}
	if !l.listed {
		l.listed, p.unsettled = true, append(p.unsettled, i)
	}
	p.enqueue(i)
}

func (p *Peer) enqueue(i linkID) {
	switch l := &p.links[i]; {
	case l.queued:
	case l.owned:
		l.queued = true
		p.urgent.push(i)
	default:
		l.queued = true
		p.others.push(i)
	}
}
