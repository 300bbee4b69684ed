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
	Place      uint32 // the table's number, with the bit Far if that applies; 0 while the slot is not alive
	Row        uint32
	Offset     uint32 // the row's offset in bytes in the table's first block; meaningless if Place has Far
}

// Far is a bit in Slot.Place. It is set if the row cannot be found by Slot.Offset: either the row is in an overflow
// block, or its offset in the first block does not fit in 32 bits.
const Far = 1 << 31

// Table returns the number of the entity's table, or 0 if the slot is not alive.
func (s *Slot) Table() uint32 { return s.Place &^ Far }

// Key returns Generation and Place as one word, so that a lookup can check both with one load and one comparison.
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
	Free []ID // for each free slot, the ID that it will issue next; the last entry is issued first
	// Retired has the slots that have used up their generations, and are never reused.
	Retired []uint32
	// Compacted is set once Compact has been called. Only then may a file store Free as ranges (see Ranges), a form
	// that older programs cannot read.
	Compacted bool
}

// Compact raises every free slot to the highest generation among the free slots, and sorts them so that the lowest slot
// is issued first. Adjacent free slots then form the runs that Ranges yields.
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

// SortFree sorts Free so that the slots are issued in ascending order, as they are in a new world.
func (s *Slots) SortFree() {
	// A free slot has no use for its fields, so the slots themselves serve as the buckets of a bucket sort.
	const isFree = math.MaxUint32 // marks a free slot; no entity can have this Row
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

// Ranges splits list into runs of IDs that have the same generation and consecutive, descending slots. It yields the
// first ID and the length of each run. For 9v2 8v2 7v2 4v1 it yields (9v2, 3) and (4v1, 1).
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

// Reuse removes and returns the next free ID. Free must not be empty.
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
