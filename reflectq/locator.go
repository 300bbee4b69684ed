package reflectq

import (
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/rows"
	"github.com/entities/entities/internal/world"
)

// A locator finds one word that a loop needs, for the entities of one type. The word is usually the address of a term.
type locator struct {
	via via

	// The row of an entity has an address: offset bytes and one stride for each row after *first. A constant word has
	// no stride.
	first          *mem.Addr
	offset, stride uintptr
	lane           int // if the address is in one of the table's lanes, which can overflow; otherwise noLane

	pool *world.Pool
	itab mem.Addr // if the address is that of an entity in an interface
}

// via says how a locator gets from a row to its word.
type via uint8

const (
	viaRow   via = iota // the word is the row's address
	viaField            // the word is the pointer at that address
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

// fieldLocator finds a sidecar by the entity's own pointer, which is far quicker to get at than the pool's index.
func fieldLocator(table *rows.View, sidecar world.Place) locator {
	return locator{via: viaField, first: table.FirstIn(0), offset: sidecar.Offset, stride: table.Size()}
}

// inFirstBlock returns the address of a row that has not overflowed.
func (l *locator) inFirstBlock(row int) mem.Addr {
	return mem.Add(*l.first, l.offset+uintptr(row)*l.stride)
}

// address returns the address of any row.
func (l *locator) address(table *rows.View, row int) mem.Addr {
	if row < table.First().Cap || l.lane == noLane {
		return l.inFirstBlock(row)
	}
	return mem.Add(table.Cell(l.lane, row), l.offset)
}

// isInSource reports whether a word is in the pool that the loop walks. If so, it is there for every type that matches.
func (c *cursor) isInSource(l *locator) bool { return l.via == viaPool && l.pool == c.pool }

// findLine sets the line of a locator that isInSource, or in a run that is not mixed. It reports false if there is none, since each value
// has to be looked up in a pool. For viaField, it is the line of the fields.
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
