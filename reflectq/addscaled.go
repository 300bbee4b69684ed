package reflectq

import (
	"math"
	"reflect"

	"github.com/entities/entities/internal/kernel"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/world"
	"github.com/entities/entities/store"
)

// AddScaled does D += S*k on every entity that has both fragments and satisfies the clauses. For example,
// AddScaled[Position, Velocity](w, dt) moves every entity. It uses vector instructions on amd64 and arm64, and is
// fastest where both fragments are columns.
//
// D and S must consist of the same number of floats, either all float32 or all float64. AddScaled panics otherwise. If
// F is that float type, each number d in D becomes d + F(s*F(k)), where s is the corresponding number in S. The product
// is rounded before the sum (there is no fused multiply-add), so every platform gets the same bits.
func AddScaled[D, S any](w *store.World, k float64, clauses ...Clause) {
	addScaled(w, mem.KeyOf[scaled[D, S]](), k, clauses)
}

type scaled[D, S any] pair[D, S]

func addScaled(w *store.World, key mem.Key, k float64, clauses []Clause) {
	var c pairCursor
	c.open(w, key, addScaledQuery, clauses)
	if c.plan.vector.kind == reflect.Float32 {
		addScaledRuns(&c, float32(k))
	} else {
		addScaledRuns(&c, k)
	}
}

func addScaledRuns[F float32 | float64](c *pairCursor, k F) {
	const worthAKernel = 8
	count := c.plan.vector.count
	for c.next() {
		s := c.first
		if c.records == nil {
			if c.used = c.leadingAdjacent(); c.used >= worthAKernel || c.used == c.len {
				kernel.AddScaled(kernel.Rows{Dst: s.a, Src: s.b, DstStride: c.a.stride, SrcStride: c.b.stride, Len: c.used}, count, k)
				continue
			}
		}
		if c.lastListed > 0 {
			addScaledListed(c.a, c.b, c.len, count, k)
			c.used = c.len
			continue
		}
		for ; s.i >= 0; s = c.after(s, c.a.stride, c.b.stride, false) {
			kernel.AddScaledOne(s.a, s.b, count, k)
		}
	}
}

// addScaledListed goes through the entities once for each of the count floats in a fragment. The inner loop is then so
// short that the processor overlaps the cache misses of many entities.
func addScaledListed[F float32 | float64](dst, src line, n, count int, k F) {
	size := reflect.TypeFor[F]().Size()
	for lane := range uintptr(count) {
		d, s := dst, src
		d.base, s.base = mem.Add(d.base, lane*size), mem.Add(s.base, lane*size)
		for i := addUntilNaN(d, s, 0, n, k); i < n; i = addUntilNaN(d, s, i+1, n, k) {
			kernel.AddScaledOne(d.at(i), s.at(i), 1, k)
		}
	}
}

// addUntilNaN does dst += src*k for one float of each entity in [from, to). It stops before the first sum that is NaN,
// and returns that index or else to. The kernel must choose that NaN's bits, and a call here would slow every entity.
func addUntilNaN[F float32 | float64](dst, src line, from, to int, k F) int {
	for i := from; i < to; i++ {
		d, s := mem.As[F](dst.at(i)), mem.As[F](src.at(i))
		sum := *d + F(*s*k) //nolint:unconvert // the conversion forbids a fused multiply-add
		if math.IsNaN(float64(sum)) {
			return i
		}
		*d = sum
	}
	return to
}

// A vector describes a fragment that consists of count floats of one kind, with no padding between them.
type vector struct {
	kind  reflect.Kind
	count int
}

func addScaledQuery(key reflect.Type) query {
	q := pairQuery("reflectq.AddScaled", key)
	var found [2]vector
	for i := range found {
		if typ := key.Field(i).Type; !found[i].add(plan.Of(typ), 0) || found[i].count == 0 {
			world.Panicf("%s: %v is not made of only float32s or only float64s; pass such fragments by value, or use EachWith", q.name, typ)
		}
	}
	if d, s := found[0], found[1]; d != s {
		world.Panicf("%s: the first has %d of %v and the second %d of %v; pass fragments that agree, or use EachWith",
			q.name, d.count, d.kind, s.count, s.kind)
	}
	q.vector = found[0]
	return q
}

// add extends v with the floats of a value of type s, which lies at the given offset in the fragment. It reports
// whether the value holds only floats of v's kind, which follow the earlier floats without a gap.
func (v *vector) add(s *plan.Type, offset uintptr) (ok bool) {
	switch kind := s.Go.Kind(); kind {
	case reflect.Float32, reflect.Float64:
		ok = (v.count == 0 || v.kind == kind) && offset == uintptr(v.count)*s.Size
		v.kind = kind
		v.count++
	case reflect.Array:
		ok = true
		for i := range s.Go.Len() {
			ok = ok && v.add(s.Elem, offset+uintptr(i)*s.Elem.Size)
		}
	case reflect.Struct:
		ok = !s.IsID()
		for _, f := range s.Fields {
			ok = ok && v.add(f.Declared, offset+f.Offset)
		}
	}
	return ok
}
