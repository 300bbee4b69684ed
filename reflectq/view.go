package reflectq

import (
	"iter"
	"unsafe"

	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/store"
)

// EachView is [Each] for any number of terms, which are the fields of the struct V:
//
//	type rider struct {
//		*Position
//		*Velocity
//		Mount *Mount `entity:"optional"`
//	}
//
// A pointer or interface field tagged optional is nil where the entity lacks the
// term. Prefer pointers to copies: a view of pointers alone is several times faster,
// and one of over 8 KB is too large for the stack, so its loop allocates.
func EachView[V any](w *store.World, clauses ...Clause) iter.Seq[V] {
	return func(yield func(V) bool) {
		var c viewCursor
		var ready [viewBatch]V
		c.open(w, mem.KeyOf[single[view[V]]](), viewQuery, clauses)
		in := c.w
		for c.next(unsafe.Pointer(&ready)) {
			var v V
			if unsafe.Sizeof(v) <= slidingSize {
				v = ready[0]
			}
			for sure, epoch := int32(c.sure), in.Epoch(); ; {
				entity := c.whole(c.sure - int(sure))
				_ = entity
				small := v
				current := &small
				if unsafe.Sizeof(v) > slidingSize {
					current = &ready[c.turn%viewBatch]
				}
				if sure--; !yield(*current) {
					c.close()
					return
				}
				if unsafe.Sizeof(v) > slidingSize {
					if c.turn++; c.turn < c.filled && in.Epoch() == epoch {
						continue
					}
				} else if sure > 0 && in.Epoch() == epoch {
					// Each word is an address, and moves on by its stride. The size is a constant, so
					// the compiler leaves one addition per word, on a view that stays in registers.
					type word = *unsafe.Pointer
					moved := v
					at := unsafe.Pointer(&moved)
					if unsafe.Sizeof(v) >= 1*wordSize {
						*word(unsafe.Add(at, 0*wordSize)) = unsafe.Add(*word(unsafe.Add(at, 0*wordSize)), c.strides[0])
					}
					if unsafe.Sizeof(v) >= 2*wordSize {
						*word(unsafe.Add(at, 1*wordSize)) = unsafe.Add(*word(unsafe.Add(at, 1*wordSize)), c.strides[1])
					}
					if unsafe.Sizeof(v) >= 3*wordSize {
						*word(unsafe.Add(at, 2*wordSize)) = unsafe.Add(*word(unsafe.Add(at, 2*wordSize)), c.strides[2])
					}
					if unsafe.Sizeof(v) >= 4*wordSize {
						*word(unsafe.Add(at, 3*wordSize)) = unsafe.Add(*word(unsafe.Add(at, 3*wordSize)), c.strides[3])
					}
					v = moved
					continue
				}
				if !c.step(unsafe.Pointer(&ready), c.sure-int(sure), epoch) {
					break
				}
				if unsafe.Sizeof(v) <= slidingSize {
					v = ready[0]
				}
			}
		}
	}
}

type view[V any] struct{ _ V }

const (
	wordSize = unsafe.Sizeof(uintptr(0))
	// slidingWords is the size of the largest struct that the compiler keeps in registers.
	slidingWords = 4
	slidingSize  = slidingWords * wordSize
	// A larger view is copied with wide loads, which stall on words that have just been
	// stored. So several are made at a time, unless they hold copies, which must be fresh.
	viewBatch = 16
)

// A viewCursor fills a view. The pieces that it follows were cut from the view's
// own type, so every write lies within the view and has the type of what is there.
type viewCursor struct {
	cursor
	strides      [slidingWords]uintptr
	turn, filled uint // in the batch
}

func (c *viewCursor) next(v unsafe.Pointer) bool {
	if !c.cursor.next() {
		return false
	}
	if c.strides = c.match.view.strides; !c.match.view.slides {
		c.sure = 1
	}
	return c.step(v, 0, c.w.Epoch())
}

// step makes v the view of the run's i'th entity, if the loop can go on to that one.
func (c *viewCursor) step(v unsafe.Pointer, i int, epoch uint64) bool {
	if c.used = i; i >= c.len || c.w.Epoch() != epoch || c.picky && !c.admits(i) {
		return false
	}
	entity, pieces := unsafe.Add(c.entity, uintptr(i)*c.stride), c.match.view.pieces
	for k := range pieces {
		p := &pieces[k]
		from, to := entity, unsafe.Add(v, p.to)
		if p.source != nil {
			from, _ = c.address(p.source, i)
		}
		switch from = unsafe.Add(from, p.from); p.action {
		case putAddress:
			*(*unsafe.Pointer)(to) = from
		case putConstant:
			*(*unsafe.Pointer)(to) = p.constant
		case copyPointer:
			*(*unsafe.Pointer)(to) = *(*unsafe.Pointer)(from)
		case copy1:
			*(*byte)(to) = *(*byte)(from)
		case copy4:
			*(*[4]byte)(to) = *(*[4]byte)(from)
		case copy8:
			*(*[8]byte)(to) = *(*[8]byte)(from)
		case copy16:
			*(*[16]byte)(to) = *(*[16]byte)(from)
		case copyBytes:
			copy(unsafe.Slice((*byte)(to), p.size), unsafe.Slice((*byte)(from), p.size))
		}
	}
	if c.turn, c.filled = 0, 1; c.plan.viewSize > slidingSize && c.sure > i+1 {
		c.fillBatch(v, min(viewBatch, c.sure-i))
	}
	return true
}

// fillBatch makes n views of addresses from the first.
func (c *viewCursor) fillBatch(v unsafe.Pointer, n int) {
	size, pieces := c.plan.viewSize, c.match.view.pieces
	for k := range pieces {
		to, stride := unsafe.Add(v, pieces[k].to), pieces[k].stride
		word := *(*unsafe.Pointer)(to)
		for range n - 1 {
			to, word = unsafe.Add(to, size), unsafe.Add(word, stride)
			*(*unsafe.Pointer)(to) = word
		}
	}
	c.filled = uint(n)
}
