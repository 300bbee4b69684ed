package reflectq

import (
	"iter"
	"reflect"
	"unsafe"

	"github.com/entities/entities/internal/ids"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/track"
	"github.com/entities/entities/internal/world"
	"github.com/entities/entities/store"
)

// The loops here and in view.go are shaped for the compiler, which inlines an
// iterator and the loop's body only if the iterator is a closure of modest size
// with one call of yield. TestLoopsInline holds that in place.
//
// An inlined call leaves a no-op behind, unless its line has an instruction of its own. That is why yield shares a line
// with the test of the epoch: two more no-ops make a short body take 1.6 times as long, but only at some addresses. So
// time a change to these loops with several values of -ldflags=-randlayout.
//
// The variable entity is for debuggers (see docs/debugging.md). An optimised build drops it.

// Each yields the term A of every entity that has it and satisfies the clauses.
// It panics before its first entity if a matching type has A more than once.
func Each[A any](w *store.World, clauses ...Clause) iter.Seq[A] {
	return func(yield func(A) bool) {
		var c pairCursor
		c.open(w, mem.KeyOf[single[A]](), eachQuery, clauses)
		kind, in := kindOf[A](), c.w
		for c.more() {
			stride, lastSure, epoch := c.a.stride, c.sure-1, in.Epoch()
			for t := (turn{a: c.a.at, b: c.b.at, i: c.firstTurn}); ; t.a, t.i = unsafe.Add(t.a, stride), t.i+1 {
				entity := c.whole(t.i)
				_ = entity
				if goOn := yield(termAt[A](kind, t.a, &c.a)); goOn && in.Epoch() == epoch {
					if t.i < lastSure || c.nextHasFlags(t.i) {
						continue
					}
					if t.i < c.lastInBatch {
						t.a, t.b = c.batch.terms(t.i + 1)
						continue
					}
					if c.nextLacks(t.i) {
						continue
					}
				} else if !goOn {
					c.close()
					return
				}
				if t = c.advance(t, stride, 0, kind == reflect.Interface, epoch); t.over {
					break
				}
			}
		}
	}
}

// EachWith is [Each] for two terms.
func EachWith[A, B any](w *store.World, clauses ...Clause) iter.Seq2[A, B] {
	return func(yield func(A, B) bool) {
		var c pairCursor
		c.open(w, mem.KeyOf[pair[A, B]](), eachWithQuery, clauses)
		kindA, kindB, in := kindOf[A](), kindOf[B](), c.w
		for c.more() {
			strideA, strideB, lastSure, epoch := c.a.stride, c.b.stride, c.sure-1, in.Epoch()
			for t := (turn{a: c.a.at, b: c.b.at, i: c.firstTurn}); ; t.a, t.b, t.i = unsafe.Add(t.a, strideA), unsafe.Add(t.b, strideB), t.i+1 {
				entity := c.whole(t.i)
				_ = entity
				if goOn := yield(termAt[A](kindA, t.a, &c.a), termAt[B](kindB, t.b, &c.b)); goOn && in.Epoch() == epoch {
					if t.i < lastSure || c.nextHasFlags(t.i) {
						continue
					}
					if t.i < c.lastInBatch {
						t.a, t.b = c.batch.terms(t.i + 1)
						continue
					}
					if c.nextLacks(t.i) {
						continue
					}
				} else if !goOn {
					c.close()
					return
				}
				if t = c.advance(t, strideA, strideB, kindA == reflect.Interface || kindB == reflect.Interface, epoch); t.over {
					break
				}
			}
		}
	}
}

// These types exist as keys of plans.
type (
	single[A any]  struct{ _ A }
	pair[A, B any] struct {
		_ A
		_ B
	}
)

func eachQuery(key reflect.Type) query     { return queryOf("reflectq.Each", key) }
func eachWithQuery(key reflect.Type) query { return queryOf("reflectq.EachWith", key) }

// kindOf returns the kind of A, which the compiler turns into a constant.
func kindOf[A any]() reflect.Kind {
	return mem.Inline(func() reflect.Kind { return reflect.TypeFor[A]().Kind() })
}

// The compiler inlines another package's function into a user's generic code only if
// this package has inlined it somewhere. This is that place. TestLoopsInline holds it complete.
var _ = func(x *world.Index, id ids.ID) {
	_, _, _ = reflect.TypeFor[int]().Kind(), x.Get(id), track.Span{}.At(0)
}

// termAt returns the term whose fragment or entity is at p. The plan has proved
// that p holds an A, or what a pointer A points at, or a type that implements A.
func termAt[A any](kind reflect.Kind, p unsafe.Pointer, l *lane) A {
	switch kind {
	case reflect.Pointer:
		return *(*A)(unsafe.Pointer(&p))
	case reflect.Interface:
		return *(*A)(unsafe.Pointer(&interfaceWords{l.itab, p}))
	}
	return *(*A)(p)
}

type interfaceWords struct{ itab, data unsafe.Pointer }

// whole returns a pointer to the entity whose turn it is, as its own type. It has no step that could panic, so a build
// that drops the result drops all of it.
func (c *pairCursor) whole(i int) any { //nolint:unparam // a debugger reads the result
	return mem.Inline(func() any { // which costs the loops' inlining budget less
		descriptor, entity := c.descriptor, unsafe.Add(c.entity, uintptr(i)*c.stride)
		if i > c.firstTurn && uint(i) < uint(len(c.source)) {
			if index := c.source[i].Index(); uint(index) < uint(len(c.slots)) {
				if slot := &c.slots[index]; uint(slot.Place) < uint(len(c.aims)) {
					to := &c.aims[slot.Place]
					descriptor, entity = to.descriptor, unsafe.Add(to.entity, uintptr(slot.Row)*to.size)
				}
			}
		}
		return boxed(descriptor, entity)
	})
}

func (c *viewCursor) whole(i int) any { //nolint:unparam // as above
	return mem.Inline(func() any { return boxed(c.descriptor, unsafe.Add(c.entity, uintptr(i)*c.stride)) })
}

// boxed makes an interface from its words: a type's descriptor, which is static data, and the pointer.
func boxed(descriptor uintptr, pointer unsafe.Pointer) any {
	words := struct {
		descriptor uintptr
		pointer    unsafe.Pointer
	}{descriptor, pointer}
	return *(*any)(unsafe.Pointer(&words))
}
