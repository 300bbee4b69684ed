package reflectq

import (
	"reflect"

	"github.com/entities/entities/internal/kernel"
	"github.com/entities/entities/internal/mem"
	"github.com/entities/entities/internal/plan"
	"github.com/entities/entities/internal/world"
	"github.com/entities/entities/store"
)

// AddScaled does D += S*k on every entity that has both fragments and satisfies
// the clauses, with vector instructions on amd64 and arm64. It is fastest where both are columns.
//
// D and S must be made of the same number of float32s, or of float64s; it panics
// otherwise. With F that float type, each number becomes d + F(s*F(k)). The
// product is rounded before the sum, so every platform gets the same bits.
func AddScaled[D, S any](w *store.World, k float64, clauses ...Clause) {
	addScaled(w, mem.KeyOf[scaled[D, S]](), k, clauses)
}

type scaled[D, S any] pair[D, S]

func addScaled(w *store.World, key mem.Key, k float64, clauses []Clause) {
	var c pairCursor
	c.open(w, key, addScaledQuery, clauses)
	for l := c.plan.lanes; c.more(); {
		isScattered := c.memory != nil || len(c.match.gates) > 0
		switch {
		case isScattered && l.kind == reflect.Float32:
			addScaledOneByOne(&c, l.count, float32(k))
		case isScattered:
			addScaledOneByOne(&c, l.count, k)
		case l.kind == reflect.Float32:
			kernel.AddScaled32(c.takeRows(), l.count, float32(k))
		default:
			kernel.AddScaled64(c.takeRows(), l.count, k)
		}
	}
}

// takeRows uses up the rows at the start of the run that match.
func (c *pairCursor) takeRows() kernel.Rows {
	c.used = c.matching()
	return kernel.Rows{Dst: c.a.at, Src: c.b.at, DstStride: c.a.stride, SrcStride: c.b.stride, Len: c.used}
}

func addScaledOneByOne[F float32 | float64](c *pairCursor, count int, k F) {
	strideA, strideB, epoch := c.a.stride, c.b.stride, c.w.Epoch()
	for t := (turn{a: c.a.at, b: c.b.at, i: c.firstTurn}); ; t.a, t.b, t.i = mem.Add(t.a, strideA), mem.Add(t.b, strideB), t.i+1 {
		kernel.AddScaledOne(t.a, t.b, count, k)
		if t.i < c.lastInBatch {
			t.a, t.b = c.batch.terms(t.i + 1)
			continue
		}
		if t = c.advance(t, strideA, strideB, false, epoch); t.over {
			return
		}
	}
}

// lanes describes a fragment that is a row of floats, with no gaps.
type lanes struct {
	kind  reflect.Kind
	count int
}

func addScaledQuery(key reflect.Type) query {
	q := queryOf("reflectq.AddScaled", key)
	var found [2]lanes
	for i := range found {
		if typ := key.Field(i).Type; !found[i].add(plan.Of(typ), 0) || found[i].count == 0 {
			world.Panicf("%s: %v is not made of only float32s or only float64s; pass such fragments by value, or use EachWith", q.name, typ)
		}
	}
	if d, s := found[0], found[1]; d != s {
		world.Panicf("%s: the first has %d of %v and the second %d of %v; pass fragments that agree, or use EachWith",
			q.name, d.count, d.kind, s.count, s.kind)
	}
	q.lanes = found[0]
	return q
}

// add appends the floats of a value at the given offset, and reports whether they continue the row.
func (l *lanes) add(s *plan.Type, offset uintptr) (ok bool) {
	switch kind := s.Go.Kind(); kind {
	case reflect.Float32, reflect.Float64:
		ok = (l.count == 0 || l.kind == kind) && offset == uintptr(l.count)*s.Size
		l.kind = kind
		l.count++
	case reflect.Array:
		ok = true
		for i := range s.Go.Len() {
			ok = ok && l.add(s.Elem, offset+uintptr(i)*s.Elem.Size)
		}
	case reflect.Struct:
		ok = !s.IsID()
		for _, f := range s.Fields {
			ok = ok && l.add(f.Declared, offset+f.Offset)
		}
	}
	return ok
}
