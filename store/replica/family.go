package replica

import (
	"encoding/binary"

	"github.com/entities/entities/internal/codec"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/world"
)

// A treePlace is an entity's place in the tree.
type treePlace struct {
	parent ids.ID
	// rank grows from one sibling to the next. Unlike a position, it stays as it is when another sibling comes, goes or
	// moves.
	rank int64
}

// append appends 0 for no parent. Otherwise the rank comes first, and those from 0 on as one more.
func (p treePlace) append(b []byte) []byte {
	switch {
	case p.parent.IsZero():
		return append(b, 0)
	case p.rank >= 0:
		p.rank++
	}
	return codec.AppendID(binary.AppendVarint(b, p.rank), p.parent)
}

func readTreePlace(r *codec.Reader) treePlace {
	switch rank := r.Int(); {
	case rank > 0:
		return treePlace{r.ID(), rank - 1}
	case rank < 0:
		return treePlace{r.ID(), rank}
	}
	return treePlace{}
}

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
	treePlace
	child ids.ID
	round uint64 // the last in which it had a parent
}

func (f *family) of(id ids.ID) treePlace {
	if uint(id.Index()) < uint(len(f.places)) && f.places[id.Index()].child == id {
		return f.places[id.Index()].treePlace
	}
	return treePlace{}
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
		if p.child != child || p.parent != parent {
			*p = place{treePlace: treePlace{parent, unranked}, child: child}
		}
		p.round = f.round
		f.ranks = append(f.ranks, p.rank)
	}
	f.ranking.repair(f.ranks)
	for i, child := range children {
		if p := &f.places[child.Index()]; p.rank != f.ranks[i] {
			p.rank = f.ranks[i]
			f.moved = append(f.moved, child)
		}
	}
}
