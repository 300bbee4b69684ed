package replica

import (
	"sync"

	"github.com/entities/entities/internal/channel"
	"github.com/entities/entities/internal/ids"
)

// A workspace is the working memory of one call of Next. Peers share a few, rather than keep one each.
type workspace struct {
	// For a sync.
	reshaped, changed []linkID // by what the encoded world has found
	toReview          []linkID
	audienceChanges   []linkID
	audiences         []audiences // beside the links
	weights           []float32
	flipped           map[ids.ID]bool

	viewer
	packer
}

var workspaces = sync.Pool{New: func() any {
	w := &workspace{flipped: map[ids.ID]bool{}}
	w.init()
	return w
}}

// flip notes that an entity has entered or left sight, so that the references to it change.
func (w *workspace) flip(p *Peer, id ids.ID) {
	if p.anyRefer {
		w.flipped[id] = true
	}
}

// reviewLater has the view of a link worked out, once the sight is settled.
func (w *workspace) reviewLater(p *Peer, i linkID) {
	if p.hasSecrets(i) {
		w.toReview = append(w.toReview, i)
	}
}

func (p *Peer) hasSecrets(i linkID) bool { return p.server.summaries[p.all[i].id.Index()].hasSecrets }

func (p *Peer) needsSync() bool { return p.synced != p.server.tick || p.isNew || p.hasLoss }

// sync brings the links up to date with the acks, the encoded world and the sight.
//
// Changes are judged by the old sight before the new one is applied. So a client cannot tell from a record that a
// reference has gone from one hidden entity to another.
func (p *Peer) sync(w *workspace) {
	ew := &p.server.encodedWorld
	if p.synced == 0 {
		p.epoch = ew.tick - 1
		p.synced = p.epoch
		p.catalog = p.server.catalog
	}
	isNewTick := p.synced != ew.tick
	w.isNewTick = isNewTick
	p.cleanAt = uint32(min(p.synced, ew.tick-1) - p.epoch)
	p.abandonPath()
	p.sender.Expire(ew.tick)
	p.scan(w)
	for _, i := range w.changed {
		p.review(w, i, true)
	}
	for _, i := range w.reshaped {
		p.reshape(w, i)
	}
	hasCaughtUp := isNewTick && p.isAhead
	mayCoverMore := ew.widenedAt > p.synced && (p.isMissing || p.revealed != nil)
	if p.isNew || hasCaughtUp || mayCoverMore {
		p.look(w)
	}
	p.reviewAll(w)
	p.forgetLeavers()
	p.synced = ew.tick
	if isNewTick {
		p.beginTick()
	}
	p.unpark()
	if isNewTick {
		p.beginTurn(w)
	}
}

// beginTick is called once in each, when the sight is settled.
func (p *Peer) beginTick() {
	p.recent.expire(uint32(p.server.tick - p.epoch))
	if p.mail != nil {
		p.postLetters()
	}
	if p.inputs != nil {
		p.expireTickets()
	}
}

// scan tells each link of the fates of its records, and of what has changed.
func (p *Peer) scan(w *workspace) {
	w.reshaped, w.changed = w.reshaped[:0], w.changed[:0]
	changedAt, synced := p.server.changedAt, p.synced
	p.settled = uint32(p.server.tick - p.epoch)
	for i := range p.all {
		l := &p.all[i]
		if l.state&unacked != 0 {
			p.settle(linkID(i))
			if l.state&unacked != 0 {
				p.settled = min(p.settled, l.baseline)
			}
		}
		if l.state&seen != 0 && changedAt[l.id.Index()] > synced {
			p.notice(w, linkID(i))
		}
	}
	p.sender.Forget()
	p.oldest = p.sender.Resolved() + 1
	p.hasLoss = false
}

func (p *Peer) notice(w *workspace, i linkID) {
	l := &p.all[i]
	s, e := &p.server.summaries[l.id.Index()], &p.server.entities[l.id.Index()]
	if s.shapedAt > p.synced {
		w.reshaped = append(w.reshaped, i)
		return
	}
	if s.publicAt > p.synced {
		p.markDirty(i)
	}
	if !s.hasSecrets || e.secretAt <= p.synced {
		return
	}
	w.changed = append(w.changed, i)
	for b, f := range e.kind.blobs {
		if !f.isPersonal && e.kind.gates[b]&l.audiences != 0 && e.cells[b].changedAt > p.synced {
			p.markDirty(i)
		}
	}
}

// reshape is for a link whose entity has died, been switched or become another type.
func (p *Peer) reshape(w *workspace, i linkID) {
	l := &p.all[i]
	e := p.server.find(l.id)
	if e == nil || e.bornAt > p.synced {
		p.depart(w, i, died)
		p.isMissing = true
		return
	}
	l.audiences &= owners // the other bits are those of its former kind
	p.isNew = p.isNew || p.revealed != nil || e.isOff
	p.dropView(i)
	p.restart(i)
	w.reviewLater(p, i)
}

// maxLeavers is how many entities that have left sight a peer remembers for a client that has fallen silent.
const maxLeavers = 4096

// forgetLeavers bounds the memory for such a client. In place of each leaving, it will hear that all is sent anew.
func (p *Peer) forgetLeavers() {
	if p.leavers <= maxLeavers || p.server.tick <= max(p.sender.HeardAt, p.epoch)+channel.MaxTicks {
		return
	}
	p.sweep = p.sender.Newest() + 1
	for i := range p.all {
		switch state := p.all[i].state; {
		case state&leaving != 0:
			p.release(linkID(i))
		case state&seen != 0:
			p.restart(linkID(i))
		}
	}
}
