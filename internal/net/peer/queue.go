package peer

import (
	"cmp"
	"slices"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/net/encoded"
)

// A queue has the links that are due to be sent, in order: the urgent ones, and then the others.
//
// A link is urgent while the peer owns it, and after that until the client has heard so. Otherwise the client would own
// both its dead player and its new one. Each link that is due is parked, or is in one of the two lists. Those may also
// have links that are not due, which are dropped when they come first.
type queue struct {
	links          *links
	due            int
	urgent, others mem.Queue[linkID]
	parked         []linkID

	weight  func(ids.ID) float32
	credits sideTable[float32] // the weights that each link has gathered while it waited

	neglected int  // ticks for which the others have waited without a turn
	hadTurn   bool // in this tick
}

// A turn is a link's state in the queue.
type turn uint8

const (
	due      turn = 1 << iota
	listed        // among the others
	parked        // it waits for pieces to be sent or acked
	disowned      // the client may still take the entity for its own
)

// maxNeglect is for how many ticks urgent links may take all the room.
const maxNeglect = 5

// add makes a link due.
func (q *queue) add(i linkID) {
	if l := &q.links.all[i]; l.turn&due == 0 {
		l.turn |= due
		q.due++
		q.list(i)
	}
}

func (q *queue) list(i linkID) {
	switch l := &q.links.all[i]; {
	case l.audiences&encoded.Owners != 0 || l.turn&disowned != 0:
		q.urgent.Push(i)
	case l.turn&listed == 0:
		l.turn |= listed
		q.others.Push(i)
	}
}

// remove undoes add.
func (q *queue) remove(i linkID) {
	if l := &q.links.all[i]; l.turn&due != 0 {
		l.turn &^= due | parked
		q.due--
	}
	q.credits.clear(i)
}

// noteOwner follows a change in whether the peer owns a link.
func (q *queue) noteOwner(i linkID, isOwned bool) {
	if !isOwned {
		q.links.all[i].turn |= disowned
	}
	q.urgent.Push(i)
}

// endUrgency notes that the client knows whether it owns a link.
func (q *queue) endUrgency(i linkID) { q.links.all[i].turn &^= disowned }

// park puts a link that is due aside, until unpark.
func (q *queue) park(i linkID) {
	q.links.all[i].turn |= parked
	q.parked = append(q.parked, i)
}

func (q *queue) unpark() {
	for _, i := range q.parked {
		if l := &q.links.all[i]; l.turn&parked != 0 {
			l.turn &^= parked
			q.list(i)
		}
	}
	q.parked = q.parked[:0]
}

func (q *queue) isReady(i linkID) bool { return q.links.all[i].turn&(due|parked) == due }

// firstUrgent returns the urgent link that is to be sent next, or none.
func (q *queue) firstUrgent() linkID {
	for ; q.urgent.Len() > 0; q.urgent.Pop() {
		if i := *q.urgent.First(); q.isReady(i) {
			return i
		}
	}
	return none
}

// firstOther returns the link that is to be sent next of the others, or none.
func (q *queue) firstOther() linkID {
	for q.others.Len() > 0 {
		if i := *q.others.First(); q.isReady(i) {
			return i
		}
		q.links.all[q.others.Pop()].turn &^= listed
	}
	return none
}

// eachOther offers the others that are ready to a function, in order, until that declines to send one.
func (q *queue) eachOther(send func(i linkID, l *link) bool) {
	done := 0
	for _, i := range q.others.All() {
		l := &q.links.all[i]
		if l.turn&(due|parked) == due && !send(i, l) {
			break
		}
		l.turn &^= listed
		done++
	}
	q.others.Drop(done)
}

// noteTurn notes that the others have had room in this tick.
func (q *queue) noteTurn() { q.hadTurn = true }

// areOthersStarving reports whether they are to go before the urgent links.
func (q *queue) areOthersStarving() bool { return q.neglected >= maxNeglect && !q.hadTurn }

// beginTick is called once in each, when all that is due has been added.
func (q *queue) beginTick(w *workspace) {
	q.neglected++
	if q.hadTurn {
		q.neglected = 0
	}
	q.hadTurn = false
	if q.weight != nil {
		q.sortByCredit(w)
	}
}

// sortByCredit adds each link's weight to its credit, and puts those with the most first.
func (q *queue) sortByCredit(w *workspace) {
	q.others.DeleteFunc(func(i linkID) bool {
		if !q.isReady(i) {
			q.links.all[i].turn &^= listed
		}
		return !q.isReady(i)
	})
	waiting := q.others.All()
	q.credits = mem.Lengthen(q.credits, len(q.links.all))
	w.weights = q.appendWeights(w.weights[:0], waiting)
	for n, i := range waiting {
		q.credits[i] += w.weights[n]
	}
	slices.SortStableFunc(waiting, func(a, b linkID) int { return cmp.Compare(q.credits[b], q.credits[a]) })
}

// appendWeights appends the weights of some links, within bounds that let none starve.
func (q *queue) appendWeights(weights []float32, links []linkID) []float32 {
	const (
		heaviest    = 1e30 // so that credits stay finite
		widestRatio = 1024 // between two weights above 0
		zeroRatio   = 8    // between the lightest of those and 0
	)
	lightest, most := float32(heaviest), float32(0)
	for _, i := range links {
		weight := float32(-1) // for one that is leaving, whose record is tiny
		if q.links.all[i].isSeen() {
			weight = q.weight(q.links.all[i].id)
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
