package reflectq

import (
	"iter"
	"reflect"
	"unsafe"

	"github.com/entities/entities/internal/typeid"
	"github.com/entities/entities/store"
)

// The loops here and in view.go are shaped for the compiler, which inlines an
// iterator and the loop's body only if the iterator is a closure of modest size
// with one call of yield. It inlines an internal package's functions only through
// this package's plain ones. Counting down in an int32 keeps it from sharing
// arithmetic with the slow path, at a cost to the fast one. TestLoopsInline holds all that in place.
//
// The variable entity is for debuggers (see docs/debugging.md). An optimised build drops it.

// Each yields the term A of every entity that has it and satisfies the clauses.
// It panics before its first entity if a matching type has A more than once.
func Each[A any](w *store.World, clauses ...Clause) iter.Seq[A] {
	return func(yield func(A) bool) {
		var c pairCursor
		c.open(w, typeid.Of[single[A]](), eachQuery, clauses)
		kind, world := kindOf[A](), c.w
	runs:
		for c.more() {
			a, strideA, epoch := c.a.at, c.a.stride, world.Epoch
			for sure := int32(c.sure); ; a = unsafe.Add(a, strideA) {
				entity := c.whole(sure)
				_ = entity
				if sure--; !yield(termAt[A](kind, a, &c.a)) {
					c.close()
					return
				}
				if sure > 0 && world.Epoch == epoch {
					continue
				}
				// Past the rows that are sure to match, look for the next that does.
				for i := c.sure - int(sure); ; i, sure, a = i+1, sure-1, unsafe.Add(a, strideA) {
					if c.used = i; i >= c.len || world.Epoch != epoch {
						continue runs
					}
					if !c.flagsFit(i) {
						continue
					}
					pool := c.gate.pool
					if pool == nil {
						break
					}
					if row := c.sidecarRow(pool, i); row < c.gateRows {
						a = c.a.follow(a, pool, row)
						break
					} else if (row != absent) == c.gate.want {
						if c.gate.want {
							continue runs // the sidecar is in an overflow block
						}
						break
					}
				}
			}
		}
	}
}

// EachWith is [Each] for two terms.
func EachWith[A, B any](w *store.World, clauses ...Clause) iter.Seq2[A, B] {
	return func(yield func(A, B) bool) {
		var c pairCursor
		c.open(w, typeid.Of[pair[A, B]](), eachWithQuery, clauses)
		kindA, kindB, world := kindOf[A](), kindOf[B](), c.w
	runs:
		for c.more() {
			a, b, strideA, strideB, epoch := c.a.at, c.b.at, c.a.stride, c.b.stride, world.Epoch
			for sure := int32(c.sure); ; a, b = unsafe.Add(a, strideA), unsafe.Add(b, strideB) {
				entity := c.whole(sure)
				_ = entity
				if sure--; !yield(termAt[A](kindA, a, &c.a), termAt[B](kindB, b, &c.b)) {
					c.close()
					return
				}
				if sure > 0 && world.Epoch == epoch {
					continue
				}
				// Past the rows that are sure to match, look for the next that does.
				for i := c.sure - int(sure); ; i, sure, a, b = i+1, sure-1, unsafe.Add(a, strideA), unsafe.Add(b, strideB) {
					if c.used = i; i >= c.len || world.Epoch != epoch {
						continue runs
					}
					if !c.flagsFit(i) {
						continue
					}
					pool := c.gate.pool
					if pool == nil {
						break
					}
					if row := c.sidecarRow(pool, i); row < c.gateRows {
						a, b = c.a.follow(a, pool, row), c.b.follow(b, pool, row)
						break
					} else if (row != absent) == c.gate.want {
						if c.gate.want {
							continue runs // the sidecar is in an overflow block
						}
						break
					}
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
	return inline(func() reflect.Kind { return reflect.TypeFor[A]().Kind() })
}

// The constant needs the body of Kind, which a user's build has only if this package inlines it once.
var _ = func() reflect.Kind { return reflect.TypeFor[int]().Kind() }

// inline calls f. The compiler allows a closure that is called once ten times
// the size that it allows a function, so this gets a longer body inlined.
func inline[T any](f func() T) T { return f() }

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

// whole returns a pointer to the entity whose turn it is, as its own type.
func (c *cursor) whole(sure int32) any { //nolint:unparam // a debugger reads the result
	return inline(func() any { // which costs the loops' inlining budget less
		// The words of an interface are a type's descriptor, which is static data, and the pointer.
		words := struct {
			descriptor uintptr
			pointer    unsafe.Pointer
		}{c.descriptor, unsafe.Add(c.entity, uintptr(c.sure-int(sure))*c.stride)}
		return *(*any)(unsafe.Pointer(&words))
	})
}
