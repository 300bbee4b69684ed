package encoded

import (
	"math"
	"sort"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/net/wire"
	"github.com/entities/entities/internal/world"
)

// A family tracks each entity's parent and rank in the server's world. Each call of update is one round.
type family struct {
	places           []place // by slot
	round            uint64
	families         []ids.Family
	children, former []ids.ID // the entities that have a parent, in this round and in the previous round
	moved            []ids.ID
	ranks            []int64 // working memory: the ranks of one parent's children
	ranking          ranking
}

type place struct {
	wire.TreePlace
	child ids.ID
	round uint64 // the last round in which child had a parent
}

func (f *family) of(id ids.ID) wire.TreePlace {
	if uint(id.Index()) < uint(len(f.places)) && f.places[id.Index()].child == id {
		return f.places[id.Index()].TreePlace
	}
	return wire.TreePlace{}
}

// update reads the tree of w, and returns the entities whose parent or rank has changed. Some of them may be dead.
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

// rank makes the ranks of a parent's children increase in their current order, and changes as few ranks as it can.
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
	rankStep = 1024 // the gap between the ranks of new siblings, so that other children can be moved in between
)

// A ranking is the working memory of repair.
type ranking struct {
	ends   []int // ends[n] is the index of the lowest rank so far that ends an increasing subsequence of length n+1
	before []int // before[i] is the index of the rank before ranks[i] in its subsequence, or -1
}

// repair makes ranks strictly increasing, and changes few of them. It also gives a rank to every unranked entry.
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

// rises reports whether ranks is strictly increasing, ignoring unranked entries.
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

// keepLongestRise keeps the longest increasing subsequence of ranks, and sets every other entry to unranked.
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

// fillRanks gives ranks to the run of unranked entries that starts at from, and returns the index after the last entry
// that it has set. If the run does not fit between its neighbours, fillRanks renumbers the following entries too. The
// more entries it renumbers, the wider the gaps that it insists on, so that renumbering stays rare.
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
