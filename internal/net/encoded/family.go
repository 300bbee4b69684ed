package encoded

import (
	"math"
	"sort"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/net/wire"
	"github.com/entities/entities/internal/world"
)

// A family follows the tree of a server's world.
type family struct {
	places           []place // by slot
	round            uint64
	families         []ids.Family
	children, former []ids.ID // all that have a parent, in this round and in the last
	moved            []ids.ID
	ranks            []int64 // of the children in hand
	ranking          ranking
}

type place struct {
	wire.TreePlace
	child ids.ID
	round uint64 // the last in which it had a parent
}

func (f *family) of(id ids.ID) wire.TreePlace {
	if uint(id.Index()) < uint(len(f.places)) && f.places[id.Index()].child == id {
		return f.places[id.Index()].TreePlace
	}
	return wire.TreePlace{}
}

// update returns the entities whose places have changed. Some may be dead.
func (f *family) update(w *world.World) []ids.ID {
	f.round++
	f.moved = f.moved[:0]
	f.former, f.children = f.children, f.former
	f.families, f.children = w.AppendFamilies(f.families[:0], f.children[:0])
	rest := f.children
	for _, one := range f.families {
		f.rank(one.Parent, rest[:one.Len])
		rest = rest[one.Len:]
	}
	for _, child := range f.former {
		if p := &f.places[child.Index()]; p.round != f.round {
			*p = place{}
			f.moved = append(f.moved, child)
		}
	}
	return f.moved
}

// rank gives new ranks to as few of the children as it can.
func (f *family) rank(parent ids.ID, children []ids.ID) {
	f.ranks = f.ranks[:0]
	for _, child := range children {
		f.places = mem.Lengthen(f.places, int(child.Index())+1)
		p := &f.places[child.Index()]
		if p.child != child || p.Parent != parent {
			*p = place{TreePlace: wire.TreePlace{Parent: parent, Rank: unranked}, child: child}
		}
		p.round = f.round
		f.ranks = append(f.ranks, p.Rank)
	}
	f.ranking.repair(f.ranks)
	for i, child := range children {
		if p := &f.places[child.Index()]; p.Rank != f.ranks[i] {
			p.Rank = f.ranks[i]
			f.moved = append(f.moved, child)
		}
	}
}

const (
	unranked = math.MinInt64
	rankStep = 1024 // the gap that is left between siblings, for others to be moved into
)

// A ranking is the working memory of repair.
type ranking struct {
	ends   []int // ends[n] is where the best rising sequence of n+1 ranks ends so far
	before []int // beside the ranks: the one before in its sequence, or -1
}

// repair makes a list of ranks rise, and changes few of them. Some may be unranked.
func (r *ranking) repair(ranks []int64) {
	if !rises(ranks) {
		r.keepLongestRise(ranks)
	}
	for from := 0; from < len(ranks); from++ {
		if ranks[from] == unranked {
			from = fillRanks(ranks, from)
		}
	}
}

// rises reports whether those do that are ranked.
func rises(ranks []int64) bool {
	last := int64(unranked)
	for _, rank := range ranks {
		if rank != unranked && rank <= last {
			return false
		}
		last = max(last, rank)
	}
	return true
}

// keepLongestRise makes all others unranked.
func (r *ranking) keepLongestRise(ranks []int64) {
	r.ends, r.before = r.ends[:0], r.before[:0]
	for i, rank := range ranks {
		r.before = append(r.before, -1)
		if rank == unranked {
			continue
		}
		length := sort.Search(len(r.ends), func(n int) bool { return ranks[r.ends[n]] >= rank })
		if length > 0 {
			r.before[i] = r.ends[length-1]
		}
		if length == len(r.ends) {
			r.ends = append(r.ends, i)
		}
		r.ends[length] = i
	}
	kept := r.ends[len(r.ends)-1]
	for i := len(ranks) - 1; i >= 0; i-- {
		if i == kept {
			kept = r.before[i]
		} else {
			ranks[i] = unranked
		}
	}
}

// fillRanks ranks the unranked from one on, and returns where it has stopped. If they have no room, it takes in those
// that follow. The more it has taken, the wider the gaps that it asks for, so that this is rare.
func fillRanks(ranks []int64, from int) (to int) {
	var floor int64
	if from > 0 {
		floor = ranks[from-1]
	}
	step := int64(rankStep)
	for to = from + 1; to < len(ranks); to++ {
		if ranks[to] == unranked {
			continue
		}
		count := int64(to - from)
		if from == 0 {
			floor = ranks[to] - (count+1)*rankStep
		}
		if room := (ranks[to] - floor) / (count + 1); room >= min(count, rankStep/2) {
			step = room
			break
		}
	}
	for i := range ranks[from:to] {
		ranks[from+i] = floor + int64(i+1)*step
	}
	return to
}
