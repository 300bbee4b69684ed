package reflectq

import (
	"iter"
	"reflect"
	"unsafe"

	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/store"
)

// EachView is [Each] for any number of terms, which are the fields of a struct:
//
//	type rider struct {
//		*Position
//		*Velocity
//		Mount *Mount `entity:"optional"`
//	}
//
//	for r := range reflectq.EachView[*rider](w) { ... }
//
// Such a struct is called a view. A pointer or interface field tagged optional is nil for an entity that lacks the
// term.
//
// If V is a pointer to the struct, as above, the view lies in memory that the loop reuses. That is fast for a view of
// any size, but the pointer is valid only for that iteration: to keep the view, copy *r rather than r.
//
// If V is the struct itself, each view is a copy. That is faster still for a view of up to four pointers, but slow for
// a view of more than four machine words.
func EachView[V any](w *store.World, clauses ...Clause) iter.Seq[V] {
	return func(yield func(V) bool) {
		var c viewCursor
		c.open(w, mem.KeyOf[single[view[V]]](), viewQuery, clauses)
		byPointer := kindOf[V]() == reflect.Pointer
		for c.next() {
			inRegisters := !byPointer && unsafe.Sizeof(*new(V)) <= slidingSize
			var small V // the view, if it is in registers
			at, i := c.first, 0
			if inRegisters && at == nil {
				small = *(*V)(unsafe.Pointer(&c.firstWords))
			} else if inRegisters {
				small = *(*V)(at)
			}
			strides, lastSliding, recordSize, lastPlain := c.strides, c.lastSliding, c.recordSize, c.lastPlain
			counter, seen := c.counter, c.seen
		turn:
			entity := c.whole(i)
			_ = entity
			if goOn := yield(viewAt(small, at, byPointer, inRegisters)); goOn && *counter == seen {
				if inRegisters && i < lastSliding {
					small, i = slide(small, strides), i+1
					goto turn
				}
				if inRegisters && i < c.lastListed {
					small, i = slide(small, strides.times(uintptr(c.rows[i+1])-uintptr(c.rows[i]))), i+1
					goto turn
				}
				if inRegisters && i < c.lastPlain {
					small, i = *(*V)(unsafe.Add(c.first, uintptr(i+1)*c.recordSize)), i+1
					goto turn
				}
				if !inRegisters && i < lastPlain {
					at, i = unsafe.Add(at, recordSize), i+1
					goto turn
				}
				if at, i = c.after(i); at != nil {
					if inRegisters {
						small = *(*V)(at)
					}
					goto turn
				}
			} else if goOn {
				c.used = i + 1
			} else {
				c.close()
				return
			}
		}
	}
}

type view[V any] struct{ _ V }

// viewAt returns the current view: small if the view is kept in registers, and otherwise the view at the address at.
// The casts are safe because the plan has laid out the record with the view struct at that address.
func viewAt[V any](small V, at unsafe.Pointer, byPointer, inRegisters bool) V {
	switch {
	case inRegisters:
		return small
	case byPointer:
		return *(*V)(unsafe.Pointer(&at))
	}
	return *(*V)(at)
}

// A viewCursor is a cursor for a loop over views. Usually each view is part of a record in a batch. A small view that
// is yielded by value needs no batch over the rows of one table. It "slides" instead: the loop gets the next view
// by adding a stride to each address in the current view, once for each row that it moves on.
type viewCursor struct {
	cursor

	first      mem.Addr // the view in the first record; nil if the run slides
	filled     int      // how many records there are
	lastPlain  int      // the index of the last record, if records need no flag test and no copying; otherwise 0
	recordSize uintptr
	copies     copier

	// If the run slides, one of these is the index of its last entity: lastSliding for adjacent rows, and lastListed
	// for a list of rows.
	lastSliding, lastListed int
	firstWords              [slidingWords]mem.Addr
	strides                 slideStrides
}

