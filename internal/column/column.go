// Package column stores rows of one type that stay where they are until the
// column is packed. Entity tables and sidecar pools are both built on it.
package column

import (
	"math"
	"math/bits"
	"reflect"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
)

// MaxRows bounds the rows of a column, dead ones included.
const MaxRows = math.MaxInt32

// A Column is a sequence of rows, each with the ID that owns it.
//
//	rows:  0 ... Head.Cap-1 | ... overflow blocks ... | capacity
//
// Between two Packs rows are only appended or marked dead. Memory past the last
// row is zero, unless a stale pointer has written there.
type Column struct {
	Head Block
	Size uintptr // of a row
	// Owners has the owner of every row, dead or alive, and the capacity of all
	// blocks together. It is the truth about a row, whatever the row itself says.
	Owners []ids.ID
	Holes  int // the number of dead rows

	typ       *mem.Type
	firstCap  int
	dead      []uint64 // one bit per row of capacity
	deadWords []int    // the indexes of the non-zero words of dead
	vacated   []Block  // what the last Move left behind, for StaleWrite
	vacatedBy []ids.ID
}

// A Block is one allocation of rows.
type Block struct {
	mem.Header
	Start int    // the number of its first row
	next  *Block // Head links to the newest block, and each other to the one before
}

// New returns an empty column of t. It allocates firstCap rows on first use, or a few if that is zero.
func New(t reflect.Type, firstCap int) Column {
	if firstCap == 0 {
		firstCap = int(max(1, min(16, 4096/max(1, t.Size()))))
	}
	return Column{typ: mem.NewType(t), Size: t.Size(), firstCap: firstCap}
}

// Live returns the number of live rows.
func (c *Column) Live() int { return len(c.Owners) - c.Holes }

// Full reports whether a Push must wait for a Grow.
func (c *Column) Full() bool { return len(c.Owners) == cap(c.Owners) }

// Overflowed reports whether the column has more than one block.
func (c *Column) Overflowed() bool { return c.Head.next != nil }

func (c *Column) block(row int) *Block {
	b := &c.Head
	for uint(row-b.Start) >= uint(b.Cap) {
		b = b.next
	}
	return b
}

// At returns the address of a row.
func (c *Column) At(row int) mem.Addr {
	b := c.block(row)
	return mem.Add(b.Addr, uintptr(row-b.Start)*c.Size)
}

// Push appends a zero row and returns its address. The column must not be Full.
func (c *Column) Push(owner ids.ID) mem.Addr {
	row := len(c.Owners)
	c.Owners = c.Owners[:row+1]
	c.Owners[row] = owner
	b := c.block(row)
	b.Len++
	return mem.Add(b.Addr, uintptr(row-b.Start)*c.Size)
}

// PushFirst is Push for a column that has room in its first block.
func (c *Column) PushFirst(owner ids.ID) {
	row := c.Head.Len
	c.Owners, c.Head.Len = c.Owners[:row+1], row+1
	c.Owners[row] = owner
}

// Assign copies one value of the column's type.
func (c *Column) Assign(dst, src mem.Addr) { c.typ.Copy(dst, src, 1) }

// Room returns how many more rows the column can ever take before a Pack.
func (c *Column) Room() int {
	return int(min(MaxRows, math.MaxInt/max(1, c.Size))) - len(c.Owners)
}

// Grow makes space for n more rows, at most Room, without moving any.
func (c *Column) Grow(n int) {
	capacity := cap(c.Owners)
	if n <= capacity-len(c.Owners) {
		return
	}
	step := capacity
	if step > 4096 {
		step /= 2
	}
	rows := len(c.Owners)
	grown := rows + min(c.Room(), max(n, c.firstCap-rows, capacity-rows+step))
	if rows == 0 {
		c.Head = c.newBlock(0, grown)
	} else {
		b := c.newBlock(capacity, grown-capacity)
		b.next, c.Head.next = c.Head.next, &b
	}
	c.resizeBookkeeping(grown)
}

func (c *Column) newBlock(start, capacity int) Block {
	return Block{Header: mem.Header{Addr: c.typ.Alloc(capacity), Cap: capacity}, Start: start}
}

func (c *Column) resizeBookkeeping(capacity int) {
	c.Owners = append(make([]ids.ID, 0, capacity), c.Owners...)
	dead := make([]uint64, capacity/64+1)
	copy(dead, c.dead)
	c.dead = dead
}

// Kill marks a live row dead. Its contents stay until the next Pack.
func (c *Column) Kill(row int) {
	c.markDead(uint(row)/64, 1<<(uint(row)%64))
	c.Holes++
}

// KillRun is Kill for n rows in a row.
func (c *Column) KillRun(from, n int) {
	for row, end := uint(from), uint(from+n); row < end; row = row&^63 + 64 {
		c.markDead(row/64, ^uint64(0)>>(64-min(64, end-row))<<(row%64))
	}
	c.Holes += n
}

func (c *Column) markDead(word uint, rows uint64) {
	if c.dead[word] == 0 {
		c.deadWords = append(c.deadWords, int(word))
	}
	c.dead[word] |= rows
}

// IsDead reports whether a row was killed.
func (c *Column) IsDead(row int) bool { return c.dead[uint(row)/64]&(1<<(uint(row)%64)) != 0 }

// Run returns the first run of live, adjacent rows in [from, limit), as
// [start, end), or start == limit if there is none. It looks no more than reach
// rows ahead for a hole, so that a caller who asks again after each Kill stays linear.
func (c *Column) Run(from, limit, reach int) (start, end int) {
	start, end = from, limit
	if c.Holes > 0 {
		start = c.seek(from, limit, ^uint64(0))
		end = c.seek(start, start+min(reach, limit-start), 0)
	}
	if end > c.Head.Cap && start < limit {
		b := c.block(start)
		end = min(end, b.Start+b.Cap)
	}
	return start, end
}

// seek returns the first row in [from, limit) whose dead bit differs from those of skip, or limit.
func (c *Column) seek(from, limit int, skip uint64) int {
	for row := uint(from); row < uint(limit); row = row&^63 + 64 {
		if word := (c.dead[row/64] ^ skip) >> (row % 64); word != 0 {
			return int(min(row+uint(bits.TrailingZeros64(word)), uint(limit)))
		}
	}
	return limit
}

// Bytes returns the memory that the column holds, spare capacity included.
func (c *Column) Bytes() int {
	return cap(c.Owners)*(int(c.Size)+8) + len(c.dead)*8
}
