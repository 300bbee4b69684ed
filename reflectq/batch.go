package reflectq

import (
	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
)

// A batch has the rows of the next entities of a pool or a list, by position modulo its length. If a loop went from the
// ID to the slot to the row at each turn, its body would wait for each of those loads. Looked up together, they
// overlap.
type batch struct {
	a, b sight // of the aim at their table
	rows [maxBatch]uint32
}

const (
	firstBatch = 32
	maxBatch   = 256
)

// terms returns those of the entity at a position.
func (b *batch) terms(position int) (first, last mem.Addr) {
	row := uintptr(b.rows[uint(position)%maxBatch])
	return b.a.at(row, position), b.b.at(row, position)
}

// batchLength returns how far to look ahead, given how much of the last run was used. A change to the world drops the
// rest of a batch, so a body that makes one at every turn gets short batches.
func batchLength(used int) int {
	if used == 0 {
		return firstBatch
	}
	return min(4*used, maxBatch)
}

// fill looks up the IDs that follow a position, while they are alive and among the first rows of one table. It returns
// the last position that it has filled.
func (b *batch) fill(source []ids.ID, after int, slots []ids.Slot, table, firstRows uint32) int {
	position := after + 1
	for ; uint(position) < uint(len(source)); position++ {
		id := source[position]
		if uint(id.Index()) >= uint(len(slots)) {
			break
		}
		slot := &slots[id.Index()]
		if slot.Generation != id.Generation() || slot.Place != table || slot.Row >= firstRows {
			break
		}
		b.rows[uint(position)%maxBatch] = slot.Row
	}
	return position - 1
}
