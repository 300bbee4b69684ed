package replica

import (
	"encoding/binary"

	"github.com/entities/entities/internal/track"
)

// An entity that is new to a client is sent after its referents: its parent, and the entities that it names. So its
// OnAdd hooks find those set. The peer goes through them depth first, along a path that may outlast a packet.

// A step is a link on the path. Its referents are those from a position on.
type step struct {
	link        linkID
	first, next int
}

// beginStep puts a link on the path, with the entities that it names and its parent.
func (p *Peer) beginStep(w *workspace, i linkID) {
	p.all[i].state |= onPath
	p.path = append(p.path, step{i, len(p.referents), len(p.referents)})
	if p.all[i].state&refers == 0 {
		return
	}
	v := &w.viewer
	v.turnTo(p, i)
	v.treePlace()
	for _, f := range v.entity.kind.personal {
		v.bytes(f)
	}
	p.referents = append(p.referents, v.referents...)
}

// awaited returns a referent of the last link on the path that the client has to get first, or -1.
func (p *Peer) awaited() linkID {
	s := &p.path[len(p.path)-1]
	for ; s.next < len(p.referents); s.next++ {
		i := p.referents[s.next]
		state := p.all[i].state
		isSent := p.lastTransfer(i) != nil && (len(p.extras[i].transfers) > 1 || !p.isSending(i))
		if state&(fresh|onPath) == fresh && !isSent {
			return i
		}
	}
	return -1
}

func (p *Peer) endStep() {
	s := p.path[len(p.path)-1]
	p.all[s.link].state &^= onPath
	p.path = p.path[:len(p.path)-1]
	p.referents = p.referents[:s.first]
	if len(p.path) == 0 {
		p.path = track.Fitted(p.path, 0)
		p.referents = track.Fitted(p.referents, 0)
	}
}

func (p *Peer) abandonPath() {
	for len(p.path) > 0 {
		p.endStep()
	}
}

// parkPath is for a path that has come to a referent whose pieces are not sent yet.
func (p *Peer) parkPath() {
	for _, s := range p.path {
		p.park(s.link)
	}
	p.abandonPath()
}

// sendReferentsThatFit sends the referents of an owned entity, but leaves room for that.
func (p *Peer) sendReferentsThatFit(w *workspace, i linkID) {
	w.record = p.appendRecord(w.record[:0], w, i, new(recordContext))
	kept := len(w.record) + binary.MaxVarintLen32 // the step to its slot may be longer
	if kept > w.room() && kept <= w.half {        // it waits for the next packet
		return
	}
	if kept > w.room() { // it goes in pieces
		kept = 0
	}
	p.abandonPath()
	w.limit -= kept
	p.beginStep(w, i)
	for fits := true; fits && (len(p.path) > 1 || p.awaited() >= 0); {
		last := &p.path[len(p.path)-1]
		switch next := p.awaited(); {
		case next < 0:
			fits = p.send(w, last.link)
			p.endStep()
		case p.isReady(next) && !p.isSending(next):
			p.beginStep(w, next)
		default:
			last.next++ // that one goes in pieces, and is not waited for
		}
	}
	p.abandonPath()
	w.limit += kept
}
