package peer

import (
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/net/channel"
	"github.com/entities/entities/internal/net/encoded"
	"github.com/entities/entities/internal/net/wire"
)

// A ledger knows what the client has of each link, and has a record sent of whatever it may lack.
//
// The leaves that a client may lack are those that have changed since the link's baseline. Each record has the present
// values of all of them, so any one that arrives brings the whole entity to its tick. A link follows only two packets,
// however many are under way: when the probe has its fate, the last takes its place.
//
// A link that is unacked is due in the queue, or has a probe or a transfer under way. The ledger counts ticks from the
// visit's epoch, so that they fit a link.
type ledger struct {
	links     *links
	queue     *queue
	transfers *transfers
	sender    *channel.Sender
	epoch     uint64

	cleanAt uint32            // the client has each entity as of this tick, unless its link is unacked
	settled uint32            // the client has every entity as of this tick
	oldest  uint64            // the first packet of the visit whose fate the links have not been told
	hasLoss bool              // an ack has shown a loss that the links have not been told of
	viewAt  sideTable[uint32] // of the links that need their view sent: the first packet that has it as it is
	leavers int               // how many links are hidden or dead
	sweep   uint64            // see wire.Header; 0 once it is acked
}

// A linkState says why there is a link, and what the client may lack of it. That of a free link is 0.
type linkState uint8

const (
	seen   linkState = 1 << iota
	hidden           // it has left sight, and the client may still have it
	dead             // likewise, because it has died

	unacked
	needsWhole // all of the entity, or its leaving
	needsView  // the parent and the small personal blobs, which go together
	everSent   // a record of the slot has been sent
	fresh      // none has been since the entity came into sight
)

// enter brings an entity into sight, and returns its link.
func (g *ledger) enter(id ids.ID) linkID {
	i := g.links.inSlot(id.Index())
	if i == none {
		i = g.links.add(id)
	} else {
		g.leavers--
	}
	l := &g.links.all[i]
	l.id = id
	l.state = l.state&^(hidden|dead) | seen | fresh
	g.restart(i)
	return i
}

// leave takes an entity out of sight, as hidden or dead.
func (g *ledger) leave(i linkID, reason linkState) {
	l := &g.links.all[i]
	l.state = l.state&^(seen|fresh|needsView) | reason
	g.leavers++
	if l.state&everSent == 0 {
		g.release(i)
	} else {
		g.restart(i)
	}
}

// markDirty has a record sent.
func (g *ledger) markDirty(i linkID) {
	l := &g.links.all[i]
	if l.state&unacked == 0 {
		l.state |= unacked
		l.baseline = g.cleanAt
	}
	l.baseline = min(l.baseline, g.cleanAt)
	g.settled = min(g.settled, l.baseline)
	g.queue.add(i)
}

// markView has a record sent, and the link's view with each until one from now on is acked.
func (g *ledger) markView(i linkID) {
	*g.viewAt.at(i) = uint32(g.sender.Newest() + 1)
	g.links.all[i].state |= needsView
	g.markDirty(i)
}

// restart has an entity sent whole, or its leaving, whatever becomes of the records that are under way.
func (g *ledger) restart(i linkID) {
	g.transfers.cancel(i, 0)
	l := &g.links.all[i]
	l.probe, l.last = 0, 0
	l.state |= needsWhole
	g.markDirty(i)
}

// baselineOf returns a link's, as a tick of the world.
func (g *ledger) baselineOf(l *link) uint64 { return g.epoch + uint64(l.baseline) }

// noteSent notes that the newest packet has a link's record.
func (g *ledger) noteSent(i linkID) {
	l := &g.links.all[i]
	l.last = uint32(g.sender.Newest())
	if l.probe == 0 {
		l.probe = l.last
	}
	l.state = l.state&^fresh | everSent
	g.queue.remove(i)
}

// noteTransfer notes that a link's record has become a transfer.
func (g *ledger) noteTransfer(i linkID) {
	l := &g.links.all[i]
	l.probe, l.last = 0, 0
	l.state |= everSent
	g.queue.remove(i)
}

func (g *ledger) addTo(h *wire.Header) {
	h.Oldest = g.oldest
	h.Settled = g.settledTick()
	if g.sweep != 0 {
		h.Sections |= wire.HasSweep
		h.Sweep = g.sweep
	}
}

