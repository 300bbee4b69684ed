package reflectq

import (
	"reflect"

	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/world"
)

// The general way through a run is a batch: an array with one record for each of the next entities. It is filled word
// by word rather than entity by entity, so each of the loops here is short and does one thing, whatever the query.

// A recordLayout describes the records of one query. A record begins with the address of the entity's Flags. The rest
// is for the query to say: for EachView it is the view itself.
type recordLayout struct {
	record reflect.Type
	words  []word // those that fill writes; a match has a locator for each
}

// A word is one pointer in a record.
type word struct {
	offset uintptr
	term   int
	part   uintptr // the offset in the term of what it points at
	isItab bool    // it is the first word of an interface, and not an address
}

// flagsWord is the number of the first word in every layout.
const flagsWord = 0

// locate returns the locator of each word, for a type that has the terms in the given places.
func (l *recordLayout) locate(t *world.Table, terms []world.Term, places []world.Place) []locator {
	locators := []locator{flagsWord: locatorOf(t.Rows(), t.FlagsPlace())}
	for _, w := range l.words[min(len(l.words), flagsWord+1):] { // a query that needs no batch has no words
		switch place := places[w.term]; {
		case w.isItab:
			locators = append(locators, constantLocator(place.Itab))
		case place.Origin == world.InPool && terms[w.term].Optional:
			locators = append(locators, fieldLocator(t.Rows(), place))
		default:
			found := locatorOf(t.Rows(), place)
			found.offset += w.part
			locators = append(locators, found)
		}
	}
	return locators
}

// A batch is the memory for records.
type batch struct {
	records  mem.Addr
	typ      *mem.Type
	capacity int
	written  int // how many of them since the last clear
}

// batchBytes bounds a batch, so that it fits the fastest cache beside the entities.
const batchBytes = 16 << 10

func newBatch(record reflect.Type) batch {
	typ := mem.NewType(record)
	capacity := int(min(maxList, 1+batchBytes/typ.Size))
	return batch{records: typ.Alloc(capacity), typ: typ, capacity: capacity}
}

// clear leaves no pointer that would keep an old block of rows from the collector.
func (b *batch) clear() {
	if b.written > 0 {
		b.typ.Clear(b.records, b.written)
		b.written = 0
	}
}

// fillBatch makes the records of the first entities of the run. It returns the first, and how many there are.
func (c *cursor) fillBatch() (records mem.Addr, n int) {
	b := &c.borrowMemory().batch
	if b.records == nil {
		*b = newBatch(c.plan.layout.record)
	}
	n = min(c.len, c.reach, b.capacity)
	b.written = max(b.written, n)
	for k, w := range c.plan.layout.words {
		if k != flagsWord || c.flags.isSet {
			c.fillWord(k, mem.Add(b.records, w.offset), b.typ.Size, n)
		}
	}
	return b.records, n
}

// fillWord writes the k'th word of the first n entities of the run, to places a step apart.
func (c *cursor) fillWord(k int, to mem.Addr, step uintptr, n int) {
	var from line
	switch l := &c.matchAt(0).locators[k]; {
	case c.match == nil && !c.isInSource(l) || !c.findLine(l, &from):
		c.fillOneByOne(k, to, step, n)
	case l.via == viaField:
		fillFromFields(to, step, n, from)
	case c.isAdjacent():
		fillAdjacent(to, step, n, from)
	default:
		fillListed(to, step, n, from)
	}
}

// fillOneByOne is fillWord where the words lie on no line.
func (c *cursor) fillOneByOne(k int, to mem.Addr, step uintptr, n int) {
	for i := fillFromTables(to, step, c.tableOf[:min(n, len(c.tableOf))], c.rows, c.plan.byTable, k); i < n; i++ {
		m, row := c.matchAt(i), c.row(i)
		var found mem.Addr
		switch l := &m.locators[k]; l.via {
		case viaPool:
			values := l.pool.Rows()
			found = mem.Add(values.At(values.Row(m.rows.Owners()[row])), l.offset)
		case viaField: // only a mixed run comes here, and has no row that has overflowed
			found = *mem.As[mem.Addr](l.inFirstBlock(row))
		default:
			found = l.inFirstBlock(row)
		}
		*mem.Field[mem.Addr](to, uintptr(i)*step) = found
	}
}

// fillFromTables fills the k'th word for rows that each name their table, for as long as that word is the row's address,
// as it usually is. It returns how many it has filled.
//
//go:noinline
func fillFromTables(to mem.Addr, step uintptr, tables, rows []uint32, byTable []*match, k int) int {
	for i, row := range rows[:len(tables)] {
		l := &byTable[tables[i]].locators[k]
		if l.via != viaRow {
			return i
		}
		*mem.Field[mem.Addr](to, uintptr(i)*step) = l.inFirstBlock(int(row))
	}
	return len(tables)
}
