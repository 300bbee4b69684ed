package replica

import (
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/world"
)

// kin is an entity's place in the tree.
type kin struct {
	parent ids.ID
	// rank grows from one sibling to the next. Unlike a position, it stays as it is when another sibling comes or goes.
	rank uint64
}

// A family follows the tree of a server's world.
type family struct {
	places           []place // by slot
	round            uint64
	families         []ids.Family
	children, former []ids.ID // all that have a parent, in this round and in the last
	moved            []ids.ID
}

type place struct {
	kin
	child ids.ID
	round uint64 // the last in which it had a parent
}

func (f *family) of(id ids.ID) kin {
	if uint(id.Index()) < uint(len(f.places)) && f.places[id.Index()].child == id {
		return f.places[id.Index()].kin
	}
	return kin{}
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

func (f *family) rank(parent ids.ID, children []ids.ID) {
	var before uint64
	for _, child := range children {
		f.places = mem.Lengthen(f.places, int(child.Index())+1)
		p := &f.places[child.Index()]
		if p.child != child || p.parent != parent || p.rank <= before {
			p.child = child
			p.kin = kin{parent, before + 1}
			f.moved = append(f.moved, child)
		}
		p.round = f.round
		before = p.rank
	}
}