// takeAck tells the sender. The links hear of it at the next settle.
func (g *ledger) takeAck(ack *channel.Ack, now uint64) {
	g.hasLoss = g.sender.Take(ack, now) || g.hasLoss
	if n := len(ack.Taken); n > 0 && ack.Taken[n-1].Last >= g.sweep {
		g.sweep = 0
	}
}

// settle tells each link what has become of its records. The sender's clock showed origin at the epoch. So as to go
// through the links only once, settle also appends to a list those that are seen, and whose slots have changed since the
// tick at which they were synced.
func (g *ledger) settle(changed []linkID, w *encoded.World, synced, origin uint64) []linkID {
	tick, changedAt := w.Tick(), w.ChangedAt()
	g.sender.Expire(origin + tick - g.epoch)
	g.cleanAt = uint32(min(synced, tick-1) - g.epoch)
	g.settled = uint32(tick - g.epoch)
	for i := range g.links.all {
		l := &g.links.all[i]
		if l.state&unacked != 0 {
			g.settleLink(linkID(i), l, origin)
		}
		if l.isSeen() && changedAt[l.id.Index()] > synced {
			changed = append(changed, linkID(i))
		}
	}
	g.sender.Forget()
	g.oldest = max(g.oldest, g.sender.Resolved()+1)
	g.hasLoss = false
	return changed
}

func (g *ledger) settleLink(i linkID, l *link, origin uint64) {
	if g.transfers.has(i) {
		g.settleTransfers(i)
	}
	for l.probe != 0 {
		fate, sentAt := g.sender.Fate(uint64(l.probe))
		if fate == channel.Pending {
			break
		}
		if fate == channel.Acked {
			g.noteAcked(i, l.probe, uint32(sentAt-origin))
		}
		if l.probe != l.last {
			l.probe = l.last
			continue
		}
		l.probe, l.last = 0, 0
		if fate == channel.Lost {
			g.queue.add(i)
		}
		g.cleanUp(i)
	}
	if l.state&unacked != 0 {
		g.settled = min(g.settled, l.baseline)
	}
}

func (g *ledger) settleTransfers(i linkID) {
	for t := range g.transfers.arrived(i) {
		g.noteAcked(i, t.packet, uint32(t.tick-g.epoch))
		g.links.all[i].state &^= fresh
	}
	if g.transfers.dropFailed(i) {
		g.queue.add(i)
	} else if g.transfers.last(i) == nil {
		g.cleanUp(i)
	}
}

// noteAcked notes that the client has a record, which was made for a packet at a tick.
func (g *ledger) noteAcked(i linkID, packet, tick uint32) {
	l := &g.links.all[i]
	l.baseline = max(l.baseline, tick)
	if l.state&needsWhole != 0 {
		l.state &^= needsWhole
		g.queue.endUrgency(i)
	}
	if l.state&needsView != 0 && packet >= g.viewAt[i] {
		l.state &^= needsView
	}
}

// cleanUp is for a link that has no record under way.
func (g *ledger) cleanUp(i linkID) {
	switch l := &g.links.all[i]; {
	case l.turn&due != 0:
	case !l.isSeen():
		g.release(i)
	default:
		l.state &^= unacked
	}
}

// release frees the link of an entity that has left sight.
func (g *ledger) release(i linkID) {
	g.leavers--
	g.queue.endUrgency(i)
	g.queue.remove(i)
	g.links.remove(i)
}

// maxLeavers is how many entities that have left sight a peer remembers for a client that has fallen silent.
const maxLeavers = 4096

// forgetLeavers bounds the memory for such a client. In place of each leaving, it will hear that all is sent anew.
func (g *ledger) forgetLeavers(silentFor uint64) {
	if g.leavers <= maxLeavers || silentFor <= channel.MaxTicks {
		return
	}
	g.sweep = g.sender.Newest() + 1
	for i := range g.links.all {
		switch state := g.links.all[i].state; {
		case state&(hidden|dead) != 0:
			g.release(linkID(i))
		case state&seen != 0:
			g.restart(linkID(i))
		}
	}
}

// settledTick returns the tick of the world as of which the client has every entity, or 0.
func (g *ledger) settledTick() uint64 {
	if g.settled == 0 {
		return 0
	}
	return g.epoch + uint64(g.settled)
}
