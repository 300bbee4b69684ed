package column

import (
	"math/bits"
	"slices"

	"github.com/entities/entities/internal/ids"
)

// Mode says where Pack leaves the rows.
type Mode uint8

// The modes, which combine. With neither, rows change block only if the column has overflowed.
const (
	Shrink Mode = 1 << iota // leave no spare capacity
	Move                    // always change block, and keep the old one for StaleWrite
)

// Pack makes the column one block without holes, and zeroes what it vacates. It
// calls moved for each row that gets a new number, and reports whether all rows
// have a new address.
func (c *Column) Pack(mode Mode, moved func(owner ids.ID, row int)) (relocated bool) {
	if mode&Move != 0 {
		c.vacatedBy = append(c.vacatedBy[:0], c.Owners...)
	}
	if c.Holes > 0 {
		c.fillHoles(moved)
		c.truncate(c.Live())
	}
	capacity := cap(c.Owners)
	if mode&Shrink != 0 {
		capacity, c.deadWords = len(c.Owners), nil
	}
	if relocated = mode&Move != 0 || capacity != c.Head.Cap || c.Overflowed(); relocated {
		c.relocate(capacity, mode)
	}
	return relocated
}

// fillHoles moves the live rows that lie past the packed length into the holes
// before it, both in ascending order.
func (c *Column) fillHoles(moved func(ids.ID, int)) {
	live := c.Live()
	if live == 0 {
		return
	}
	slices.Sort(c.deadWords)
	from := live
	for _, i := range c.deadWords {
		for word := c.dead[i]; word != 0; word &= word - 1 {
			hole := i*64 + bits.TrailingZeros64(word)
			if hole >= live {
				return
			}
			from = c.seek(from, len(c.Owners), ^uint64(0))
			c.Assign(c.At(hole), c.At(from))
			c.Owners[hole] = c.Owners[from]
			moved(c.Owners[hole], hole)
			from++
		}
	}
}

// truncate zeroes and drops the rows from n on, and forgets all holes.
func (c *Column) truncate(n int) {
	for b := &c.Head; b != nil; b = b.next {
		if keep := max(0, n-b.Start); keep < b.Len {
			c.typ.Clear(c.typ.At(b.Addr, keep), b.Len-keep)
			b.Len = keep
		}
	}
	for _, i := range c.deadWords {
		c.dead[i] = 0
	}
	c.Owners, c.deadWords, c.Holes = c.Owners[:n], c.deadWords[:0], 0
}

func (c *Column) relocate(capacity int, mode Mode) {
	head := c.newBlock(0, capacity)
	head.Len = len(c.Owners)
	c.vacated = nil
	for b := &c.Head; b != nil; b = b.next {
		if b.Len > 0 {
			c.typ.Copy(c.typ.At(head.Addr, b.Start), b.Addr, b.Len)
			c.typ.Clear(b.Addr, b.Len)
		}
		if mode&Move != 0 {
			c.vacated = append(c.vacated, *b)
		}
	}
	c.Head = head
	if capacity != cap(c.Owners) {
		c.resizeBookkeeping(capacity)
	}
}

// StaleWrite returns the former owner of a row that the last Move vacated and
// that has been written to since. It zeroes the row, so each write is found once.
func (c *Column) StaleWrite() (owner ids.ID, found bool) {
	for _, b := range c.vacated {
		for i := range min(b.Cap, len(c.vacatedBy)-b.Start) {
			if row := c.typ.At(b.Addr, i); !c.typ.IsZero(row) {
				c.typ.Clear(row, 1)
				return c.vacatedBy[b.Start+i], true
			}
		}
	}
	return ids.ID{}, false
}
