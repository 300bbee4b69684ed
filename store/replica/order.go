package replica

import (
	"cmp"
	"slices"

	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/track"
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

// A step is a link on the path. Its referents are those from a position on.
type step struct {
	link        linkID
	first, next int
}

// maxNeglect is for how many ticks owned entities may take all the room.
const maxNeglect = 5

// Prioritize gives each entity a weight, for the ticks whose packets cannot hold all the news. An entity's share of the
// records then follows its weight, though one with a weight of 0 or NaN still does not starve. Owned entities go first.
//
// Next calls the function once in a tick for each entity with news. It may run beside the game's systems only if the
// function can. A nil function gives each entity 1.
func (p *Peer) Prioritize(weight func(store.ID) float32) { p.weight = weight }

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

// firstOther is that for the others.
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

// sortByCredit adds each link's weight to its credit, and puts those with the most first.
func (p *Peer) sortByCredit(w *workspace) {
	p.others.DeleteFunc(func(i linkID) bool {
		if !p.isReady(i) {
			p.all[i].state &^= listed
		}
		return !p.isReady(i)
	})
	queue := p.others.All()
	p.credits = mem.Lengthen(p.credits, len(p.all))
	w.weights = p.appendWeights(w.weights[:0], queue)
	for n, i := range queue {
		p.credits[i] += w.weights[n]
	}
	slices.SortStableFunc(queue, func(a, b linkID) int { return cmp.Compare(p.credits[b], p.credits[a]) })
}

// appendWeights appends those of some links, within bounds that let none starve.
func (p *Peer) appendWeights(weights []float32, links []linkID) []float32 {
	const (
		heaviest    = 1e30 // so that credits stay finite
		widestRatio = 1024 // between two weights above 0
		zeroRatio   = 8    // between the lightest of those and 0
	)
	lightest, most := float32(heaviest), float32(0)
	for _, i := range links {
		weight := float32(-1) // for one that is leaving, whose record is tiny
		if p.all[i].state&seen != 0 {
			weight = p.weight(store.ID(p.all[i].id))
			if weight > 0 {
				weight = min(weight, heaviest)
				lightest, most = min(lightest, weight), max(most, weight)
			} else {
				weight = 0
			}
		}
		weights = append(weights, weight)
	}
	if most == 0 {
		lightest, most = 1, 1
	}
	lightest = max(lightest, most/widestRatio)
	for n, weight := range weights {
		switch {
		case weight < 0:
			weights[n] = most
		case weight == 0:
			weights[n] = lightest / zeroRatio
		default:
			weights[n] = max(weight, lightest)
		}
	}
	return weights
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
	v.kin()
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

// parkPath is for one that has come to a referent whose pieces are not sent yet.
func (p *Peer) parkPath() {
	for _, s := range p.path {
		p.park(s.link)
	}
	p.abandonPath()
}