// next finds the next run and makes its first view, or reports that there is none.
func (c *viewCursor) next() bool {
	if !c.cursor.next() {
		return false
	}
	c.first, c.filled, c.lastPlain, c.lastSliding, c.lastListed = nil, 0, 0, 0, 0
	if c.match != nil && c.match.slides && !c.flags.isSet {
		c.beginSliding()
		return true
	}
	records, n := c.fillBatch()
	c.first, c.filled, c.recordSize = mem.Add(records, viewOffset), n, c.memory.batch.typ.Size
	if c.plan.copies != nil {
		c.copies = c.plan.copies.copier
		c.copies.refresh(c.first)
	} else if !c.flags.isSet {
		c.lastPlain = n - 1
	}
	return true
}

func (c *viewCursor) beginSliding() {
	var strides [slidingWords]uintptr
	locators := c.match.locators[flagsWord+1:]
	for k := range locators {
		c.firstWords[k], strides[k] = locators[k].address(c.match.rows, c.row(0)), locators[k].stride
	}
	c.strides = slideStrides{strides[0], strides[1], strides[2], strides[3]}
	if c.isAdjacent() {
		c.lastSliding = c.len - 1
	} else {
		c.lastListed = c.len - 1
	}
}

// after returns the address of the view of the first matching entity after the run's i'th entity, and that entity's
// index. If no such entity is left, after sets c.used and returns nil.
func (c *viewCursor) after(i int) (mem.Addr, int) {
	s := inlineStep(func() step {
		for i++; i < c.filled; i++ {
			at := unsafe.Add(c.first, uintptr(i)*c.recordSize)
			if !c.flags.isSet || c.flags.passes(*(*mem.Addr)(unsafe.Add(at, -viewOffset))) {
				c.copies.refresh(at)
				return step{a: at, i: i}
			}
		}
		c.used = i
		return step{}
	})
	return s.a, s.i
}

// inlineStep is a duplicate of mem.Inline, for a closure that itself calls mem.Inline. The compiler would take nested
// calls of the same function for recursion, and would not inline them.
func inlineStep(f func() step) step { return f() }

const (
	// slidingWords is the size, in words, of the largest struct that the compiler keeps in registers.
	slidingWords = 4
	slidingSize  = slidingWords * mem.WordSize
)

// slideStrides is a struct since the compiler keeps no array in registers.
type slideStrides struct{ a, b, c, d uintptr }

// times returns the strides for a step over several rows. For a step backwards, rows has wrapped around, and so do the
// products.
func (s slideStrides) times(rows uintptr) slideStrides {
	return slideStrides{s.a * rows, s.b * rows, s.c * rows, s.d * rows}
}

// slide returns the next entity's view. Each word of v is an address, and moves on by its stride. The size
// is a constant, so the compiler leaves one addition per word, on a view that stays in registers.
func slide[V any](v V, strides slideStrides) V {
	return mem.Inline(func() V {
		type word = *unsafe.Pointer
		const wordSize = mem.WordSize
		moved := v
		at := unsafe.Pointer(&moved)
		if unsafe.Sizeof(v) >= 1*wordSize {
			*word(unsafe.Add(at, 0*wordSize)) = unsafe.Add(*word(unsafe.Add(at, 0*wordSize)), strides.a)
		}
		if unsafe.Sizeof(v) >= 2*wordSize {
			*word(unsafe.Add(at, 1*wordSize)) = unsafe.Add(*word(unsafe.Add(at, 1*wordSize)), strides.b)
		}
		if unsafe.Sizeof(v) >= 3*wordSize {
			*word(unsafe.Add(at, 2*wordSize)) = unsafe.Add(*word(unsafe.Add(at, 2*wordSize)), strides.c)
		}
		if unsafe.Sizeof(v) >= 4*wordSize {
			*word(unsafe.Add(at, 3*wordSize)) = unsafe.Add(*word(unsafe.Add(at, 3*wordSize)), strides.d)
		}
		return moved
	})
}
