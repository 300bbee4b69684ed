// Package rows stores values of one type, each in a row together with the ID that owns it. A row keeps its address
// until the list is packed. Entity tables and sidecar pools are both built on this package.
package rows

import (
	"math/bits"
	"reflect"
	"sync/atomic"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/plan"
)

// A View is the read-only part of a List or a Set. The code that owns the list hands out the View, and so stays the
// only code that can change the list.
//
// Rows lie in blocks. A list that outgrows its first block, head, adds overflow blocks, so that no row has to move:
//
//	rows:  0 ... head.Cap-1 | ... overflow blocks ... | capacity
//
// A row is split across parallel arrays, called lanes, which are numbered as in plan.Field. Lane 0 holds the struct,
// and each further lane holds one of its columns. A row's element in a lane is a cell. The column fields of the struct
// point at the row's cells.
//
// Between two Packs, rows are only appended, marked dead, or switched off and on. A dead row is also called a hole.
// Memory past the last row is zero, unless a stale pointer has written there.
type View struct {
	head  block
	size  uintptr // of a row in lane 0
	lanes []lane
	// firsts has the address of the first cell of each lane. Unlike head.lanes this slice is never replaced, so queries
	// can keep pointers to its elements.
	firsts []mem.Addr
	// owners has the owner of every row, dead or alive. Its capacity is that of all blocks together. It is the
	// authority on who owns a row, even if the ID inside the row has been overwritten.
	owners []ids.ID
	holes  int      // the number of dead rows
	start  int      // see Start
	dead   []uint64 // one bit per row of capacity, set if the row is dead
	// leaps lets a search skip a long stretch of dead rows. If leaps[i] is not 0, then the words of dead from i up to
	// leaps[i] have only dead rows. Readers fill it in as they search, so that taking the first live row again and
	// again is not quadratic.
	leaps  []atomic.Int32
	bySlot []uint32 // only in a Set: for each ID slot, its row plus one, or 0 for none
	plan   *plan.Type
	switches
}

type lane struct {
	size uintptr // of a cell
	// The other fields are set only for a column.
	field     uintptr  // the offset of the column's pointer field in the struct
	plainSize uintptr  // size, if a cell is free of pointers, and otherwise 0
	zero      mem.Addr // a zero value of the column's type
}

// A block is a range of consecutive rows, with one allocation for each lane.
type block struct {
	mem.Header // of lane 0
	lanes      []mem.Addr
	start      int    // the number of its first row
	next       *block // the head links to the newest overflow block, and each of those to the next older one
}

// Plan returns the plan of a row.
func (v *View) Plan() *plan.Type { return v.plan }

// Size returns the size of a row.
func (v *View) Size() uintptr { return v.size }

// HasColumns reports whether the type has columns, and so has lanes besides lane 0.
func (v *View) HasColumns() bool { return len(v.lanes) > 1 }

// Len returns the number of rows, dead ones included.
func (v *View) Len() int { return len(v.owners) }

// Start returns the number of rows that the list had at the last Restart. Those rows are all dead, and whatever depends
// on the position of a row must count from Start. It is 0 after a Pack.
func (v *View) Start() int { return v.start }

// Live returns the number of live rows.
func (v *View) Live() int { return len(v.owners) - v.holes }

// Owners returns the owner of every row, dead or alive. The caller must not change the slice. Its capacity is the
// capacity of the list.
func (v *View) Owners() []ids.ID { return v.owners }

// FirstIn returns a pointer to a variable that the list keeps up to date. The variable holds the address of the first
// cell of a lane, or nil while the list has no memory.
func (v *View) FirstIn(lane int) *mem.Addr { return &v.firsts[lane] }

// FirstOwner is like FirstIn, but its variable holds the address of the first element of Owners.
func (v *View) FirstOwner() *mem.Addr { return &mem.As[mem.Header](mem.Of(&v.owners)).Addr }

// First returns the first block of lane 0.
func (v *View) First() mem.Header { return v.head.Header }

// Slice returns a *[]T that always shows the first block.
func (v *View) Slice() any {
	return reflect.NewAt(reflect.SliceOf(v.plan.Go), mem.Of(&v.head.Header)).Interface()
}

// Pending returns the number of dead rows plus the number of rows in overflow blocks. If it is 0, the rows are one
// slice without holes.
func (v *View) Pending() int { return v.holes + len(v.owners) - v.head.Len }

// IsSolid reports whether the list is not empty, and all its rows are alive, on, and in the first block.
func (v *View) IsSolid() bool { return v.head.Len > 0 && v.Pending() == 0 && !v.hasOff }

// Bytes returns the memory held, spare capacity included.
func (v *View) Bytes() int {
	perRow := 8
	for _, lane := range v.lanes {
		perRow += int(lane.size)
	}
	return cap(v.owners)*perRow + 12*len(v.dead) + 8*len(v.off) + 4*cap(v.bySlot)
}

func (v *View) block(row int) *block {
	b := &v.head
	for uint(row-b.start) >= uint(b.Cap) {
		b = b.next
	}
	return b
}

