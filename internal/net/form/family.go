package form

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

// A family follows the tree of a world.
type family struct {
	places           []place // by slot
	round            uint64
	families         []ids.Family
	children, former []ids.ID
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
	f.moved, f.former, f.children = f.moved[:0], f.children, f.former
	f.families, f.children = w.AppendFamilies(f.families[:0], f.children[:0])
	rest := f.children
	for _, one := range f.families {
		before := uint64(0)
		for _, child := range rest[:one.Len] {
			f.places = mem.Lengthen(f.places, int(child.Index())+1)
			p := &f.places[child.Index()]
			if p.child != child || p.parent != one.Parent || p.rank <= before {
				p.child, p.kin, f.moved = child, kin{one.Parent, before + 1}, append(f.moved, child)
			}
			p.round, before = f.round, p.rank
		}
		rest = rest[one.Len:]
	}
	for _, child := range f.former {
		if p := &f.places[child.Index()]; p.round != f.round {
			*p, f.moved = place{}, append(f.moved, child)
		}
	}
	return f.moved
}
