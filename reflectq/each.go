package reflectq

import (
	"iter"
	"math"
	"reflect"
	"unsafe"

	"github.com/entities/entities/internal/core"
	"github.com/entities/entities/internal/term"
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
		for !c.finished() && c.next() {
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
				i := c.sure - int(sure)
				if c.used = i; i >= c.len || world.Epoch != epoch || !c.flagsFit(i) {
					break
				}
				if pool := c.gate.pool; pool != nil {
					if row := c.sidecarRow(pool, i); row < c.gateRows {
						a = c.a.follow(a, pool, row)
					} else if row != absent || c.gate.want {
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
		for !c.finished() && c.next() {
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
				i := c.sure - int(sure)
				if c.used = i; i >= c.len || world.Epoch != epoch || !c.flagsFit(i) {
					break
				}
				if pool := c.gate.pool; pool != nil {
					if row := c.sidecarRow(pool, i); row < c.gateRows {
						a, b = c.a.follow(a, pool, row), c.b.follow(b, pool, row)
					} else if row != absent || c.gate.want {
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
	// The words of an interface are a type's descriptor, which is static data, and the pointer.
	words := struct {
		descriptor uintptr
		pointer    unsafe.Pointer
	}{c.descriptor, unsafe.Add(c.entity, uintptr(c.sure-int(sure))*c.stride)}
	return *(*any)(unsafe.Pointer(&words))
}

// A pairCursor is a cursor for a loop that keeps up to two terms in registers.
type pairCursor struct {
	cursor
	a, b lane
	gate gate // the run's only gate, if it has one
	// gateRows bounds the rows of the gate's pool that let a loop go straight on:
	// those of its first block, or none if the gate is against the sidecar.
	gateRows uint32
}

// A lane is one term along a run. A loop adds stride only when there is a next
// row, so the address never leaves its block.
type lane struct {
	at     unsafe.Pointer
	stride uintptr // 0 for a sidecar
	itab   unsafe.Pointer
}

func (c *pairCursor) next() bool {
	if !c.cursor.next() {
		return false
	}
	m := c.match
	if m.inRow {
		a, b := &m.sources[0], &m.sources[len(m.sources)-1]
		c.a, c.b = lane{unsafe.Add(c.entity, a.Offset), c.stride, a.Itab}, lane{unsafe.Add(c.entity, b.Offset), c.stride, b.Itab}
	} else {
		c.a, c.b = c.lane(&m.sources[0]), c.lane(&m.sources[len(m.sources)-1])
	}
	if c.picky {
		c.chooseGate()
	}
	return true
}

func (c *pairCursor) lane(s *term.Source) lane {
	at, stride := c.address(s, 0)
	return lane{at, stride, s.Itab}
}

func (c *pairCursor) chooseGate() {
	switch c.gate, c.gateRows = (gate{}), 0; len(c.match.gates) {
	case 0:
	case 1:
		if c.gate = c.match.gates[0]; c.gate.want {
			c.gateRows = uint32(c.gate.pool.Head.Cap)
		}
	default:
		c.len = 1 // too much to test inline
	}
}

const absent = math.MaxUint32

// sidecarRow returns the row of pool that belongs to the run's i'th entity, or absent.
func (c *pairCursor) sidecarRow(pool *core.Pool, i int) uint32 {
	return uint32(pool.Row(c.id(i).Index()))
}

// follow returns the address that the loop's next stride starts from, given a row in the pool's first block.
func (l *lane) follow(at unsafe.Pointer, pool *core.Pool, row uint32) unsafe.Pointer {
	if l.stride == 0 {
		return unsafe.Add(pool.Head.Addr, uintptr(row)*pool.Size)
	}
	return at
}
