package reflectq

import (
	"math"
	"unsafe"

	"github.com/entities/entities/internal/mem"
)

// A viewCursor is a cursor that fills views. The pieces were cut from the view's own type, so every
// write lies within the view and has the type of what is there.
//
// The common pieces are spelled out, at fixed places in the cursor, and inlined into the loop. There
// are several ways to do that, since every few instructions that a loop is spared show (benchmark Views).
type viewCursor struct {
	cursor
	upTo    [ways]int // the rows of the run that each way can take: none, for all but one way
	strides slideStrides
	// Past the first of a scattered run, this is the position of the turn, and the run is all of its table's first
	// block.
	position  int
	batchFrom int // the row of the first view in the batch; MaxInt if each view is the first

	lent unsafe.Pointer // the view, if it is yielded by pointer
	counts
	quick [quickPieces]quickPiece
}

// A quickPiece is a piece as the loop uses it.
type quickPiece struct {
	from       unsafe.Pointer // its source in the run's first row
	stride, to uintptr
	offset     uintptr // of its source in the entity, if it is there
}

func (p *quickPiece) in(i int) unsafe.Pointer { return unsafe.Add(p.from, uintptr(i)*p.stride) }

// next finds the next run, and fills its first view: the first of the array ready, unless one is lent.
func (c *viewCursor) next(ready unsafe.Pointer) bool {
	if c.source != nil {
		c.used = c.position + 1 - c.row
	}
	if !c.cursor.next() {
		c.close()
		return false
	}
	c.goScattered()
	c.position = c.row
	c.prepare()
	if c.plan.lender == nil {
		c.fill(ready, 0)
		return true
	}
	if c.lent == nil {
		c.lent = c.plan.lender.take()
	}
	c.fill(c.lent, 0)
	return true
}

// prepare readies the pieces for a run.
func (c *viewCursor) prepare() {
	r := c.match.view
	c.counts, c.upTo, c.batchFrom = r.counts, [ways]int{}, math.MaxInt
	c.upTo[r.way] = c.sure
	for k := range r.quick {
		p := &r.quick[k]
		c.quick[p.place] = quickPiece{c.origin(p, 0), p.stride, p.to, p.offset}
	}
	if r.way == bySliding {
		c.strides = slideStrides{c.quick[0].stride, c.quick[1].stride, c.quick[2].stride, c.quick[3].stride}
	}
}

// seekScattered is seek for a pool or a list.
func (c *viewCursor) seekScattered(v unsafe.Pointer) bool {
	f := c.findAfter(c.position)
	if f.aim == nil {
		c.position = f.position - 1
		return false
	}
	if c.len > 0 || f.aim.match != c.match {
		c.setRun(f.aim.match, 0, 0)
		c.prepare()
	}
	c.position, c.used = f.position, int(f.row)
	c.fillPieces(v, c.used)
	return true
}

// seek fills v for the first row of the run that matches, from used on, and reports whether there is one.
func (c *viewCursor) seek(v unsafe.Pointer) bool {
	if c.source != nil {
		return c.seekScattered(v)
	}
	for ; c.used < c.len; c.used++ {
		if !c.picky || c.admits(c.used) {
			c.fill(v, c.used)
			return true
		}
	}
	return false
}

// fill makes v the view of the run's i'th entity. If views go in batches, v is an array, and gets those that follow
// too.
func (c *viewCursor) fill(v unsafe.Pointer, i int) {
	c.fillPieces(v, i)
	if c.match.view.way != bySliding || c.plan.viewSize <= slidingSize {
		return
	}
	c.batchFrom, c.upTo[bySliding] = i, min(i+viewBatch, c.sure)
	size := c.plan.viewSize
	for k := range c.quick[:c.addresses] {
		p := c.quick[k]
		to, word := unsafe.Add(v, p.to), p.in(i)
		for range c.upTo[bySliding] - i - 1 {
			to, word = unsafe.Add(to, size), unsafe.Add(word, p.stride)
			*(*unsafe.Pointer)(to) = word
		}
	}
}

// refill fills v for the run's i'th entity in the run's own way, and reports whether that one is known to match.
func (c *viewCursor) refill(v unsafe.Pointer, i int, lent bool) bool {
	return inlineOuter(func() bool {
		switch {
		case i < c.upTo[byRowOptional]:
			c.fillRowOptional(v, i)
			return true
		case lent && i < c.upTo[byRowWords]:
			c.fillRowWords(v, i)
			return true
		case i < c.upTo[byRowCopies]:
			c.fillRowCopies(v, i)
			return true
		case lent && i < c.upTo[byWords]:
			c.fillWords(v, i)
			return true
		case i < c.upTo[byPieces]:
			c.fillPieces(v, i)
			return true
		}
		return false
	})
}

// inlineOuter is mem.Inline for code that uses that in turn, which the compiler would take for recursion.
func inlineOuter(f func() bool) bool { return f() }

