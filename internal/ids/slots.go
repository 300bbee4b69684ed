package ids

import (
	"iter"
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
	Place      uint32 // the table's number, perhaps plus Far; 0 while the slot is not alive
	Row        uint32
	Offset     uint32 // of the row in the table's first block, in bytes, unless it is Far
}

// Far marks a row that has overflowed, or lies too deep in its block for an Offset.
const Far = 1 << 31

// Table returns the number of the entity's table, or 0.
func (s *Slot) Table() uint32 { return s.Place &^ Far }

// Key returns the generation and the place, which one load can fetch and one comparison test.
func (s *Slot) Key() uint64 { return uint64(s.Generation) | uint64(s.Place)<<32 }

// Slots allocates IDs.
//
// Every slot is in exactly one state: alive (Place != 0), in Free, in Retired,
// or between Kill and Release.
type Slots struct {
	All []Slot
	Unused
}

// Unused lists the slots that hold no entity.
type Unused struct {
	Free    []ID // the next ID of each free slot; the last is issued first
	Retired []uint32
	// Compacted is set once Compact has been called. Only then may a file have ranges, which older programs cannot
	// read.
	Compacted bool
}

// Compact gives all free slots the highest of their generations, and has the lowest slot issued first.
func (s *Slots) Compact() {
	generation := uint32(0)
	for _, next := range s.Free {
		generation = max(generation, next.generation)
	}
	for i := range s.Free {
		s.Free[i].generation = generation
	}
	s.SortFree()
	s.Compacted = true
}

// SortFree has the free slots issued in ascending order, which is how a new world issues its slots.
func (s *Slots) SortFree() {
	// A free slot has no use for its fields, so the slots themselves serve as the buckets of a bucket sort.
	const isFree = math.MaxUint32 // as a Row, which no entity can have
	for _, next := range s.Free {
		s.All[next.index] = Slot{Generation: next.generation, Row: isFree}
	}
	s.Free = s.Free[:0]
	for index := len(s.All) - 1; index >= 0; index-- {
		if slot := &s.All[index]; slot.Row == isFree {
			s.Free = append(s.Free, ID{uint32(index), slot.Generation})
			*slot = Slot{}
		}
	}
}

// Ranges yields a list as runs that go down slot by slot at one generation: the first ID of each, and its length.
func Ranges(list []ID) iter.Seq2[ID, int] {
	return func(yield func(ID, int) bool) {
		for rest := list; len(rest) > 0; {
			first, n := rest[0], 1
			for n < len(rest) && rest[n] == (ID{first.index - uint32(n), first.generation}) {
				n++
			}
			if rest = rest[n:]; !yield(first, n) {
				return
			}
		}
	}
}

// CopyFrom makes u a copy of src in memory of its own.
func (u *Unused) CopyFrom(src *Unused) {
	u.Free, u.Retired = append(u.Free[:0], src.Free...), append(u.Retired[:0], src.Retired...)
	u.Compacted = src.Compacted
}

// Find returns the slot of id, or nil if id is not alive.
func (s *Slots) Find(id ID) *Slot {
	if uint(id.index) < uint(len(s.All)) {
		if slot := &s.All[id.index]; slot.Generation == id.generation && slot.Place != 0 {
			return slot
		}
	}
	return nil
}

// Room returns how many more IDs can be alive at once.
func (s *Slots) Room() int { return MaxSlots - len(s.All) + len(s.Free) }

// Issue returns a new ID, whose slot the caller must fill. There must be Room for it.
func (s *Slots) Issue() ID {
	if len(s.Free) > 0 {
		return s.Reuse()
	}
	s.All = append(s.All, Slot{})
	return ID{uint32(len(s.All) - 1), 1}
}

// Reuse takes the next of the free IDs, of which there must be one.
func (u *Unused) Reuse() (id ID) {
	id, u.Free = u.Free[len(u.Free)-1], u.Free[:len(u.Free)-1]
	return id
}

// Kill makes a live id dead. Its slot is not reused before Release.
func (s *Slots) Kill(id ID) { s.All[id.index].Place = 0 }

// Release frees the slot of a killed id, or retires it if it has no generation left.
func (u *Unused) Release(id ID) {
	if id.generation == LastGeneration {
		u.Retired = append(u.Retired, id.index)
	} else {
		u.Free = append(u.Free, ID{id.index, id.generation + 1})
	}
}

// KillAndRelease is Kill and Release for each of the live IDs in turn.
func (s *Slots) KillAndRelease(list []ID) {
	all, free := s.All, slices.Grow(s.Free, len(list))
	for _, id := range list {
		all[id.index].Place = 0
		if id.generation == LastGeneration {
			s.Release(id)
		} else {
			free = append(free, ID{id.index, id.generation + 1})
		}
	}
	s.Free = free
}

// Bytes returns the memory that s holds.
func (s *Slots) Bytes() int { return 16*cap(s.All) + 8*cap(s.Free) + 4*cap(s.Retired) }
