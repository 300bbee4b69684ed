// Package rows stores values of one type, each with the ID that owns it. They
// stay where they are until they are packed. Entity tables and sidecar pools are
// both built on it.
package rows

import (
	"math/bits"
	"reflect"
	"sync/atomic"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/plan"
)

// A View is the side of a List or a Set that only reads. Their owner hands it out, and keeps the changes to itself.
//
//	rows:  0 ... head.Cap-1 | ... overflow blocks ... | capacity
//
// A row lies in lanes, which are numbered as in plan.Field: lane 0 has the struct, and each
// other has one of its columns. A row's column fields point at its cells in those lanes.
//
// Between two Packs rows are only appended, marked dead or switched. Memory past the last
// row is zero, unless a stale pointer has written there.
type View struct {
	head  block
	size  uintptr // of a row in lane 0
	lanes []lane
	// firsts has the first cell of each lane. Unlike head.lanes it is never replaced, so queries can keep pointers into it.
	firsts []mem.Addr
	// owners has the owner of every row, dead or alive, and the capacity of all
	// blocks together. It is the truth about a row, whatever the row itself says.
	owners []ids.ID
	holes  int      // the number of dead rows
	start  int      // see Start
	dead   []uint64 // one bit per row of capacity
	// leaps has, for a word of dead that is all dead rows, a later word before which all are so, or 0. Readers
	// fill it in as they search, so that taking the first live row again and again is not quadratic.
	leaps  []atomic.Int32
	bySlot []uint32 // only of a Set: the row plus one, or 0 for none
	plan   *plan.Type
	switches
}

type lane struct {
	size uintptr // of a cell
	// The rest is for a column.
	field     uintptr  // the offset of its field
	plainSize uintptr  // size, if a cell is free of pointers, and otherwise 0
	zero      mem.Addr // a zero value
}

// A block is one allocation of rows in each lane.
type block struct {
	mem.Header // of lane 0
	lanes      []mem.Addr
	start      int    // the number of its first row
	next       *block // the head links to the newest block, and each other to the one before
}

// Plan returns the plan of a row.
func (v *View) Plan() *plan.Type { return v.plan }

// Size returns the size of a row.
func (v *View) Size() uintptr { return v.size }

// HasColumns reports whether there is more than lane 0.
func (v *View) HasColumns() bool { return len(v.lanes) > 1 }

// Len returns the number of rows, dead ones included.
func (v *View) Len() int { return len(v.owners) }

// Start returns the number of rows that came before the last Restart. They are all dead, and whatever depends on the
// position of a row must count from here. It is 0 after a Pack.
func (v *View) Start() int { return v.start }

// Live returns the number of live rows.
func (v *View) Live() int { return len(v.owners) - v.holes }

// Owners returns the owner of every row, to be read only. Its capacity is that of the rows.
func (v *View) Owners() []ids.ID { return v.owners }

// FirstIn returns a variable that always holds the first cell of a lane, or nil while the list has no memory.
func (v *View) FirstIn(lane int) *mem.Addr { return &v.firsts[lane] }

// FirstOwner is FirstIn for the owners.
func (v *View) FirstOwner() *mem.Addr { return &mem.As[mem.Header](mem.Of(&v.owners)).Addr }

// First returns the first block of lane 0.
func (v *View) First() mem.Header { return v.head.Header }

// Slice returns a *[]T that always shows the first block.
func (v *View) Slice() any {
	return reflect.NewAt(reflect.SliceOf(v.plan.Go), mem.Of(&v.head.Header)).Interface()
}

// Pending returns how many rows are dead or have overflowed. With none, the rows are one slice.
func (v *View) Pending() int { return v.holes + len(v.owners) - v.head.Len }

// IsSolid reports whether there are rows, and they are one slice in which all are alive and on.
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

// BlockEnd returns the row that follows the block of the given one.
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

// Misled returns the lane of a column field in a row that does not point at its cell, or 0.
func (v *View) Misled(row int) int {
	for lane := 1; lane < len(v.lanes); lane++ {
		if *mem.Field[mem.Addr](v.At(row), v.lanes[lane].field) != v.Cell(lane, row) {
			return lane
		}
	}
	return 0
}

// Row returns a Set's row for whichever ID last used the slot of id, or -1.
func (v *View) Row(id ids.ID) int {
	if slot := uint(id.Index()); slot < uint(len(v.bySlot)) {
		return int(v.bySlot[slot]) - 1
	}
	return -1
}

// Filter copies to kept those of some rows of a table whose owners have a value in a Set, or those whose owners have
// none. It returns how many they are. Kept must be as long as the list, and may be the list itself. Owners must have
// every row of the list. Those two promises stand in for bounds checks, which would take a third of the time.
//
//go:noinline
func (v *View) Filter(kept, list []uint32, owners []ids.ID, holders bool) int {
	// Which entities have a sidecar is anyone's guess, so there is no branch on it for the processor to mispredict.
	// Every row is written, and the count moves on only if it is to stay.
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

// Run returns the first run of live, adjacent rows in [from, limit), as
// [start, end), or start == limit if there is none. It looks no more than reach
// rows ahead for a hole, so that a caller who asks again after each Kill stays linear.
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
	for v.dead[word] == everyRow { // the last word never is
		word = max(word+1, int(v.leaps[word].Load()))
	}
	if word > max(first+1, int(v.leaps[first].Load())) {
		v.leaps[first].Store(int32(word))
	}
	return seek(v.dead, word*64, limit, everyRow)
}

// The words of a set of rows that have all their bits alike.
const noRows, everyRow = uint64(0), ^uint64(0)

// seek returns the first row in [from, limit) whose bit in a set differs from those of skip, or limit.
func seek(set []uint64, from, limit int, skip uint64) int {
	for row := uint(from); row < uint(limit); row = row&^63 + 64 {
		if word := (set[row/64] ^ skip) >> (row % 64); word != 0 {
			return int(min(row+uint(bits.TrailingZeros64(word)), uint(limit)))
		}
	}
	return limit
}
