package reflectq

import (
	"reflect"

	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/world"
)

// A pairCursor is a cursor for a loop that keeps up to two terms, a and b, in registers. If the query has one term, a
// and b are both that term.
//
// The inlined loop steps through adjacent rows or a list of rows by itself. If flags must be tested, the run is mixed
// or a term must be looked up in a pool, the loop calls the method after to get each next entity.
type pairCursor struct {
	cursor
	first        step
	a, b         line
	itabA, itabB mem.Addr // for a term that is an interface: the type word of the current entity

	// At most one of these four fields is set, and it says how to step through the run. lastAdjacent is the index of
	// the last entity in a run of adjacent rows, and lastListed is the same for a list of rows. records is the batch,
	// for a run that cannot be stepped through directly.
	lastAdjacent, lastListed int
	flagged                  int // the number of adjacent rows, if their flags must be tested
	records                  []pairRecord

	flagsLine line
}

// A pairRecord is the batch record of a loop that uses a pairCursor.
type pairRecord struct{ flags, a, b, itabA, itabB mem.Addr }

// wordA and wordB are the indexes of the two terms' words in the layout of a pairRecord.
const wordA, wordB = 1, 2

func pairLayout(terms []world.Term) recordLayout {
	last := len(terms) - 1
	words := []word{flagsWord: {}, wordA: {offset: 1 * mem.WordSize}, wordB: {offset: 2 * mem.WordSize, term: last}}
	if terms[0].Form == world.AsInterface {
		words = append(words, word{offset: 3 * mem.WordSize, isItab: true})
	}
	if terms[last].Form == world.AsInterface {
		words = append(words, word{offset: 4 * mem.WordSize, term: last, isItab: true})
	}
	return recordLayout{reflect.TypeFor[pairRecord](), words}
}

// A step is where a loop stands in its run. It is small enough to stay in registers.
type step struct {
	a, b mem.Addr // the addresses of the terms
	i    int
}

// next finds the next run, and reports whether there is one.
func (c *pairCursor) next() bool {
	if c.nextIsWholeTable() {
		m := c.tables[c.begun]
		n, a, b := m.rows.Len(), &m.locators[wordA], &m.locators[wordB]
		c.begun++
		c.len, c.firstRow, c.lastAdjacent = n, 0, n-1
		c.start, c.end, c.limit = 0, n, n
		c.a.stride, c.b.stride = a.stride, b.stride
		c.head.Key, c.head.Size = m.key, m.rows.Size()
		c.match, c.head.First = m, m.rows.First().Addr
		c.first.a, c.first.b = a.inFirstBlock(0), b.inFirstBlock(0)
		c.itabA, c.itabB = a.itab, b.itab
		return true
	}
	if !c.cursor.next() {
		return false
	}
	c.lastAdjacent, c.lastListed, c.flagged, c.records = 0, 0, 0, nil
	m := c.match
	canStep := m != nil && (c.isAdjacent() || !c.flags.isSet)
	if !canStep || !c.findLine(&m.locators[wordA], &c.a) || !c.findLine(&m.locators[wordB], &c.b) {
		c.records = mem.Slice[pairRecord](c.fillBatch())
		first := &c.records[0]
		c.first.a, c.first.b, c.itabA, c.itabB = first.a, first.b, first.itabA, first.itabB
		return true
	}
	c.first.a, c.first.b = c.a.at(0), c.b.at(0)
	c.itabA, c.itabB = m.locators[wordA].itab, m.locators[wordB].itab
	switch {
	case c.flags.isSet:
		c.flagged = c.len
		c.findLine(&m.locators[flagsWord], &c.flagsLine)
	case c.isAdjacent():
		c.lastAdjacent = c.len - 1
	default:
		c.lastListed = c.len - 1
	}
	return true
}

// nextIsWholeTable reports whether next can take its fast path: the next run is an entire packed table with nothing to
// test, and the previous run was also of adjacent rows. Most runs qualify. The fast path takes a quarter of the time of
// the general path, which matters in a small world, and in a world with many types.
func (c *pairCursor) nextIsWholeTable() bool {
	return mem.Inline(func() bool {
		if c.begun == len(c.tables) || !c.isBetweenTables() || !c.isAdjacent() || c.flags.isSet || c.division != nil {
			return false
		}
		m := c.tables[c.begun]
		return len(m.filters) == 0 && m.rows.IsSolid() && m.table.Unchanged(c.began) && c.records == nil
	})
}

// after returns the step for the first matching entity after s, in a run that the inlined loop cannot step through by
// itself. If no such entity is left, after sets c.used and returns a step whose i is negative.
func (c *pairCursor) after(s step, strideA, strideB uintptr, hasInterface bool) step {
	return mem.Inline(func() step {
		a, b, i := s.a, s.b, s.i+1
		for ; i < c.flagged; i++ {
			a, b = mem.Add(a, strideA), mem.Add(b, strideB)
			if c.flags.passes(mem.Add(c.flagsLine.base, uintptr(i)*c.flagsLine.stride)) {
				return step{a, b, i}
			}
		}
		for ; uint(i) < uint(len(c.records)); i++ {
			if r := &c.records[i]; !c.flags.isSet || c.flags.passes(r.flags) {
				if hasInterface {
					c.itabA, c.itabB = r.itabA, r.itabB
				}
				return step{r.a, r.b, i}
			}
		}
		c.used = i
		return step{i: -1}
	})
}
