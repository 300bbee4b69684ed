package read

import (
	"slices"

	"github.com/entities/entities/internal/fault"
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
)

// This file has the part of a Builder that ensures that each slot has exactly one use.

// A claim is what a file has said of a slot.
type claim struct {
	generation uint32
	use        slotUse
}

// A slotUse says what a slot is used for. For an entity's slot it is 1 + the index of the entity's table in the
// builder. Otherwise it is one of the constants below, which are 0 or negative.
type slotUse int32

const (
	unclaimed slotUse = -iota
	unused            // free or retired
	skipped           // by an entity that is left out
)

func (u slotUse) isEntity() bool { return u > 0 }

const (
	slotBytes = 48 // the approximate memory that a free slot takes during a load
	// rangedSlots is how many slots a compacted world may have however low MaxBytes is, provided that the memory budget
	// covers them.
	rangedSlots = 1 << 18
)

// AllowRanges marks the world as compacted. Its file may give free slots as ranges, so the size of the file does not
// bound the number of slots, and AllowRanges raises that limit.
func (b *Builder) AllowRanges() {
	b.contents.Compacted = true
	affordable := int(min(b.loader.MaxBytes/slotBytes, ids.MaxSlots))
	b.maxSlots = max(b.maxSlots, rangedSlots, affordable)
}

// Reach makes the world have at least n slots.
func (b *Builder) Reach(n int64) {
	switch {
	case n <= int64(b.maxSlots):
		fault.Check(b.loader.Budget.Spend(max(0, n-int64(len(b.slots))), slotBytes))
		b.slots = mem.Lengthen(b.slots, int(n))
	case b.contents.Compacted:
		fault.Raise("with %d bytes counted for each of its %d slots, the data is %w", slotBytes, n, fault.ErrTooLarge)
	default:
		fault.Damaged("slot %d is far beyond what a file of this size needs; use numbers below %d", n-1, b.maxSlots)
	}
}

func (b *Builder) claim(id ids.ID, use slotUse) {
	if uint(id.Index()) >= uint(len(b.slots)) {
		b.Reach(int64(id.Index()) + 1)
	}
	slot := &b.slots[id.Index()]
	switch {
	case id.Generation() == 0:
		fault.Damaged("no entity can have the ID %v; generations begin at 1", id)
	case slot.use != unclaimed:
		fault.Damaged("duplicate ID: the slot of %v is taken by %v; give it a slot of its own, or no ID",
			id, ids.New(id.Index(), slot.generation))
	}
	*slot = claim{id.Generation(), use}
}

func (b *Builder) useOf(id ids.ID) slotUse {
	if uint(id.Index()) < uint(len(b.slots)) && b.slots[id.Index()].generation == id.Generation() {
		return b.slots[id.Index()].use
	}
	return unclaimed
}

// Free adds a free slot, given as the ID that the slot will issue next. The slot will be reused before the free slots
// that were added earlier.
func (b *Builder) Free(next ids.ID) {
	b.claim(next, unused)
	b.contents.Free = append(b.contents.Free, next)
}

// FreeRange calls Free for n consecutive slots in descending order, starting at first. All get first's generation.
func (b *Builder) FreeRange(first ids.ID, n int64) {
	if !b.contents.Compacted || n < 1 || n > int64(first.Index())+1 {
		fault.Damaged("a range of free slots must go down from its first, in a world that is compacted")
	}
	b.Reach(int64(first.Index()) + 1)
	b.contents.Free = slices.Grow(b.contents.Free, int(n))
	for i := range uint32(n) {
		b.Free(ids.New(first.Index()-i, first.Generation()))
	}
}

// Retire adds a slot that has used up its generations, given as the last ID that it issued.
func (b *Builder) Retire(last ids.ID) {
	b.claim(last, unused)
	b.contents.Retired = append(b.contents.Retired, last.Index())
}

// Skip claims the slot of an entity that is left out, and releases the slot, so that the entity's ID is dead.
func (b *Builder) Skip(id ids.ID) {
	b.claim(id, skipped)
	b.contents.Release(id)
}

// fillGaps frees each slot that is still unclaimed, at a generation above any that referred has for the slot. It then
// gives an ID to each entity that has none.
func (b *Builder) fillGaps(referred map[uint32]uint32) {
	listed := b.contents.Free
	b.contents.Free = nil
	for i, slot := range slices.Backward(b.slots) {
		if slot.use == unclaimed {
			b.slots[i].use = unused
			b.contents.Release(ids.New(uint32(i), referred[uint32(i)]))
		}
	}
	b.contents.Free = append(b.contents.Free, listed...)
	for row := range b.Rows() {
		if row.ID().IsZero() {
			id := b.issue()
			row.table.SetOwner(row.index, id)
			b.slots[id.Index()] = claim{id.Generation(), row.table.use}
		}
	}
}

func (b *Builder) issue() ids.ID {
	if len(b.contents.Free) > 0 {
		return b.contents.Reuse()
	}
	fault.Check(b.loader.Budget.Spend(1, slotBytes))
	b.slots = append(b.slots, claim{})
	return ids.New(uint32(len(b.slots)-1), 1)
}