// BlockEnd returns the number of the first row past the block that holds the given row.
func (v *View) BlockEnd(row int) int {
	b := v.block(row)
	return b.start + b.Cap
}

// At returns the address of a row.
func (v *View) At(row int) mem.Addr {
	b := v.block(row)
	return mem.Add(b.Addr, uintptr(row-b.start)*v.size)
}

// Value returns a row.
func (v *View) Value(row int) plan.Value { return v.plan.At(v.At(row)) }

// Cell returns the address of a row in one lane.
func (v *View) Cell(lane, row int) mem.Addr {
	b := v.block(row)
	return v.cell(b, lane, row-b.start)
}

func (v *View) cell(b *block, lane, i int) mem.Addr {
	return mem.Add(b.lanes[lane], uintptr(i)*v.lanes[lane].size)
}

// Misled looks for a column field of a row that does not point at its own cell, as after the program has assigned to
// the pointer. It returns the lane of the first such field, or 0 if there is none.
func (v *View) Misled(row int) int {
	for lane := 1; lane < len(v.lanes); lane++ {
		if *mem.Field[mem.Addr](v.At(row), v.lanes[lane].field) != v.Cell(lane, row) {
			return lane
		}
	}
	return 0
}

// Row returns the row that a Set has for the slot of id, or -1. Unlike Find it ignores the generation, so the row may
// belong to another ID of the same slot.
func (v *View) Row(id ids.ID) int {
	if slot := uint(id.Index()); slot < uint(len(v.bySlot)) {
		return int(v.bySlot[slot]) - 1
	}
	return -1
}

// Filter selects rows of a table by whether their owners have a value in v, which is a Set. The argument list has the
// row numbers, and owners is the table's Owners. If holders is true, Filter copies to kept the rows whose owners have a
// value, and otherwise the rows whose owners have none. It returns how many rows it has kept.
//
// The slice kept must be at least as long as list, and may be list itself. Every row in list must be an index of
// owners. Filter relies on those two promises instead of bounds checks, which would take a third of the time.
//
//go:noinline
func (v *View) Filter(kept, list []uint32, owners []ids.ID, holders bool) int {
	// Which entities have a sidecar is unpredictable, so the loop has no branch on it for the processor to mispredict.
	// Every row is written to kept, but n advances only if the row is to be kept.
	var n, lackers uint64
	if !holders {
		lackers = 1
	}
	to, from, bySlot := mem.Of(&kept[0]), mem.Of(&owners[0]), v.bySlot
	for _, row := range list {
		*mem.Field[uint32](to, 4*uintptr(n)) = row
		if slot := uint(mem.Field[ids.ID](from, 8*uintptr(row)).Index()); slot < uint(len(bySlot)) {
			n += -uint64(bySlot[slot])>>63 ^ lackers
		} else {
			n += lackers
		}
	}
	return int(n)
}

// Find returns a Set's value for id, or nil.
func (v *View) Find(id ids.ID) mem.Addr {
	if row := v.Row(id); row >= 0 && v.owners[row] == id {
		return v.At(row)
	}
	return nil
}

// IsDead reports whether a row was killed.
func (v *View) IsDead(row int) bool { return v.dead[uint(row)/64]&(1<<(uint(row)%64)) != 0 }

// Run returns the first run of rows in [from, limit) that are alive and adjacent in memory, as [start, end). If there
// is none, start == limit. In a list with holes a run has at most reach rows, so that a caller who asks again after
// each Kill takes linear time overall.
func (v *View) Run(from, limit, reach int) (start, end int) {
	start, end = from, limit
	if v.holes > 0 {
		start = v.NextLive(from, limit)
		end = seek(v.dead, start, start+min(reach, limit-start), noRows)
	}
	if end > v.head.Cap && start < limit {
		end = min(end, v.BlockEnd(start))
	}
	return start, end
}

// NextLive returns the first live row in [from, limit), or limit.
func (v *View) NextLive(from, limit int) int {
	first := from/64 + 1
	wordEnd := int(min(uint(first)*64, uint(limit)))
	if row := seek(v.dead, from, wordEnd, everyRow); row < wordEnd || wordEnd == limit {
		return row
	}
	word := first
	for v.dead[word] == everyRow { // ends, since the last word always has spare bits
		word = max(word+1, int(v.leaps[word].Load()))
	}
	if word > max(first+1, int(v.leaps[first].Load())) {
		v.leaps[first].Store(int32(word))
	}
	return seek(v.dead, word*64, limit, everyRow)
}

// noRows and everyRow are the words of a bit set in which no row, or every row, is set.
const noRows, everyRow = uint64(0), ^uint64(0)

// seek returns the first row in [from, limit) whose bit in set differs from the bits of skip, or limit if there is
// none. So skip == noRows finds the first bit that is set, and skip == everyRow the first bit that is clear.
func seek(set []uint64, from, limit int, skip uint64) int {
	for row := uint(from); row < uint(limit); row = row&^63 + 64 {
		if word := (set[row/64] ^ skip) >> (row % 64); word != 0 {
			return int(min(row+uint(bits.TrailingZeros64(word)), uint(limit)))
		}
	}
	return limit
}
