package peer

import (
	"cmp"
	"slices"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/net/encoded"
)

// A queue holds the links that are due, which means that a record of them must be sent. The urgent links go first, and
// then the others.
//
// A link is urgent while the peer owns its entity, and afterwards until the client has heard that the ownership has
// ended. Otherwise the client could own both its dead player and its new player at once.
//
// Each due link is either parked, or in the list urgent or others. The two lists may also hold links that are not due.
// Such a link is dropped when it reaches the front.
type queue struct {
	links          *links
	due            int
	urgent, others mem.Queue[linkID]
	parked         []linkID

	weight  func(ids.ID) float32
	credits sideTable[float32] // the sum of the weights that each link has gathered while it waited

	neglected int  // for how many ticks in a row the others have had no room
	hadTurn   bool // the others have had room in this tick
}

// A turn is a link's state in the queue.
type turn uint8

const (
	due      turn = 1 << iota
	listed        // the link is in queue.others
	parked        // the link waits for pieces to be sent or acked
	disowned      // the client may still believe that it owns the entity
)

// maxNeglect is for how many ticks in a row the urgent links may take all the room. Then the others go first.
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

// noteOwner is called when the peer gains or loses ownership of a link's entity. It makes the link urgent.
func (q *queue) noteOwner(i linkID, isOwned bool) {
	if !isOwned {
		q.links.all[i].turn |= disowned
	}
	q.urgent.Push(i)
}

// endUrgency notes that the client has heard whether it owns the link's entity.
func (q *queue) endUrgency(i linkID) { q.links.all[i].turn &^= disowned }

// park sets a due link aside until the next unpark.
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

// firstOther returns the next link to send that is not urgent, or none.
func (q *queue) firstOther() linkID {
	for q.others.Len() > 0 {
		if i := *q.others.First(); q.isReady(i) {
			return i
		}
		q.links.all[q.others.Pop()].turn &^= listed
	}
	return none
}

// eachOther calls send for each ready link in q.others, in order, until send returns false. It removes the links that
// it has passed from the list.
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

// noteTurn notes that the links that are not urgent have had room in this tick.
func (q *queue) noteTurn() { q.hadTurn = true }

// areOthersStarving reports whether the links that are not urgent have waited so long that they must go first.
func (q *queue) areOthersStarving() bool { return q.neglected >= maxNeglect && !q.hadTurn }

// beginTick is called once in each tick, after all due links have been added.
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

// sortByCredit adds the weight of each link in q.others to its credit, and sorts the list with the highest credit
// first.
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

// appendWeights appends the weight of each link. It limits how far the weights can differ, so that no link starves. For
// example, if the highest weight is 1024, a weight of 0.5 counts as 1, and a weight of 0 then counts as 1/8.
func (q *queue) appendWeights(weights []float32, links []linkID) []float32 {
	const (
		heaviest    = 1e30 // so that credits stay finite
		widestRatio = 1024 // the largest ratio between two positive weights
		zeroRatio   = 8    // a weight of 0 counts as the lightest positive weight divided by this
	)
	lightest, most := float32(heaviest), float32(0)
	for _, i := range links {
		// Marks a link that is leaving sight; it gets the highest weight, because its record is tiny.
		weight := float32(-1)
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
