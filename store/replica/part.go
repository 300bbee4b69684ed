package replica

import (
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/world"
)

// A part is where the entities of a layout have a fragment, and the leaves that lie in it.
type part struct {
	place  world.Place // whose origin is Nowhere if they have none
	leaves []*leaf
	set    leafSet
}

// partOf returns the part of a fragment or an entity type. It panics, in the name of op, if that is ambiguous.
func (l *layout) partOf(op string, t *plan.Type) *part {
	if p := l.parts[t]; p != nil {
		return p
	}
	place, err := l.table.Find(t.Go)
	if err != nil {
		world.Panicf("%s[%v]: %w", op, t.Go, err)
	}
	p := &part{place: place}
	for i := range l.leaves {
		if f := &l.leaves[i]; f.typ != nil && p.overlaps(f, t.Size) {
			p.leaves = append(p.leaves, f)
			p.set |= f.set()
		}
	}
	if l.parts == nil {
		l.parts = map[*plan.Type]*part{}
	}
	l.parts[t] = p
	return p
}

// overlaps reports whether a leaf has anything in common with the part, which has a size.
func (p *part) overlaps(f *leaf, size uintptr) bool {
	from, to := p.place.Offset, p.place.Offset+size
	switch {
	case p.place.Origin != world.InRow:
		return f.pool != nil && f.pool == p.place.Pool
	case f.pool != nil || f.lane > 0 && p.place.Lane == 0: // the part may have the pointer to it
		return p.place.Lane == 0 && from <= f.anchor && f.anchor < to
	}
	return f.lane == p.place.Lane && f.offset < to && from < f.offset+f.size
}

// in returns the part of an entity that is in no world, or nil.
func (p *part) in(b *body) mem.Addr {
	switch p.place.Origin {
	case world.InRow:
		return mem.Add(b.lanes[p.place.Lane], p.place.Offset)
	case world.InPool:
		return *mem.Field[mem.Addr](b.lanes[0], p.place.Offset)
	}
	return nil
}
