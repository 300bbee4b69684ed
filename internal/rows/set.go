package rows

import (
	"slices"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
)

// A Set is a sparse set: a List with at most one value per ID slot, and an index that finds a value by its owner.
//
// For every live row r, bySlot[owners[r].Index()] == r+1. A row is removed in two steps, Kill and then Forget. Between
// the two, loops skip the row but Find still returns it.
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

// Forget removes id from the index. If id has a row, that row must already be dead.
func (s *Set) Forget(id ids.ID) {
	if uint(id.Index()) < uint(len(s.bySlot)) {
		s.bySlot[id.Index()] = 0
	}
}

// Pack is List.Pack for a set.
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

// Reorder is List.Reorder for a set.
func (s *Set) Reorder(order []uint32, moved func(owner ids.ID, row int)) {
	s.List.Reorder(order, func(owner ids.ID, row int) {
		s.index(owner, row)
		moved(owner, row)
	})
}

// CopyFrom is List.CopyFrom for a set.
func (s *Set) CopyFrom(src *View) {
	for _, id := range s.owners {
		s.Forget(id)
	}
	s.List.CopyFrom(src)
	if len(s.owners) > 0 {
		s.Reach(slices.MaxFunc(s.owners, ids.ID.Compare).Index())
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

// CanPushFirst reports whether PushFirst may be used: the first block has room, and the index covers the slot of id.
func (s *Set) CanPushFirst(id ids.ID) bool {
	return s.head.Len < s.head.Cap && uint(id.Index()) < uint(len(s.bySlot))
}

// PushFirst is a quicker Push. It may be called only if CanPushFirst(id) is true.
func (s *Set) PushFirst(id ids.ID) mem.Addr {
	row := s.head.Len
	s.List.PushFirst(id)
	s.bySlot[id.Index()] = uint32(row) + 1
	return mem.Add(s.head.Addr, uintptr(row)*s.size)
}

// Reach lengthens the index to cover a slot. Calling it before many pushes grows the index in one step, where growing
// it push by push would allocate several times as much.
func (s *Set) Reach(slot uint32) { s.bySlot = mem.Lengthen(s.bySlot, int(slot)+1) }

// PushMissing is Push for each ID in list that has no value yet. The caller must first Grow the set for the new values,
// and call Reach for the highest slot in list.
func (s *Set) PushMissing(list []ids.ID) {
	owners, bySlot := s.owners, s.bySlot
	for _, id := range list {
		if bySlot[id.Index()] == 0 {
			owners = owners[:len(owners)+1]
			owners[len(owners)-1], bySlot[id.Index()] = id, uint32(len(owners))
		}
	}
	s.owners = owners
	for b := &s.head; b != nil; b = b.next {
		b.Len = max(0, min(len(owners)-b.start, b.Cap))
	}
}

// RemoveRun is Kill and Forget for n consecutive live rows.
func (s *Set) RemoveRun(from, n int) {
	s.KillRun(from, n)
	bySlot := s.bySlot
	for _, id := range s.owners[from:][:n] {
		bySlot[id.Index()] = 0
	}
}