// fillWords fills a lent view that is only addresses. What is past its own words goes into the padding.
// Pointers that are assigned together share the collector's test before a write.
func (c *viewCursor) fillWords(v unsafe.Pointer, i int) {
	mem.Inline(func() bool {
		q := &c.quick
		putWords(v, q[0].in(i), q[1].in(i), q[2].in(i), q[3].in(i), q[4].in(i), q[5].in(i))
		return true
	})
}

func putWords(v, w0, w1, w2, w3, w4, w5 unsafe.Pointer) {
	w := (*[lentWords]unsafe.Pointer)(v)
	w[0], w[1], w[2], w[3], w[4], w[5] = w0, w1, w2, w3, w4, w5
}

func (c *viewCursor) entityAt(i int) unsafe.Pointer { return unsafe.Add(c.entity, uintptr(i)*c.stride) }

func (p *quickPiece) of(entity unsafe.Pointer) unsafe.Pointer { return unsafe.Add(entity, p.offset) }

// fillRowWords is fillWords for addresses that are all in the entity itself.
func (c *viewCursor) fillRowWords(v unsafe.Pointer, i int) {
	mem.Inline(func() bool {
		q, e := &c.quick, c.entityAt(i)
		putWords(v, q[0].of(e), q[1].of(e), q[2].of(e), q[3].of(e), q[4].of(e), q[5].of(e))
		return true
	})
}

// fillRowOptional fills a view of two addresses in the entity, and an optional sidecar.
func (c *viewCursor) fillRowOptional(v unsafe.Pointer, i int) {
	mem.Inline(func() bool {
		a, b, p, e := &c.quick[0], &c.quick[1], &c.quick[firstPointer], c.entityAt(i)
		toA, toB, toP := unsafe.Add(v, a.to), unsafe.Add(v, b.to), unsafe.Add(v, p.to)
		wordA, wordB, wordP := a.of(e), b.of(e), *(*unsafe.Pointer)(p.of(e))
		*(*unsafe.Pointer)(toA), *(*unsafe.Pointer)(toB), *(*unsafe.Pointer)(toP) = wordA, wordB, wordP
		return true
	})
}

// fillRowCopies fills a view of one address in the entity, and two copies of 16 bytes from it.
func (c *viewCursor) fillRowCopies(v unsafe.Pointer, i int) {
	mem.Inline(func() bool {
		p, a, b, e := &c.quick[0], &c.quick[firstWide], &c.quick[firstWide+1], c.entityAt(i)
		*(*unsafe.Pointer)(unsafe.Add(v, p.to)) = p.of(e)
		*(*[16]byte)(unsafe.Add(v, a.to)) = *(*[16]byte)(a.of(e))
		*(*[16]byte)(unsafe.Add(v, b.to)) = *(*[16]byte)(b.of(e))
		return true
	})
}

// origin returns what a piece is made from for the run's i'th entity.
func (c *viewCursor) origin(p *piece, i int) unsafe.Pointer {
	if p.source == nil {
		return p.constant
	}
	return unsafe.Add(c.address(p.source, i), p.from)
}

// fillPieces fills any view.
func (c *viewCursor) fillPieces(v unsafe.Pointer, i int) {
	mem.Inline(func() bool {
		q := &c.quick
		if c.addresses > 0 {
			*(*unsafe.Pointer)(unsafe.Add(v, q[0].to)) = q[0].in(i)
		}
		if c.wide > 0 {
			*(*[16]byte)(unsafe.Add(v, q[firstWide].to)) = *(*[16]byte)(q[firstWide].in(i))
			if c.wide > 1 {
				*(*[16]byte)(unsafe.Add(v, q[firstWide+1].to)) = *(*[16]byte)(q[firstWide+1].in(i))
			}
		}
		if !c.more {
			return true
		}
		for k := uint8(1); k < c.addresses; k++ {
			*(*unsafe.Pointer)(unsafe.Add(v, q[k].to)) = q[k].in(i)
		}
		for k := uint8(firstNarrow); k < firstNarrow+c.narrow; k++ {
			*(*[8]byte)(unsafe.Add(v, q[k].to)) = *(*[8]byte)(q[k].in(i))
		}
		for k := uint8(firstPointer); k < firstPointer+c.pointers; k++ {
			*(*unsafe.Pointer)(unsafe.Add(v, q[k].to)) = *(*unsafe.Pointer)(q[k].in(i))
		}
		if c.hasRest {
			c.fillRest(v, i)
		}
		return true
	})
}

func (c *viewCursor) fillRest(v unsafe.Pointer, i int) {
	rest := c.match.view.rest
	for k := range rest {
		p := &rest[k]
		switch from, to := c.origin(p, i), unsafe.Add(v, p.to); {
		case p.action == putAddress:
			*(*unsafe.Pointer)(to) = from
		case p.action == copyPointer:
			*(*unsafe.Pointer)(to) = *(*unsafe.Pointer)(from)
		case p.size == 4:
			*(*[4]byte)(to) = *(*[4]byte)(from)
		default:
			copy(unsafe.Slice((*byte)(to), p.size), unsafe.Slice((*byte)(from), p.size))
		}
	}
}

func (c *viewCursor) close() {
	c.cursor.close()
	if c.lent != nil {
		c.plan.lender.put(c.lent)
	}
}
