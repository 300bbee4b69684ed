package column

import "reflect"

// CopyFrom makes c one block that holds the live rows of src, in the order that
// packing src would give, and zeroes what it vacates. A nil src is empty. It only
// reads src, and allocates only if c is too small.
func (c *Column) CopyFrom(src *Column) {
	live := 0
	if src != nil {
		live = src.Live()
	}
	if live > c.Head.Cap || c.Overflowed() {
		c.truncate(0)
		c.Head = c.newBlock(0, max(live+live/8, cap(c.Owners)))
		c.resizeBookkeeping(c.Head.Cap)
	}
	c.truncate(min(live, len(c.Owners)))
	if live == 0 {
		return
	}
	c.Owners, c.Head.Len = append(c.Owners[:0], src.Owners[:live]...), live
	for b := &src.Head; b != nil; b = b.next {
		if n := min(b.Len, live-b.Start); n > 0 {
			c.typ.Copy(c.At(b.Start), b.Addr, n)
		}
	}
	for hole, from := 0, live; src.Holes > 0; hole, from = hole+1, from+1 {
		if hole = src.seek(hole, live, 0); hole == live {
			break
		}
		from = src.seek(from, len(src.Owners), ^uint64(0))
		c.Assign(c.At(hole), src.At(from))
		c.Owners[hole] = src.Owners[from]
	}
}

// Packed returns c, a column of typ, if it has no holes, and otherwise a copy without them.
func (c *Column) Packed(typ reflect.Type) *Column {
	if c.Holes == 0 {
		return c
	}
	packed := New(typ, 0)
	packed.CopyFrom(c)
	return &packed
}
