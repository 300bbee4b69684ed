// Package sparse is a sparse set: a column of values, found by their owner's ID.
package sparse

import (
	"slices"

	"github.com/entities/entities/internal/column"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
)

// A Set holds at most one value per ID slot.
//
// For every live row r, Rows[Owners[r].Index()] == r+1. A row is removed in two
// steps, Kill and Forget: in between, loops skip it but Find still sees it.
type Set struct {
	column.Column
	Rows []uint32 // by slot: the row plus one, or 0 for none
}

// Row returns the row of whichever ID last used the given slot, or -1.
func (s *Set) Row(slot uint32) int {
	if uint(slot) < uint(len(s.Rows)) {
		return int(s.Rows[slot]) - 1
	}
	return -1
}

// Find returns the value of id, or nil.
func (s *Set) Find(id ids.ID) mem.Addr {
	if row := s.Row(id.Index()); row >= 0 && s.Owners[row] == id {
		return s.At(row)
	}
	return nil
}

// Add returns a new zero value for id, which must have none. The set must not be Full.
func (s *Set) Add(id ids.ID) mem.Addr {
	s.index(id, len(s.Owners))
	return s.Push(id)
}

func (s *Set) index(id ids.ID, row int) {
	if n := int(id.Index()) + 1; n > len(s.Rows) {
		s.Rows = slices.Grow(s.Rows, n-len(s.Rows))[:n] // past its length, Rows is zero
	}
	s.Rows[id.Index()] = uint32(row) + 1
}

// Forget drops the entry of id, whose row, if it has one, is dead.
func (s *Set) Forget(id ids.ID) {
	if uint(id.Index()) < uint(len(s.Rows)) {
		s.Rows[id.Index()] = 0
	}
}

// Pack packs the column, and calls moved for each value that has a new address.
func (s *Set) Pack(mode column.Mode, moved func(owner ids.ID, value mem.Addr)) {
	relocated := s.Column.Pack(mode, func(owner ids.ID, row int) {
		s.Rows[owner.Index()] = uint32(row) + 1
		moved(owner, s.At(row))
	})
	if relocated {
		for row, owner := range s.Owners {
			moved(owner, s.At(row))
		}
	}
	if mode&column.Shrink != 0 {
		used := len(s.Rows)
		for used > 0 && s.Rows[used-1] == 0 {
			used--
		}
		s.Rows = slices.Clone(s.Rows[:used])
	}
}

// Put gives id, which must have none, a copy of the value.
func (s *Set) Put(id ids.ID, value mem.Addr) {
	s.Grow(1)
	s.Assign(s.Add(id), value)
}

// CopyFrom is that of the column, for a set.
func (s *Set) CopyFrom(src *Set) {
	for _, id := range s.Owners {
		s.Forget(id)
	}
	if src == nil {
		s.Column.CopyFrom(nil)
		return
	}
	s.Column.CopyFrom(&src.Column)
	for row, id := range s.Owners {
		s.index(id, row)
	}
}
