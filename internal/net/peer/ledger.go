package peer

import (
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/net/channel"
	"github.com/entities/entities/internal/net/encoded"
	"github.com/entities/entities/internal/net/wire"
)

// A ledger tracks what the client has of each link, and queues a record for whatever the client may lack.
//
// The client may lack the leaves that have changed since the link's baseline. Each record has the current values of all
// those leaves, so any one record that arrives brings the whole entity up to the record's tick. A link therefore tracks
// only two packets, however many are in flight: probe, whose ack it waits for, and last, the newest. Once probe is
// acked or lost, last becomes the new probe.
//
// An unacked link is always due in the queue, or has a probe or a transfer in flight. The ledger counts ticks from the
// visit's epoch, so that they fit in the 32 bits of a link's baseline.
type ledger struct {
	links     *links
	queue     *queue
	transfers *transfers
	sender    *channel.Sender
	epoch     uint64

	cleanAt uint32            // the client has an entity as of this tick, unless the entity's link is unacked
	settled uint32            // the client has every entity as of this tick
	oldest  uint64            // the first packet of the visit whose fate settle has not yet applied to the links
	hasLoss bool              // an ack has shown a loss that settle has not yet applied to the links
	viewAt  sideTable[uint32] // for a link with needsView: the first packet that can have the current view
	leavers int               // how many links are hidden or dead
	sweep   uint64            // see wire.Header.Sweep; 0 again once the client has acked it
}

// A linkState says why a link exists, and what the client may lack of its entity. A free link has the state 0.
type linkState uint8

const (
	seen   linkState = 1 << iota
	hidden           // the entity has left sight, and the client may still have it
	dead             // the entity has died, and the client may still have it

	unacked
	needsWhole // the client needs a whole record, or the news that the entity has left
	needsView  // the client needs the parent and the small personal blobs, which are sent together
	everSent   // a record of the slot has been sent
	fresh      // no record has been sent since the entity came into sight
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

// leave takes an entity out of sight. reason is hidden or dead.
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

// markDirty marks a link as unacked, and queues a record for it.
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

// markView queues a record for a link. Each record of the link then includes the view, until one of them is acked.
func (g *ledger) markView(i linkID) {
	*g.viewAt.at(i) = uint32(g.sender.Newest() + 1)
	g.links.all[i].state |= needsView
	g.markDirty(i)
}

// restart queues a whole record for a link, or the news that its entity has left. Acks for the link's records that are
// already in flight are ignored.
func (g *ledger) restart(i linkID) {
	g.transfers.cancel(i, 0)
	l := &g.links.all[i]
	l.probe, l.last = 0, 0
	l.state |= needsWhole
	g.markDirty(i)
}

// baselineOf returns a link's baseline as a tick of the world.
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

// takeAck passes an ack to the sender. The links are updated at the next settle.
func (g *ledger) takeAck(ack *channel.Ack, now uint64) {
	g.hasLoss = g.sender.Take(ack, now) || g.hasLoss
	if n := len(ack.Taken); n > 0 && ack.Taken[n-1].Last >= g.sweep {
		g.sweep = 0
	}
}

// settle applies the acks and losses so far to every link. origin is the time on the sender's clock at the epoch.
//
// To save a second pass over the links, settle also appends to changed each seen link whose slot has changed after the
// tick synced, and returns that list.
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

// noteAcked notes that the client has the link's record that was made for the given packet and tick.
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

// cleanUp is called for a link that has no record in flight. Unless the link is due, the client is up to date: cleanUp
// then clears unacked, or frees the link if its entity has left sight.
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

// maxLeavers is how many hidden or dead links a peer keeps for a client that has stopped acking.
const maxLeavers = 4096

// forgetLeavers bounds the memory for a client that has been silent for more than channel.MaxTicks. If there are more
// than maxLeavers hidden or dead links, it frees them all and starts a sweep: the client is told to drop what it has,
// and every entity in sight is sent whole again.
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
