package reflectq

import (
	"reflect"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/world"
)

// A loop that cannot step through a run directly uses a batch: an array with one record for each of the run's next
// entities. A record holds the addresses that the loop needs for its entity. The batch is filled one word at a time:
// the first word of every record, then the second word, and so on. That keeps each fill loop short and simple, whatever
// the query.

// A recordLayout describes the records of one query. A record begins with the address of the entity's Flags. The rest
// depends on the query: for EachView it is the view itself.
type recordLayout struct {
	record reflect.Type
	words  []word // the words that fillBatch writes; a match has one locator for each word
}

// A word describes one pointer in a record.
type word struct {
	offset uintptr
	term   int
	part   uintptr // the word points this many bytes into the term's value
	isItab bool    // the word is the type word (itab) of an interface, not the address of a term
	isID   bool    // the word is no pointer, but the entity's ID
}

// flagsWord is the index of the word that points at the entity's Flags. It is the first word in every layout.
const flagsWord = 0

// locate returns one locator for each word of the layout, for the entities of table t. Places says where t has each
// term.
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
	written  int // how many records have been written since the last clear
}

// batchBytes limits the size of a batch, so that the batch fits in the L1 cache together with the entities.
const batchBytes = 16 << 10

func newBatch(record reflect.Type) batch {
	typ := mem.NewType(record)
	capacity := int(min(maxList, 1+batchBytes/typ.Size))
	return batch{records: typ.Alloc(capacity), typ: typ, capacity: capacity}
}

// clear zeroes the records, so that their pointers do not keep an old block of rows from being garbage collected.
func (b *batch) clear() {
	if b.written > 0 {
		b.typ.Clear(b.records, b.written)
		b.written = 0
	}
}

// fillBatch fills in the records for the first n entities of the run. It returns the address of the first record, and
// n.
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

// fillWord writes the k'th word of the first n entities of the run. The first word goes to the address to, and each
// later word goes step bytes further.
func (c *cursor) fillWord(k int, to mem.Addr, step uintptr, n int) {
	var from line
	switch l := &c.matchAt(0).locators[k]; {
	case c.match == nil && c.plan.layout.words[k].isID:
		for i := range n {
			*mem.Field[ids.ID](to, uintptr(i)*step) = c.matchAt(i).rows.Owners()[c.row(i)]
		}
	case c.match == nil && !c.isInSource(l) || !c.findLine(l, &from):
		c.fillOneByOne(k, to, step, n)
	case c.plan.layout.words[k].isID:
		fillIDs(to, step, n, from)
	case l.via == viaField:
		fillFromFields(to, step, n, from)
	case c.isAdjacent():
		fillAdjacent(to, step, n, from)
	default:
		fillListed(to, step, n, from)
	}
}

// fillOneByOne is fillWord for words that no line describes, so that each entity's word must be found separately.
func (c *cursor) fillOneByOne(k int, to mem.Addr, step uintptr, n int) {
	for i := fillFromTables(to, step, c.tableOf[:min(n, len(c.tableOf))], c.rows, c.plan.byTable, k); i < n; i++ {
		m, row := c.matchAt(i), c.row(i)
		var found mem.Addr
		switch l := &m.locators[k]; l.via {
		case viaPool:
			values := l.pool.Rows()
			found = mem.Add(values.At(values.Row(m.rows.Owners()[row])), l.offset)
		case viaField: // only a mixed run comes here, and a mixed run has no rows in overflow blocks
			found = *mem.As[mem.Addr](l.inFirstBlock(row))
		default:
			found = l.inFirstBlock(row)
		}
		*mem.Field[mem.Addr](to, uintptr(i)*step) = found
	}
}

// fillFromTables is the fast path of fillOneByOne for a mixed run, where tables gives each row's table. It fills the
// k'th word of successive entities for as long as their locators are viaRow, which is the usual case. It returns how
// many words it has filled.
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
