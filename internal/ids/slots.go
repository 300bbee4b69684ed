package ids

import (
	"math"
	"slices"
)

const (
	// MaxSlots bounds the slots of a world. It fits an int on every platform.
	MaxSlots = math.MaxInt32
	// LastGeneration is the generation after which a slot is retired.
	LastGeneration = math.MaxUint32
)

// A Slot says where a live entity is. It holds no pointer, so the garbage
// collector skips the slots and a table can move without touching them.
type Slot struct {
	Generation uint32
	Table      uint32 // 0 while the slot is not alive
	Row        uint32
}

// Is reports whether the slot holds id, in the given table. It compiles to one comparison.
func (s *Slot) Is(id ID, table uint32) bool {
	return uint64(s.Generation)|uint64(s.Table)<<32 == uint64(id.generation)|uint64(table)<<32
}

// Slots allocates IDs.
//
// Every slot is in exactly one state: alive (Table != 0), in Free, in Retired,
// or between Kill and Release.
type Slots struct {
	All     []Slot
	Free    []ID // the next ID of each free slot; the last is issued first
	Retired []uint32
}

// Find returns the slot of id, or nil if id is not alive.
func (s *Slots) Find(id ID) *Slot {
	if uint(id.index) < uint(len(s.All)) {
		if slot := &s.All[id.index]; slot.Generation == id.generation && slot.Table != 0 {
			return slot
		}
	}
	return nil
}

// Room returns how many more IDs can be alive at once.
func (s *Slots) Room() int { return MaxSlots - len(s.All) + len(s.Free) }

// Issue returns a new ID for the given row. There must be Room for it.
func (s *Slots) Issue(table, row uint32) (id ID) {
	if last := len(s.Free) - 1; last >= 0 {
		id, s.Free = s.Free[last], s.Free[:last]
	} else {
		id = ID{uint32(len(s.All)), 1}
		s.All = append(s.All, Slot{})
	}
	s.All[id.index] = Slot{id.generation, table, row}
	return id
}

// Kill makes a live id dead. Its slot is not reused before Release.
func (s *Slots) Kill(id ID) { s.All[id.index].Table = 0 }

// Release frees the slot of a killed id, or retires it if it has no generation left.
func (s *Slots) Release(id ID) {
	if id.generation == LastGeneration {
		s.Retired = append(s.Retired, id.index)
	} else {
		s.Free = append(s.Free, ID{id.index, id.generation + 1})
	}
}

// KillAndRelease is Kill and Release for each of the live IDs in turn.
func (s *Slots) KillAndRelease(list []ID) {
	all, free := s.All, slices.Grow(s.Free, len(list))
	for _, id := range list {
		all[id.index].Table = 0
		if id.generation == LastGeneration {
			s.Release(id)
		} else {
			free = append(free, ID{id.index, id.generation + 1})
		}
	}
	s.Free = free
}

// Bytes returns the memory that s holds.
func (s *Slots) Bytes() int { return 12*cap(s.All) + 8*cap(s.Free) + 4*cap(s.Retired) }
