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
// A pointer or interface field tagged optional is nil where the entity lacks the term.
//
// If V is a pointer to the struct, as above, the loop yields one view, which it fills again for
// each entity. That is fast for any view, but good for that turn only: keep *r, and not r.
// If V is the struct itself, each view is a copy. That is faster still for up to four pointers
// to fragments that are not sidecars, but slow for a view of more than four words, and
// one of over 8 KB is too large for the stack, so its loop allocates.
func EachView[V any](w *store.World, clauses ...Clause) iter.Seq[V] {
	return func(yield func(V) bool) {
		var c viewCursor
		var ready [viewBatch]V
		c.open(w, mem.KeyOf[single[view[V]]](), viewQuery, clauses)
		byPointer, in := kindOf[V]() == reflect.Pointer, c.w
		for c.next(unsafe.Pointer(&ready)) {
			var v V // if it is small, and so stays in registers
			if unsafe.Sizeof(v) <= slidingSize {
				v = ready[0]
			}
			for i, lent, strides, epoch := 0, c.lent, c.strides, in.Epoch(); ; {
				entity := c.whole(i)
				_ = entity
				if !yield(current(v, &ready, lent, i-c.batchFrom, byPointer)) {
					c.close()
					return
				}
				i++
				if in.Epoch() != epoch {
					c.used = i
					break
				}
				target := lent
				if !byPointer {
					target = unsafe.Pointer(&ready)
				}
				if !byPointer && i < c.upTo[bySliding] {
					if unsafe.Sizeof(v) <= slidingSize {
						v = slide(v, strides)
					}
					continue
				}
				if c.refill(target, i, byPointer) {
					if byPointer {
						continue
					}
				} else {
					c.used = i
					if !c.seek(target) {
						break
					}
					i = c.used
				}
				if !byPointer && unsafe.Sizeof(v) <= slidingSize {
					v = ready[0]
				}
			}
		}
	}
}

// current returns the view whose turn it is, from wherever a V of its kind and size is kept.
func current[V any](small V, ready *[viewBatch]V, lent unsafe.Pointer, turn int, byPointer bool) V {
	return mem.Inline(func() V {
		if byPointer {
			lent := lent
			return *(*V)(unsafe.Pointer(&lent))
		}
		if unsafe.Sizeof(small) <= slidingSize {
			return small
		}
		return ready[uint(max(0, turn))%viewBatch]
	})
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

// slideStrides is a struct since the compiler keeps no array in registers.
type slideStrides struct{ a, b, c, d uintptr }

// slide returns the next entity's view. Each word of v is an address, and moves on by its stride. The size
// is a constant, so the compiler leaves one addition per word, on a view that stays in registers.
func slide[V any](v V, strides slideStrides) V {
	return mem.Inline(func() V {
		type word = *unsafe.Pointer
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
