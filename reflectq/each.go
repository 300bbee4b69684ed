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

// The loops here and in view.go are shaped for the compiler, which inlines an iterator and the loop's body only if the
// iterator is a closure of modest size with one call of yield. TestLoopsInline checks that they are inlined. All
// inlined code competes for registers, so these loops only step through a run, and leave finding the runs to ordinary
// functions.
//
// The loops repeat with goto, so that each path to the next entity jumps straight back to the body. A for statement
// would merge the paths first, and the compiler would then shuffle registers on every path.
//
// An inlined call leaves a no-op instruction behind, unless its source line has an instruction of its own. That is why
// yield shares a line with the test of the counter: two more no-ops make a short body take 1.6 times as long. The
// slowdown appears only at some code addresses, so benchmark any change to these loops with several values of
// -ldflags=-randlayout.
//
// The variable entity is for debuggers (see docs/debugging.md). An optimised build drops it.

// Each yields the term A of every entity that has A and satisfies the clauses. It panics before it yields anything if A
// is ambiguous in a matching type: that is, if the type has several fields of that type and none is the clear choice
// (see package fragment).
func Each[A any](w *store.World, clauses ...Clause) iter.Seq[A] {
	return func(yield func(A) bool) {
		var c pairCursor
		c.open(w, mem.KeyOf[single[A]](), eachQuery, clauses)
		kind := kindOf[A]()
		for !c.isOver() && c.next() {
			a, i := c.first.a, 0
			lineA, lastAdjacent, lastListed := c.a, c.lastAdjacent, c.lastListed
			counter, seen := c.counter, c.seen
		turn:
			entity := c.whole(i)
			_ = entity
			if goOn := yield(termAt[A](kind, a, &c.itabA)); goOn && *counter == seen {
				if i < lastAdjacent {
					a, i = unsafe.Add(a, lineA.stride), i+1
					goto turn
				}
				if i < lastListed {
					a, i = unsafe.Add(lineA.base, lineA.indexOf(i+1)*lineA.stride), i+1
					goto turn
				}
				if s := c.after(step{a, c.first.b, i}, lineA.stride, 0, kind == reflect.Interface); s.i >= 0 {
					a, i = s.a, s.i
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

// EachWith is [Each] for two terms.
func EachWith[A, B any](w *store.World, clauses ...Clause) iter.Seq2[A, B] {
	return func(yield func(A, B) bool) {
		var c pairCursor
		c.open(w, mem.KeyOf[pair[A, B]](), eachWithQuery, clauses)
		kindA, kindB := kindOf[A](), kindOf[B]()
		for !c.isOver() && c.next() {
			a, b, i := c.first.a, c.first.b, 0
			lineA, lineB, lastAdjacent, lastListed := c.a, c.b, c.lastAdjacent, c.lastListed
			counter, seen := c.counter, c.seen
		turn:
			entity := c.whole(i)
			_ = entity
			if goOn := yield(termAt[A](kindA, a, &c.itabA), termAt[B](kindB, b, &c.itabB)); goOn && *counter == seen {
				if i < lastAdjacent {
					a, b, i = unsafe.Add(a, lineA.stride), unsafe.Add(b, lineB.stride), i+1
					goto turn
				}
				if i < lastListed {
					a = unsafe.Add(lineA.base, lineA.indexOf(i+1)*lineA.stride)
					b = unsafe.Add(lineB.base, lineB.indexOf(i+1)*lineB.stride)
					i++
					goto turn
				}
				if s := c.after(step{a, b, i}, lineA.stride, lineB.stride, kindA == reflect.Interface || kindB == reflect.Interface); s.i >= 0 {
					a, b, i = s.a, s.b, s.i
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

// These types exist only as keys, under which the world caches the plan of each query.
type (
	single[A any]  struct{ _ A }
	pair[A, B any] struct {
		_ A
		_ B
	}
)

func eachQuery(key reflect.Type) query     { return pairQuery("reflectq.Each", key) }
func eachWithQuery(key reflect.Type) query { return pairQuery("reflectq.EachWith", key) }

// kindOf returns the kind of A, which the compiler turns into a constant.
func kindOf[A any]() reflect.Kind {
	return mem.Inline(func() reflect.Kind { return reflect.TypeFor[A]().Kind() })
}

// The compiler inlines another package's function into a user's generic code only if this package has itself inlined
// that function somewhere. This unused function exists to make those calls. TestLoopsInline fails if a call is missing.
var _ = func(w *world.World, id ids.ID) {
	x := (*world.Index)(w.Fragment(0, id))
	_, _, _ = reflect.TypeFor[int]().Kind(), x.Get(id), track.Span{}.At(0)
}

// termAt returns the term A for the fragment or entity at p. The casts are safe because the plan has checked what p
// points at: an A if A is a value, A's element type if A is a pointer, and an entity whose pointer implements A if A is
// an interface.
func termAt[A any](kind reflect.Kind, p unsafe.Pointer, itab *unsafe.Pointer) A {
	switch kind {
	case reflect.Pointer:
		return *(*A)(unsafe.Pointer(&p))
	case reflect.Interface:
		return *(*A)(unsafe.Pointer(&interfaceWords{*itab, p}))
	}
	return *(*A)(p)
}

type interfaceWords struct{ itab, data unsafe.Pointer }

// whole returns a pointer to the run's i'th entity, as its own type, for debuggers. Every index is guarded so that
// nothing here can panic. That lets an optimised build, which does not use the result, remove the whole call.
func (c *cursor) whole(i int) any { //nolint:unparam // a debugger reads the result
	return mem.Inline(func() any { // the closure uses less of the loops' inlining budget
		key, first, size, row := c.head.Key, c.head.First, c.head.Size, uintptr(i)
		if uint(i) < uint(len(c.rows)) {
			row = uintptr(c.rows[i])
		}
		if uint(i) < uint(len(c.tableOf)) && uint(c.tableOf[i]) < uint(len(c.heads)) {
			head := &c.heads[c.tableOf[i]]
			key, first, size = head.Key, head.First, head.Size
		}
		return key.Box(unsafe.Add(first, row*size))
	})
}
