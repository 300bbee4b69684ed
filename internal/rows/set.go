package rows

import (
	"slices"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
)

// A Set is a sparse set: a list with at most one value per ID slot, found by its owner.
//
// For every live row r, bySlot[owners[r].Index()] == r+1. A row is removed in two
// steps, Kill and Forget: in between, loops skip it but Find still sees it.
type Set struct{ List }

// Push returns a new zero value for id, which must have none. The set must not be Full.
func (s *Set) Push(id ids.ID) mem.Addr {
	s.index(id, len(s.owners))
	return s.List.Push(id)
}

func (s *Set) index(id ids.ID, row int) {
	if n := int(id.Index()) + 1; n > len(s.bySlot) {
		s.bySlot = mem.Lengthen(s.bySlot, n)
	}
	s.bySlot[id.Index()] = uint32(row) + 1
}

// Forget drops the entry of id, whose row, if it has one, is dead.
func (s *Set) Forget(id ids.ID) {
	if uint(id.Index()) < uint(len(s.bySlot)) {
		s.bySlot[id.Index()] = 0
	}
}

// Pack is that of the list, for a set.
func (s *Set) Pack(mode Mode, moved func(owner ids.ID, row int)) (relocated bool) {
	relocated = s.List.Pack(mode, func(owner ids.ID, row int) {
		s.bySlot[owner.Index()] = uint32(row) + 1
		moved(owner, row)
	})
	if mode&Shrink != 0 {
		s.bySlot = mem.Trim(s.bySlot)
	}
	return relocated
}

// CopyFrom is that of the list, for a set.
func (s *Set) CopyFrom(src *View) {
	for _, id := range s.owners {
		s.Forget(id)
	}
	s.List.CopyFrom(src)
	if len(s.owners) > 0 { // in one step, as growing by degrees would allocate several times as much
		s.bySlot = mem.Lengthen(s.bySlot, int(slices.MaxFunc(s.owners, ids.ID.Compare).Index())+1)
	}
	for row, id := range s.owners {
		s.index(id, row)
	}
}

// Put gives id, which must have none, a copy of the value.
func (s *Set) Put(id ids.ID, value mem.Addr) {
	s.Grow(1)
	s.Assign(s.Push(id), value)
}
