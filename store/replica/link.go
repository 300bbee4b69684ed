package replica

import (
	"github.com/entities/entities/internal/channel"
	"github.com/entities/entities/internal/ids"
)

// A link is what a peer knows of one slot that it sees, or that its client has yet to hear that it no longer does.
//
// The leaves that a client may lack are those that have changed since the link's baseline. Each record has the present
// values of all of them, so any one that arrives brings the whole entity to its tick. Only two packets are followed,
// however many are under way: when the probe has its fate, the last takes its place.
type link struct {
	id          ids.ID
	baseline    uint32 // the tick as of which the client is known to have the entity; it means nothing unless the link is unacked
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
	died              // it is leaving because it has died
	known             // a record of the slot has been sent
	fresh             // none has been since the entity came into sight

	unacked
	needsWhole
	needsView // the parent and the small personal blobs, which go together
	due       // a record is to be sent
	listed    // it is in the queue of the others
	parked    // it waits for pieces to be sent
	onPath    // it waits for its referents

	refers    // it has a view
	hasExtras // see extras
	isLarge   // its last record was too large for a packet
	marked    // during a change of sight
)

// markDirty has a record sent.
func (p *Peer) markDirty(i linkID) {
	l := &p.all[i]
	if l.state&unacked == 0 {
		l.state |= unacked
		l.baseline = p.cleanAt
	}
	l.baseline = min(l.baseline, p.cleanAt)
	p.settled = min(p.settled, l.baseline)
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
			p.noteAcked(i, l.probe, tick)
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

// noteAcked notes that the client has a record, which was made for a packet at a tick.
func (p *Peer) noteAcked(i linkID, packet uint32, tick uint64) {
	l := &p.all[i]
	l.baseline = max(l.baseline, uint32(tick-p.epoch))
	if l.state&needsWhole != 0 {
		l.state &^= needsWhole
		delete(p.disowned, i)
	}
	if l.state&needsView != 0 && packet >= p.views[i].changedAt {
		l.state &^= needsView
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
