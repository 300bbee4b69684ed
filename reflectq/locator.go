package reflectq

import (
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/rows"
	"github.com/entities/entities/internal/world"
)

// A locator computes one word of a record (see recordLayout) for any entity of one type. The word is usually the
// address of a term.
type locator struct {
	via via

	// The locator's address for a row is *first + offset + row*stride. For a constant word, stride is 0.
	first          *mem.Addr
	offset, stride uintptr
	// lane is the table's lane that holds the address: 0 for the entity structs, and higher for a column. A lane may
	// continue in overflow blocks, where the formula above does not apply. For any other memory, lane is noLane.
	lane int

	pool *world.Pool
	itab mem.Addr // for an interface term: the type word that goes with the entity's address
}

// via says how a locator gets from a row to its word.
type via uint8

const (
	viaRow   via = iota // the word is the locator's address for the row
	viaField            // the word is the pointer that is stored at that address
	viaPool             // the word is the address of the entity's value in the pool, plus offset
)

const noLane = -1

// locatorOf returns the locator of the address of a term.
func locatorOf(table *rows.View, p world.Place) locator {
	switch p.Origin {
	case world.InRow:
		return locator{first: table.FirstIn(p.Lane), offset: p.Offset, stride: p.Stride, lane: p.Lane, itab: p.Itab}
	case world.InOwners:
		return locator{first: table.FirstOwner(), stride: p.Stride, lane: noLane}
	case world.InPool:
		return locator{via: viaPool, pool: p.Pool}
	}
	return constantLocator(nil)
}

func constantLocator(word mem.Addr) locator { return locator{first: &word, lane: noLane} }

// fieldLocator returns a locator that reads a sidecar's address from the entity's own pointer field, which is much
// faster than a lookup in the pool's index.
func fieldLocator(table *rows.View, sidecar world.Place) locator {
	return locator{via: viaField, first: table.FirstIn(0), offset: sidecar.Offset, stride: table.Size()}
}

// inFirstBlock returns the locator's address for a row, which must not be in an overflow block.
func (l *locator) inFirstBlock(row int) mem.Addr {
	return mem.Add(*l.first, l.offset+uintptr(row)*l.stride)
}

// address returns the locator's address for any row, including a row in an overflow block.
func (l *locator) address(table *rows.View, row int) mem.Addr {
	if row < table.First().Cap || l.lane == noLane {
		return l.inFirstBlock(row)
	}
	return mem.Add(table.Cell(l.lane, row), l.offset)
}

// isInSource reports whether l points into the pool that the loop walks. If so, the same holds for that word in every
// matching type.
func (c *cursor) isInSource(l *locator) bool { return l.via == viaPool && l.pool == c.pool }

// findLine stores in *to the line that gives l's word for each entity of the run. Either the run must not be mixed, or
// l must satisfy isInSource. It reports false if no line exists, because each value must be looked up in a pool. For a
// viaField locator, the line gives the addresses of the pointer fields, not of the values.
func (c *cursor) findLine(l *locator, to *line) bool {
	switch {
	case l.via != viaPool:
		to.base, to.stride, to.index = l.address(c.match.rows, c.firstRow), l.stride, firstOf(c.rows)
	case c.isInSource(l):
		to.base, to.stride, to.index = mem.Add(l.pool.Rows().At(c.start), l.offset), l.pool.Rows().Size(), firstOf(c.positions)
	default:
		return false
	}
	return true
}
