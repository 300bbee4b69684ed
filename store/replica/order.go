package replica

import (
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/store"
)

// waiting has the links that are due, in the order in which they will be sent. Its lists may also have others.
type waiting struct {
	due            int
	urgent, others mem.Queue[linkID] // the first are the owned ones
	parked         []linkID
	// disowned has the links that the client may still take for its own. They are as urgent as those that are, or it
	// would own both its dead player and its new one.
	disowned map[linkID]bool

	weight  func(store.ID) float32
	credits []float32 // beside the links: the weights that each has gathered while it waited

	neglected int  // ticks for which the others have waited without a turn
	hadTurn   bool // in this tick

	path      []step   // links that wait for their referents, each for the next
	referents []linkID // of all those
}

// maxNeglect is for how many ticks owned entities may take all the room.
const maxNeglect = 5

// enqueue makes a link due.
func (p *Peer) enqueue(i linkID) {
	if l := &p.all[i]; l.state&due == 0 {
		l.state |= due
		p.due++
		p.list(i)
	}
}

func (p *Peer) list(i linkID) {
	switch l := &p.all[i]; {
	case l.audiences&owners != 0, len(p.disowned) > 0 && p.disowned[i]:
		p.urgent.Push(i)
	case l.state&listed == 0:
		l.state |= listed
		p.others.Push(i)
	}
}

// disown is for a link that the peer has owned until now.
func (p *Peer) disown(i linkID) {
	if p.disowned == nil {
		p.disowned = map[linkID]bool{}
	}
	p.disowned[i] = true
	p.urgent.Push(i)
}

// dequeue undoes enqueue.
func (p *Peer) dequeue(i linkID) {
	if l := &p.all[i]; l.state&due != 0 {
		l.state &^= due | parked
		p.due--
	}
	if int(i) < len(p.credits) {
		p.credits[i] = 0
	}
}

// park puts a link that is due aside, until pieces have been sent.
func (p *Peer) park(i linkID) {
	p.all[i].state |= parked
	p.parked = append(p.parked, i)
}

func (p *Peer) unpark() {
	for _, i := range p.parked {
		if l := &p.all[i]; l.state&parked != 0 {
			l.state &^= parked
			p.list(i)
		}
	}
	p.parked = p.parked[:0]
}

func (p *Peer) isReady(i linkID) bool { return p.all[i].state&(due|parked) == due }

// firstUrgent returns the owned link that is to be sent next, or -1.
func (p *Peer) firstUrgent() linkID {
	for ; p.urgent.Len() > 0; p.urgent.Pop() {
		if i := *p.urgent.First(); p.isReady(i) {
			return i
		}
	}
	return -1
}

// firstOther returns the link that is to be sent next of those that are not owned, or -1.
func (p *Peer) firstOther() linkID {
	for p.others.Len() > 0 {
		if i := *p.others.First(); p.isReady(i) {
			return i
		}
		p.all[p.others.Pop()].state &^= listed
	}
	return -1
}

// beginTurn is called once in each tick.
func (p *Peer) beginTurn(w *workspace) {
	p.neglected++
	if p.hadTurn {
		p.neglected = 0
	}
	p.hadTurn = false
	if p.weight != nil {
		p.sortByCredit(w)
	}
}
